import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, it } from 'vitest';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { libraryDocument, librarySurface, namesOf, textOf } from '../library.fixture.ts';
import { createSurface } from '../surface.ts';

const SEARCH = { disclosure: 'search' };
const search = (args, context?) => librarySurface(SEARCH).call('search_tools', args, context);

/** 300 operations and no tags, under the first segments that `areaOf` names. */
function untagged(areaOf, settings = {}) {
  const entries = Array.from({ length: 300 }, (_, at) => [
    `/v1/${areaOf(at)}/part${at}`,
    { get: { operationId: `getPart${at}`, summary: `Get part ${at} of the machine that is in the yard` } },
  ]);
  const document = { openapi: '3.1.0', info: { title: 'Yard', version: '1' }, paths: Object.fromEntries(entries) };
  const surface = createSurface([createCatalog(document as any, settings)]);
  return (args): Promise<any> => surface.call('search_tools', args, {} as any);
}

/** Follows each page's message, as a model would. */
async function everyPage(call, first, maxChars = 30_000) {
  const pages = [];
  for (let args = first; args; ) {
    const result = await call(args);
    for (const shown of [textOf(result), JSON.stringify(result.structuredContent)]) {
      expect(countTokens(shown)).toBeLessThanOrEqual(1000);
      expect(shown.length).toBeLessThanOrEqual(maxChars);
    }
    pages.push(result.structuredContent);
    args = JSON.parse(/Next page: (\{.*\})/.exec(textOf(result))?.[1] ?? 'null');
  }
  expect(pages.length).toBeGreaterThan(1);
  return pages;
}

describe('a query', () => {
  it('gives the next candidates by name after the hits', async () => {
    const ranked = namesOf(await librarySurface(SEARCH).surface.search('books', { limit: 20 }));
    const result = await search({ query: 'books' });
    expect(ranked.length).toBeGreaterThan(5);
    expect([...namesOf(result.structuredContent.tools), ...result.structuredContent.more]).toEqual(ranked);
    expect(textOf(result)).toContain(`More, by name: ${ranked.slice(5).join(', ')}`);
    expect(namesOf((await search({ query: 'books', offset: 5 })).structuredContent.tools)).toEqual(ranked.slice(5, 10));
  });

  it('stays within a tag', async () => {
    const { tools } = (await search({ query: 'search', tag: 'authors' })).structuredContent;
    expect(namesOf(tools)).toEqual(['searchAuthors']);
  });
});

describe('browsing', () => {
  it('lists the tags, largest first, and then the tools of one', async () => {
    expect(textOf(await search({}))).toContain('Books (6)\nShelves (4)\nAuthors (3)\nLoans (2)\nVault (1)');
    expect((await search({ query: '', tag: 'loans' })).structuredContent).toEqual({
      message: 'Tools 1 to 2 of 2.',
      tools: [
        { name: 'visitDesk', summary: 'Visit the desk' },
        { name: 'extendLoan', summary: 'Extend a loan' },
      ],
    });
    expect(textOf(await search({ tag: 'Loans', offset: 9 }))).toBe('Tools: 2 in all, and none at this offset.');
  });

  it.each([30_000, 1000])('pages through a path in a document with no tags, within %d characters', async (maxChars) => {
    const call = untagged((at) => (at < 200 ? 'engines' : 'wheels'), { maxResultChars: maxChars });
    const pages = await everyPage(call, { tag: 'engines' }, maxChars);
    expect(pages.flatMap(({ tools }) => namesOf(tools))).toEqual(
      Array.from({ length: 200 }, (_, at) => `getPart${at}`),
    );
  });

  it('pages through the tags', async () => {
    const pages = await everyPage(
      untagged((at) => `area${at}`),
      {},
    );
    expect(new Set(pages.flatMap(({ tags }) => tags.map(({ tag }) => tag))).size).toBe(300);
  });

  it('lists every tag once, with the number of tools that it gives', async () => {
    const tags = [['Pets'], ['pets', 'Code scanning'], ['1. Orders'], ['1. Users'], ['users.message'], [' '], []];
    const paths = Object.fromEntries(tags.map((tags, at) => [`/p${at}`, { get: { operationId: `op${at}`, tags } }]));
    const surface = createSurface([createCatalog({ ...libraryDocument(), paths }, SEARCH as any)]);
    const find = async (args) => (await surface.call('search_tools', args, {} as any)).structuredContent as any;
    const found = {};
    for (const { tag, tools } of (await find({})).tags) {
      found[tag] = namesOf((await find({ tag })).tools);
      expect(found[tag]).toHaveLength(tools);
    }
    expect(found).toEqual({
      Pets: ['op0', 'op1'],
      'Code scanning': ['op1'],
      '1. Orders': ['op2'],
      '1. Users': ['op3'],
      users: ['op4'],
      other: ['op5', 'op6'],
    });
    expect(namesOf((await find({ tag: 'code-scanning' })).tools)).toEqual(['op1']);
    expect(namesOf((await find({ tag: 'users.message' })).tools)).toEqual(['op4']);
  });

  it('says what to try after a wrong tag, or a miss within one', async () => {
    expect(textOf(await search({ tag: 'book' }))).toContain('Did you mean Books?');
    expect(textOf(await search({ tag: 'Vault', query: 'books' }))).toContain('Leave out `tag`');
  });

  it("names the caller's own namespaces after a wrong one", async () => {
    const { call } = librarySurface(['a', 'b', 'c'].map((namespace) => ({ ...SEARCH, namespace })));
    const allows = ({ catalog }) => catalog.settings.namespace !== 'c';
    for (const args of [{ namespace: 'c' }, { namespace: 'c', query: 'books' }]) {
      const result = await call('search_tools', args, { allows });
      expect(result.isError).toBe(true);
      expect(textOf(result)).toBe('No tool has the namespace "c". Give one of a, b, or none.');
    }
  });

  it('keeps to a namespace', async () => {
    const { call } = librarySurface(['a', 'b'].map((namespace) => ({ ...SEARCH, namespace })));
    const { structuredContent } = await call('search_tools', { tag: 'Vault', namespace: 'b' });
    expect(namesOf(structuredContent.tools)).toEqual(['b_purgeSecrets']);
  });

  it('shows a caller nothing of the tools that its role lacks', async () => {
    const allows = ({ name }) => name !== 'purgeSecrets' && name !== 'searchBooks';
    const seen = [];
    for (const args of [{}, { tag: 'Books' }, { query: 'books', limit: 1 }]) seen.push(await search(args, { allows }));
    expect(JSON.stringify(seen)).not.toMatch(/Vault|purgeSecrets|searchBooks/);
    expect(textOf(seen[0])).toContain('Books (5)');
    const hidden = await search({ tag: 'Vault' }, { allows });
    expect(hidden.isError).toBe(true);
    expect(textOf(await search({ tag: 'Vaults' }, { allows }))).not.toContain('Did you mean');
    expect(textOf(hidden)).toBe(textOf(await search({ tag: 'Attic' })).replace('Attic', 'Vault'));
  });
});
