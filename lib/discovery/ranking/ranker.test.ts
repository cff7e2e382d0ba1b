import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parametersOf } from '../../document/document.fixture.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { libraryDocument, namesOf } from '../library.fixture.ts';
import { createRanker } from './ranker.ts';
import { splitWords } from './words.ts';

const { tools } = createCatalog(libraryDocument());
const ranker = createRanker(tools);
const rank = (query, limit = 5) => namesOf(ranker(query, { limit }));

describe('one step', () => {
  it.each([
    ['create a shelf', 'createShelf'],
    ['remove a shelf', 'deleteShelf'],
    ['rename a shelf', 'updateShelf'],
    ['How do I review a book?', 'createReview'],
    ['book reviews', 'listReviews'],
    ['photos', 'listImages'],
    ['trending books', 'listPopularBooks'],
    ['GET /books/{id}', 'getBook'],
    ['list_author_books', 'listAuthorBooks'],
    ['"remove a shelf"', 'deleteShelf'],
    ['`deleteShelf`', 'deleteShelf'],
  ])('%s puts %s first', (query, name) => {
    expect(rank(query)[0]).toBe(name);
  });

  it('finds the tools whose response has a field', () => {
    expect(rank('birthplace').sort()).toEqual(['getAuthor', 'searchAuthors']);
  });

  it('finds each tool first by its name', () => {
    expect(tools.map(({ name }) => rank(name)[0])).toEqual(namesOf(tools));
  });
});

describe('several steps', () => {
  it.each([
    ['Show me reviews of the book Middlemarch', ['listReviews', 'searchBooks']],
    ['Which books were written by George Eliot?', ['listAuthorBooks', 'searchAuthors']],
    ['a picture of the most popular book', ['listImages', 'listPopularBooks']],
    ['Delete my shelf "Unread"', ['deleteShelf', 'listMyShelves']],
    ['extend a loan', ['extendLoan', 'visitDesk']],
    ['Create a shelf and then purge the secrets', ['createShelf', 'purgeSecrets']],
    ["Review George Eliot's first book", ['createReview', 'listAuthorBooks', 'searchAuthors']],
  ])('%s', (query, steps) => {
    expect(rank(query, steps.length + 1)).toEqual(expect.arrayContaining(steps));
  });
});

it('gives distinct permitted tools for any text, and a larger limit only adds to them', () => {
  const word = fc.oneof(
    fc.constantFrom('book', 'and', 'my', 'Jane Roe', "'s", '"', 'delete', 'of'),
    fc.string({ unit: 'binary' }),
  );
  const allows = (tool) => tool.name !== 'searchBooks';
  const property = fc.property(fc.array(word), (words) => {
    const many = namesOf(ranker(words.join(' '), { limit: 1000, allows }));
    expect(many).toEqual([...new Set(many)].filter((name) => name !== 'searchBooks'));
    expect(namesOf(ranker(words.join(' '), { limit: 3, allows }))).toEqual(many.slice(0, 3));
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});

it.each([
  ['listHTTPRoutes', ['list', 'http', 'routes']],
  ['getIDsBy_user-2', ['get', 'ids', 'by', 'user', '2']],
  ['créer Étagère', ['créer', 'étagère']],
  ['创建user', ['创', '建', 'user']],
])('splits %s', (text, words) => {
  expect(splitWords(text)).toEqual(words);
});

it.each([
  ['Créer une étagère', 'etagere'],
  ['Delete a cafe', 'café'],
  ['Удалить пользователя', 'удалить'],
  ['创建用户', '用户'],
  ['사용자 삭제', '삭제'],
])('finds "%s" by "%s"', (summary, query) => {
  const document: any = libraryDocument();
  document.paths['/desk'].get.summary = summary;
  expect(namesOf(createRanker(createCatalog(document).tools)(query, {}))).toEqual(['visitDesk']);
});

describe('things within things', () => {
  const routes = {
    'POST /teams': 'Create a team',
    'GET /teams/{id}/entries': 'Get the roster',
    'DELETE /teams/{id}/entries': 'Strike entries',
    'PUT /teams/{id}/members/{user}': 'Add or update a team member',
    'GET /me': 'Get your profile',
    'GET /users': 'List users',
    'POST /users/{user_id}/diaries': 'Create a diary',
  };
  const paths = {};
  for (const [key, summary] of Object.entries(routes)) {
    const [method, path] = key.split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: { summary, parameters: parametersOf(path) } };
  }
  const search = createRanker(createCatalog({ ...libraryDocument(), paths }).tools);

  it.each([
    ['add Ada to the team', ['PUT /teams/{id}/members/{user}']],
    ['create a diary "Travels"', ['POST /users/{user_id}/diaries', 'GET /me']],
    ['strike the last two', ['DELETE /teams/{id}/entries', 'GET /teams/{id}/entries']],
    ['my latest', ['GET /me']],
  ])('%s', (query, keys) => {
    expect(search(query, { limit: keys.length }).map(({ operation }) => operation.key)).toEqual(keys);
  });
});

describe('everyday words', () => {
  const body = (properties) => ({ requestBody: { content: { 'application/json': { schema: { properties } } } } });
  const document: any = libraryDocument();
  Object.assign(
    document.paths['/shelves/{id}'].patch,
    body({
      name: {},
      curator: {},
      state: { enum: ['sealed', 'lent'] },
      hue: { description: 'The colour of its spine.' },
      wood: { properties: { varnish: {} } },
      serial: { readOnly: true },
    }),
  );
  document.paths['/shelves/{id}'].patch.parameters.push({ name: 'dry_run', in: 'query', description: 'A rehearsal.' });
  document.paths['/authors/{id}/rename'] = { post: { operationId: 'renameAuthor', summary: 'Rename an author' } };
  const find = (query, settings = {}) => namesOf(createRanker(createCatalog(document, settings).tools)(query, {}));

  it.each([
    'add a curator to a shelf',
    'seal a shelf',
    "change a shelf's colour",
    'varnish a shelf',
    'rename shelf',
    'close a shelf',
  ])('finds the general update for "%s"', (query) => {
    expect(find(query)[0]).toBe('updateShelf');
  });

  it('reads a phrasal verb', () => {
    expect(find('get rid of a shelf')[0]).toBe('deleteShelf');
  });

  it('adds lookups only when the query is about one particular thing', () => {
    expect(find('create a review')).not.toContain('searchBooks');
    expect(find('create a review of "Emma"')).toContain('searchBooks');
  });

  it.each([
    ['curator', { omit: ['body.curator'] }],
    ['colour', { operations: { updateShelf: { omit: ['body.hue'] } } }],
    ['sealed', { fixed: { 'body.state': 'lent' } }],
    ['varnish', { omit: ['body.wood'] }],
    ['varnish', { omit: ['body.wood.varnish'] }],
    ['curator', { operations: { 'PATCH /shelves/{shelf}': { fixed: { body: {} } } } }],
    ['rehearsal', { fixed: { dry_run: 'yes' } }],
  ])('finds nothing by "%s" under %j', (word, settings) => {
    expect(find(word)).toEqual(['updateShelf']);
    expect(find(word, settings)).toEqual([]);
  });

  it('finds nothing by a field that cannot be sent', () => {
    expect(find('serial')).toEqual([]);
  });
});
