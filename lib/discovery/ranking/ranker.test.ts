import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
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
    ['birthplace', 'getAuthor'],
    ['GET /books/{id}', 'getBook'],
    ['list_author_books', 'listAuthorBooks'],
  ])('%s puts %s first', (query, name) => {
    expect(rank(query)[0]).toBe(name);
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
