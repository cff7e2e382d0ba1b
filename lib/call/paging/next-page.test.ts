import { expect, test } from 'vitest';
import { integer, string } from '../../document/document.fixture.ts';
import { answering, bodyOf, startApi, toolOf } from '../api.fixture.ts';
import { nextPage } from './next-page.ts';

const api = await startApi();
const NUMBERS = /^(page|per_page|limit|offset|since|startAt|startIndex|\$skip|page\[number])$/;
const taking = (names: string, more = {}) => ({
  parameters: names.split(' ').map((name) => ({ name, in: 'query', schema: NUMBERS.test(name) ? integer : string })),
  ...more,
});
const two = [{ id: 'a' }, { id: 'b' }];
const link = (query: string) => ({ link: `<https://x.example/r/1?${query}>; rel="next", <?page=9>; rel="last"` });

async function after(sketch, args, body, headers = {}, shown?: number) {
  const { outcome } = await api.call(sketch, args, answering('application/json', JSON.stringify(body), 200, headers));
  expect(outcome.status).toBe(200);
  return nextPage(await toolOf(sketch, api.origin), args, outcome, shown)?.arguments;
}

test.each([
  ['a Link', 'page q', { q: 'a b' }, two, link('page=2&q=a+b'), { q: 'a b', page: 2 }],
  ['a Link with any name', 'since', {}, two, link('since=46'), { since: 46 }],
  ['a Link with more than the tool takes', 'page', {}, two, link('page=2&after=x'), { page: 2 }],
  ['a Link from pages to cursors', 'page after', { page: 1 }, two, link('after=x'), { after: 'x' }],
  ['a URL in the body', 'offset', {}, { results: two, next: '/things?offset=2' }, {}, { offset: 2 }],
  ['HAL', 'page', {}, { _links: { next: { href: '?page=2' } }, _embedded: { two } }, {}, { page: 2 }],
  ['a list of links', 'marker', {}, { links: [{ rel: 'next', href: '?marker=b' }], two }, {}, { marker: 'b' }],
  ['OData', '$skip', {}, { value: two, '@odata.nextLink': 'https://x.example/?$skip=2' }, {}, { skip: 2 }],
  ['a page token', 'pageToken', { pageToken: 'a' }, { two, nextPageToken: 'b' }, {}, { pageToken: 'b' }],
  ['a nested cursor', 'cursor', {}, { two, response_metadata: { next_cursor: 'c' } }, {}, { cursor: 'c' }],
  ['Relay', 'before after', {}, { two, pageInfo: { endCursor: 'c', hasNextPage: true } }, {}, { after: 'c' }],
  ['paging.next.after', 'after', {}, { two, paging: { next: { after: '7' } } }, {}, { after: '7' }],
  ['Kubernetes', 'continue', {}, { items: two, metadata: { continue: 'c' } }, {}, { continue: 'c' }],
  ['the last id', 'starting_after', {}, { data: two, has_more: true }, {}, { starting_after: 'b' }],
  ['a header', 'page', {}, two, { 'x-next-page': '2' }, { page: 2 }],
  ['a total', 'startAt', { startAt: 4 }, { startAt: 4, total: 7, two }, {}, { startAt: 6 }],
  ['a count of pages', 'page', { page: 2 }, { two, total_pages: 3 }, {}, { page: 3 }],
  ['pages from 0', 'page', { page: 0 }, { two, has_more: true }, {}, { page: 1 }],
  ['a size that the server lowered', 'page limit', { limit: 9 }, two, { 'x-total-count': '5' }, { limit: 9, page: 2 }],
  ['a full page', 'offset limit', { limit: 2 }, two, {}, { limit: 2, offset: 2 }],
  ['a page that calls itself 0', 'page', {}, { two, number: 0, last: false }, {}, { page: 1 }],
  ['offsets from 1', 'startIndex', { startIndex: 3 }, { two, total: 5 }, {}, { startIndex: 5 }],
  ['a list beside a longer one', 'offset', {}, { included: [1, 2, 3], data: two, total: 9 }, {}, { offset: 2 }],
  [
    'the total beside the list',
    'offset',
    {},
    { shards: { total: 2 }, hits: { total: { value: 9 }, hits: two } },
    {},
    { offset: 2 },
  ],
  ['a cursor that holds the filter', 'cursor state', { state: 'any' }, two, link('cursor=x'), { cursor: 'x' }],
  ['an empty page with a token', 'pageToken', {}, { items: [], nextPageToken: 'b' }, {}, { pageToken: 'b' }],
  [
    'ids backwards',
    'ending_before starting_after',
    { ending_before: 'c' },
    { two, has_more: true },
    {},
    { ending_before: 'a' },
  ],
])('follows %s', async (_, names, args, body, headers, expected) => {
  expect(await after(taking(names), args, body, headers)).toEqual(expected);
});

test.each([
  ['a Link without next', 'page limit', { limit: 2 }, two, { link: '<?page=1>; rel="prev"' }],
  ['a cursor that is no argument', 'per_page state', {}, two, link('per_page=30&state=open&after=x')],
  ['an empty cursor', 'cursor limit', { limit: 2 }, { two, next_cursor: '' }, {}],
  ['the same cursor', 'cursor', { cursor: 'c' }, { two, cursor: 'c' }, {}],
  ['a cursor and no more', 'cursor', {}, { two, cursor: 'c', has_more: false }, {}],
  ['a null link', 'page limit', { limit: 2 }, { two, next: null }, {}],
  ['the total', 'page limit', { page: 2, limit: 3 }, { two, total: 5 }, {}],
  ['a short page', 'offset limit', { limit: 3 }, two, {}],
  ['an empty page', 'page', {}, { items: [], total: 5 }, {}],
  ['an empty page that repeats its cursors', 'after', {}, { data: [], paging: { cursors: { after: 'c' } } }, {}],
  ['a link that is marked as empty', 'cursor', {}, two, { link: '<?cursor=x>; rel="next"; results="false"' }],
  ['a link whose token is no argument', '$skip', {}, { value: two, '@odata.nextLink': '/?$skiptoken=x' }, {}],
])('ends at %s', async (_, names, args, body, headers) => {
  expect(await after(taking(names), args, body, headers)).toBeUndefined();
});

test('counts by what the document and the settings say', async () => {
  const page = { name: 'page', in: 'query', schema: integer };
  const more = { two, has_more: true };
  expect(await after({ parameters: [{ ...page, description: 'Zero-based.' }] }, {}, more)).toEqual({ page: 1 });
  const date = { name: 'after', in: 'query', schema: { ...string, format: 'date' } };
  expect(await after({ parameters: [page, date] }, {}, more)).toEqual({ page: 2 });
  expect(await after(taking('page limit', { settings: { fixed: { limit: 2 } } }), {}, two)).toEqual({ page: 2 });
});

test('goes on from the sort values of the last item, for a call that began so', async () => {
  const properties = { from: integer, search_after: { type: 'array' } };
  const search = { ...bodyOf('application/json', { type: 'object', properties }), settings: { reads: ['act'] } };
  const page = { hits: { total: 9, hits: [{ sort: [1] }, { sort: [2] }] } };
  expect(await after(search, { body: { search_after: [0] } }, page)).toEqual({ body: { search_after: [2] } });
  expect(await after(search, { body: {} }, page)).toEqual({ body: { from: 2 } });
});

test('leaves out what is fixed or a credential', async () => {
  const sketch = taking('page tenant', { settings: { fixed: { tenant: 'acme' }, auth: { key: 'query:key' } } });
  expect(await after(sketch, {}, two, link('tenant=acme&key=k9f8e7d&page=2'))).toEqual({ page: 2 });
  expect(await after(taking('page q', { settings: { fixed: { page: 1 } } }), {}, two, link('page=2'))).toBeUndefined();
});

test('moves a cursor in the body of a POST that reads, and never repeats a write', async () => {
  const search = bodyOf('application/json', { type: 'object', properties: { q: string, start_cursor: string } });
  const [args, page] = [{ body: { q: 'x' } }, { two, next_cursor: 'c' }];
  expect(await after(search, args, page)).toBeUndefined();
  const reading = { ...search, settings: { reads: ['act'] } };
  expect(await after(reading, args, page)).toEqual({ body: { q: 'x', start_cursor: 'c' } });
  expect(await after(reading, { body: '{"q":"x"}' }, page)).toEqual({ body: { q: 'x', start_cursor: 'c' } });
});

test.each([
  ['offset', { offset: 10 }, { offset: 14 }],
  ['page limit', { page: 1, limit: 10 }, { page: 2, limit: 4 }],
  ['page limit', { page: 2, limit: 10 }, { page: 7, limit: 2 }],
  ['page limit', { page: 2, limit: 99 }, undefined],
  ['cursor limit', { cursor: 'c' }, { cursor: 'c', limit: 4 }],
  ['cursor', {}, undefined],
])('skips nothing after 4 of 10 items, with %s as %j', async (names, args, expected) => {
  expect(await after(taking(names), args, { items: Array(10).fill(1), next_cursor: 'z' }, {}, 4)).toEqual(expected);
});

test('a `start` that is typed as text is an offset if it starts at 0', async () => {
  const starting = (schema) => ({ parameters: [{ name: 'start', in: 'query', schema }] });
  expect(await after(starting({ ...string, default: '0' }), {}, { total: 5, start: 0, two })).toEqual({ start: '2' });
  expect(await after(starting({ ...string, default: '2020' }), {}, { total: 5, two })).toBeUndefined();
});
