import { describe, expect, test } from 'vitest';
import { inPath, integer, query, string } from '../../document/document.fixture.ts';
import { startApi } from '../api.fixture.ts';

const api = await startApi();
const VALUES = [
  [string, 'blue'],
  [{ type: 'array', items: string }, ['blue', 'black', 'brown']],
  [
    { type: 'object', additionalProperties: integer },
    { R: 100, G: 200, B: 150 },
  ],
] as const;

// The style examples of OpenAPI 3.1.1: a string, an array and an object. Null marks a combination that it leaves out.
// biome-ignore format: a table
const STYLES: [string, string, boolean, ...(string | null)[]][] = [
  ['path', 'matrix', false, ';color=blue', ';color=blue,black,brown', ';color=R,100,G,200,B,150'],
  ['path', 'matrix', true, ';color=blue', ';color=blue;color=black;color=brown', ';R=100;G=200;B=150'],
  ['path', 'label', false, '.blue', '.blue,black,brown', '.R,100,G,200,B,150'],
  ['path', 'label', true, '.blue', '.blue.black.brown', '.R=100.G=200.B=150'],
  ['path', 'simple', false, 'blue', 'blue,black,brown', 'R,100,G,200,B,150'],
  ['path', 'simple', true, 'blue', 'blue,black,brown', 'R=100,G=200,B=150'],
  ['query', 'form', false, 'color=blue', 'color=blue,black,brown', 'color=R,100,G,200,B,150'],
  ['query', 'form', true, 'color=blue', 'color=blue&color=black&color=brown', 'R=100&G=200&B=150'],
  ['query', 'spaceDelimited', false, null, 'color=blue%20black%20brown', 'color=R%20100%20G%20200%20B%20150'],
  ['query', 'pipeDelimited', false, null, 'color=blue%7Cblack%7Cbrown', 'color=R%7C100%7CG%7C200%7CB%7C150'],
  ['query', 'deepObject', true, null, null, 'color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150'],
  ['header', 'simple', false, 'blue', 'blue,black,brown', 'R,100,G,200,B,150'],
  ['header', 'simple', true, 'blue', 'blue,black,brown', 'R=100,G=200,B=150'],
  ['cookie', 'form', false, 'color=blue', 'color=blue,black,brown', 'color=R,100,G,200,B,150'],
  ['cookie', 'form', true, 'color=blue', 'color=blue; color=black; color=brown', 'R=100; G=200; B=150'],
];

test.each(STYLES)('%s, %s, explode %s', async (location, style, explode, ...wanted) => {
  for (const [index, [schema, color]] of VALUES.entries()) {
    if (wanted[index] === null) continue;
    const parameters = [{ name: 'color', in: location, required: true, style, explode, schema }];
    const { sent } = await api.call({ path: location === 'path' ? '/c/{color}' : '/c', parameters }, { color });
    const found = {
      path: sent.url.slice(3),
      query: sent.url.slice(3),
      header: sent.headers.color,
      cookie: sent.headers.cookie,
    };
    expect(found[location]).toBe(wanted[index]);
  }
});

test.each([
  ['csv', 'v=a,b%2Cc'],
  ['ssv', 'v=a%20b%2Cc'],
  ['tsv', 'v=a%09b%2Cc'],
  ['pipes', 'v=a%7Cb%2Cc'],
  ['multi', 'v=a&v=b%2Cc'],
])("Swagger's collectionFormat %s", async (collectionFormat, query) => {
  const root = { openapi: undefined, servers: undefined, swagger: '2.0', host: api.host, schemes: ['http'] };
  const parameters = [{ name: 'v', in: 'query', type: 'array', items: string, collectionFormat }];
  expect((await api.call({ root, parameters }, { v: ['a', 'b,c'] })).sent.url).toBe(`/things?${query}`);
});

describe('the query', () => {
  test('nests a deepObject with brackets, and clears a field with an empty value', async () => {
    const parameters = [query('f', { style: 'deepObject', schema: { type: 'object' } })];
    const { sent } = await api.call({ parameters }, { f: { at: { gte: 1 }, items: [{ id: 'a&b' }], tags: [] } });
    expect([...new URL(sent.url, api.origin).searchParams]).toEqual([
      ['f[at][gte]', '1'],
      ['f[items][0][id]', 'a&b'],
      ['f[tags]', ''],
    ]);
  });

  test('sends false, 0 and an empty string, but no null, omission or default', async () => {
    const schemas = [{ type: 'boolean' }, integer, string, string, { ...integer, default: 5 }];
    const parameters = schemas.map((schema, index) => query('abcde'[index], { schema }));
    expect((await api.call({ parameters }, { a: false, b: 0, c: '', d: null })).sent.url).toBe(
      '/things?a=false&b=0&c=',
    );
  });

  test('keeps reserved characters on request, but none that would end the value', async () => {
    const parameters = [query('a', { allowReserved: true }), query('b')];
    const { sent } = await api.call({ parameters }, { a: 'x/y:z,%2F 5%&c=1#é', b: 'x/y+' });
    expect(sent.url).toBe('/things?a=x/y:z,%2F%205%25%26c%3D1%23%C3%A9&b=x%2Fy%2B');
  });

  test('sends content parameters as their media type', async () => {
    const content = { 'application/json': { schema: { type: 'object' } } };
    const parameters = [
      { name: 'q', in: 'query', content },
      { name: 'Arg', in: 'header', content },
    ];
    const { sent } = await api.call({ parameters }, { q: { a: [1] }, Arg: { path: '/é' } });
    expect(decodeURIComponent(sent.url)).toBe('/things?q={"a":[1]}');
    expect(sent.headers.arg).toBe('{"path":"/\\u00e9"}');
  });

  test('joins the query that a path carries, and drops its fragment', async () => {
    const sketch = { path: '/things/{id}?acl&v=1&q=old#Action', parameters: [inPath('id'), query('q')] };
    expect((await api.call(sketch, { id: 'x', q: 'new' })).sent.url).toBe('/things/x?acl&v=1&q=new');
  });

  test('lets no key of an exploded object stand in for a fixed parameter', async () => {
    const parameters = [query('filter', { schema: { type: 'object' } }), query('tenant')];
    const { text, all } = await api.call(
      { parameters, settings: { fixed: { tenant: 'a' } } },
      { filter: { tenant: 'b' } },
    );
    expect([text, all]).toEqual([expect.stringContaining('`tenant`'), []]);
  });
});

describe('headers', () => {
  const parameters = [
    { name: 'X-Note', in: 'header', schema: string },
    { name: 'c', in: 'cookie', schema: string },
  ];

  test('a value cannot add a header or a cookie', async () => {
    const { text, all } = await api.call({ parameters }, { 'X-Note': 'a\r\nX-Other: b' });
    expect([text, all]).toEqual([expect.stringMatching(/`X-Note`.*line break/), []]);
    expect((await api.call({ parameters }, { c: 'a; admin=1' })).sent.headers.cookie).toBe('c=a%3B%20admin%3D1');
  });

  test('other scripts go as UTF-8', async () => {
    const { sent } = await api.call({ parameters }, { 'X-Note': 'é東' });
    expect(Buffer.from(String(sent.headers['x-note']), 'latin1').toString()).toBe('é東');
  });

  test('an idempotency key is new for each call, beside plain and trace headers', async () => {
    const sketch = {
      method: 'post',
      parameters: [{ name: 'Idempotency-Key', in: 'header', schema: string }],
      settings: { headers: { 'X-Version': '2' } },
    };
    const first = (await api.call(sketch, {}, { traceHeaders: { traceparent: '00-a-b-01' } })).sent.headers;
    expect(first).toMatchObject({
      'x-version': '2',
      traceparent: '00-a-b-01',
      'idempotency-key': expect.stringMatching(/^[\da-f-]{36}$/),
    });
    expect((await api.call(sketch)).sent.headers['idempotency-key']).not.toBe(first['idempotency-key']);
  });
});

describe('servers', () => {
  test('the base path, a path prefix and variables', async () => {
    const root = { servers: [{ url: `${api.origin}/{v}/`, variables: { v: { default: 'v1' } } }] };
    const urls = [];
    for (const settings of [
      {},
      { serverVariables: { v: 'v2' } },
      { pathPrefix: '/x' },
      { baseUrl: `${api.origin}/b?k=1` },
    ]) {
      urls.push((await api.call({ root, settings })).sent.url);
    }
    expect(urls).toEqual(['/v1/things', '/v2/things', '/x/things', '/b/things?k=1']);
  });

  test('with no usable URL, a call says what to set', async () => {
    const { result, text } = await api.call({ root: { servers: [{ url: '/v1' }] } });
    expect([result.isError, text]).toEqual([true, expect.stringMatching(/baseUrl|base-url/)]);
  });
});
