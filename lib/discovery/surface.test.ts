import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, it } from 'vitest';
import { createCatalog } from '../mapping/create-catalog.ts';
import { chooseDisclosure } from './disclosure.ts';
import { libraryDocument, librarySurface, namesOf, textOf } from './library.fixture.ts';
import { createSurface } from './surface.ts';

const META = ['search_tools', 'describe_tool', 'call_read_tool', 'call_write_tool'];
const SEARCH = { disclosure: 'search' };

function generated(count, operation = (_: number) => ({})) {
  const paths = Object.fromEntries(
    Array.from({ length: count }, (_, at) => [
      `/things${at}`,
      { get: { operationId: `thing${at}`, ...operation(at) } },
    ]),
  );
  return { openapi: '3.1.0', info: { title: 'Things', version: '1' }, paths };
}

describe('disclosure: auto', () => {
  const long = () => ({ parameters: [{ name: 'a', in: 'query', schema: { const: 'x'.repeat(3000) } }] });
  it.each([
    [generated(100), {}, 'all', /100 tools in \d+ kB/],
    [generated(101), {}, 'search', /101 tools are more than the 100/],
    [generated(80, long), {}, 'search', /more than 200 kB/],
    [generated(41), { client: 'cursor' }, 'search', /40 that Cursor takes/],
    [generated(101), { disclosure: 'all' }, 'all', /set to all/],
  ])('chooses by count and size (%#)', (document, settings: any, mode, reason) => {
    expect(chooseDisclosure(createCatalog(document, settings))).toEqual({
      mode,
      reason: expect.stringMatching(reason),
    });
  });

  it.each([
    [[50, 50], {}, 100],
    [[60, 30, 40], {}, 74],
    [[98, 500], {}, 4],
    [[25, 20], { client: 'cursor' }, 24],
    [[60, 60], { disclosure: 'all' }, 120],
  ])('holds the sources %j to the limits together', (counts, settings: any, listed) => {
    const catalogs = counts.map((count, at) => createCatalog(generated(count), { ...settings, namespace: `s${at}` }));
    expect(createSurface(catalogs).list()).toHaveLength(listed);
  });

  it('reads each source a few times, however many there are', () => {
    const readsOfFirst = (count: number) => {
      let reads = 0;
      const catalogs = Array.from({ length: count }, (_, at) => createCatalog(generated(2), { namespace: `s${at}` }));
      const { tools } = catalogs[0];
      Object.defineProperty(catalogs[0], 'tools', { get: () => ++reads && tools });
      createSurface(catalogs).list();
      return reads;
    };
    expect(readsOfFirst(400)).toBe(readsOfFirst(100));
  });

  it('adds up the bytes of several sources', () => {
    const catalogs = ['a', 'b'].map((namespace) => createCatalog(generated(40, long), { namespace }));
    expect(createSurface(catalogs).list()).toHaveLength(44);
  });

  it('builds the schemas of its hits only', async () => {
    const catalog = createCatalog(generated(500, (at) => ({ summary: at === 7 ? 'Water the ferns' : 'Other' })));
    const built = new Set();
    for (const tool of catalog.tools) {
      for (const part of ['plan', 'definition']) {
        const build = tool[part].bind(tool);
        tool[part] = () => built.add(tool.name) && build();
      }
    }
    const surface = createSurface([catalog]);
    surface.list();
    surface.instructions();
    await surface.call('search_tools', { query: 'ferns' }, {} as any);
    expect([...built]).toEqual(['thing7']);
  });
});

describe('search mode', () => {
  it('lists four tools in 400 tokens, and the pinned ones', () => {
    const tools = librarySurface(SEARCH).surface.list();
    expect(namesOf(tools)).toEqual(META);
    expect(countTokens(JSON.stringify({ tools }))).toBeLessThanOrEqual(400);
    const pinned = librarySurface({ ...SEARCH, operations: { getBook: { pinned: true } } });
    expect(namesOf(pinned.surface.list())).toEqual([...META, 'getBook']);
  });

  it.each([
    (at) => `area ${at}`,
    (at) => `管理設定と権限${at}`,
    (at) => `Xq${at}zkw_vbn${at}`,
    (at) => `Управление${at}`,
  ])('names the API and its areas in 150 tokens (%#)', (tag) => {
    const text = createSurface([createCatalog(generated(300, (at) => ({ tags: [tag(at)] })))]).instructions();
    expect(text).toContain('Things');
    expect(text).toContain(tag(0));
    expect(countTokens(text)).toBeLessThanOrEqual(150);
  });

  it('hints that the read tool is read-only, unless annotations are off', () => {
    const hint = (settings) => librarySurface(settings).surface.list()[2].annotations?.readOnlyHint;
    expect(hint(SEARCH)).toBe(true);
    expect(hint({ ...SEARCH, annotations: false })).toBeUndefined();
    expect(hint([SEARCH, { namespace: 'b', annotations: false }])).toBeUndefined();
  });

  it('gives a signature with each hit', async () => {
    const result = await librarySurface(SEARCH).call('search_tools', { query: 'create a review', limit: '1' });
    const signature = "{id: string, body: {stars: integer, text?: string, tone?: 'warm'|'cold'}}";
    expect(result.structuredContent.tools).toMatchObject([
      { name: 'createReview', method: 'POST', path: '/books/{id}/reviews', access: 'write', signature },
    ]);
    expect(textOf(result)).toContain(`createReview(${signature})`);
  });

  it('keeps five hits within 1,000 tokens, and their required arguments', async () => {
    const parameters = Array.from({ length: 80 }, (_, at) => ({
      name: `someLongOption${at}`,
      in: 'query',
      required: at === 79,
      schema: { enum: ['first_choice', 'second_choice', 'third_choice'] },
    }));
    const surface = createSurface([
      createCatalog(generated(200, () => ({ summary: 'Word '.repeat(200), parameters }))),
    ]);
    const result: any = await surface.call('search_tools', { query: 'word' }, {} as any);
    expect(result.structuredContent.tools).toHaveLength(5);
    expect(textOf(result)).toContain('someLongOption79: ');
    expect(countTokens(textOf(result))).toBeLessThanOrEqual(1000);
    expect(countTokens(JSON.stringify(result.structuredContent))).toBeLessThanOrEqual(1000);
  });

  it('says when nothing matches', async () => {
    const result = await librarySurface(SEARCH).call('search_tools', { query: 'Quantum Zebra juggler' });
    expect(textOf(result)).toMatch(/No tool matches/);
    expect(result.structuredContent.tools).toEqual([]);
  });

  it('calls through either tool or by name, but never writes through the read tool', async () => {
    const { call, requests } = librarySurface(SEARCH);
    const refused = await call('call_read_tool', { name: 'deleteShelf', arguments: { id: '1' } });
    expect(refused.isError).toBe(true);
    expect(textOf(refused)).toContain('call_write_tool');
    await call('call_read_tool', { name: 'getBook', arguments: '{"id":"2"}', select: null });
    await call('call_write_tool', { name: 'deleteShelf', arguments: { id: '3' } });
    await call('getBook', { id: '4' });
    expect(requests.map(({ method, url }) => `${method} ${new URL(url).pathname}`)).toEqual([
      'GET /books/2',
      'DELETE /shelves/3',
      'GET /books/4',
    ]);
  });

  it('does not drop arguments that were put beside the name', async () => {
    const { call, requests } = librarySurface(SEARCH);
    expect(textOf(await call('call_read_tool', { name: 'getBook', id: '1' }))).toContain('Put id inside "arguments"');
    expect(requests).toEqual([]);
  });

  it.each(['getBok', 'get_book', 'books_get'])('suggests a name for %s', async (name) => {
    const { call, surface } = librarySurface(SEARCH);
    expect(textOf(await call('describe_tool', { name }))).toContain('Did you mean getBook');
    expect(await call(name, {})).toBeUndefined();
    expect(await surface.explainUnknown(name)).toContain('Did you mean getBook');
  });

  it('describes a tool in full, whatever the detail', async () => {
    const { call, catalogs } = librarySurface({ ...SEARCH, detail: 'compact' });
    const described = JSON.parse(textOf(await call('describe_tool', { name: 'createReview' })));
    expect(described).toMatchObject(catalogs[0].byName.get('createReview').definition());
  });
});

describe('select', () => {
  const respond = () => ({ text: '{"items":[{"id":9007199254740993,"title":"A"},{"id":2,"title":"B"}]}' });
  const select = async (expression, name = 'listPopularBooks', answer: any = respond) => {
    const { call, requests } = librarySurface(SEARCH, { respond: answer });
    const result = await call('call_write_tool', { name, select: expression });
    return { text: textOf(result), isError: result.isError, sent: requests.length };
  };

  it('trims the result and keeps large ids exact', async () => {
    expect((await select('items[].id')).text).toBe('HTTP 200 OK\n\n[9007199254740993,2]');
  });

  it('sends nothing when the expression is malformed', async () => {
    expect(await select('items[', 'purgeSecrets')).toMatchObject({ isError: true, sent: 0 });
  });

  it('loses no response to a selection that misses or fails', async () => {
    expect((await select('nothing')).text).toContain('an object with items');
    expect((await select('nothing', 'purgeSecrets')).text).toContain('"title":"A"');
    expect((await select('abs(items)')).text).toMatch(/select was not applied.*"title":"A"/s);
    const failure = await select('items', 'listPopularBooks', () => ({ status: 404, json: { why: 'gone' } }));
    expect(failure).toMatchObject({ isError: true, text: expect.stringContaining('gone') });
  });
});

describe('the arion preset', () => {
  it('lists tool_search, which gives definitions of unlisted tools only', async () => {
    const { surface, call, requests } = librarySurface([
      { preset: 'arion', namespace: 'a' },
      { preset: 'arion', namespace: 'b', disclosure: 'all', include: ['getBook'] },
    ]);
    expect(namesOf(surface.list())).toEqual(['tool_search', 'b.getBook']);
    expect(surface.list()[0].description).toContain('"a.getBook"');
    const found = JSON.parse(textOf(await call('tool_search', { query: 'get a book' })));
    expect(found[0]).toMatchObject({ name: 'a.getBook', inputSchema: { required: ['id'] } });
    expect(namesOf(found)).not.toContain('b.getBook');
    await call('a.getBook', { id: '1' });
    expect(requests).toHaveLength(1);
    expect(await call('search_tools', { query: 'book' })).toBeUndefined();
  });
});

describe('several sources', () => {
  const sources = [
    { namespace: 'a', disclosure: 'all', include: ['getBook'] },
    { namespace: 'b', disclosure: 'search' },
    { namespace: 'c', disclosure: 'code' },
  ];

  it('offers each in its own way, and searches all or one', async () => {
    const { surface } = librarySurface(sources);
    expect(namesOf(surface.list())).toEqual([...META, 'run_code', 'a_getBook']);
    expect(namesOf(await surface.search('get a book'))).toEqual(expect.arrayContaining(['a_getBook', 'b_getBook']));
    const narrowed = namesOf(await surface.search('reviews of Dune', { namespace: 'b' }));
    expect(new Set(narrowed.map((name) => name[0]))).toEqual(new Set(['b']));
  });

  it('refuses clashes, naming both sides', () => {
    expect(() => librarySurface([{}, {}])).toThrow(/searchAuthors.*source 1 \(Library\).*source 2/);
    expect(() => librarySurface([{ namespace: 'a' }, { namespace: 'a' }])).toThrow(/namespace a.*source 1.*source 2/);
    const operations = { getBook: { name: 'search_tools', pinned: true } };
    expect(() => createSurface([createCatalog(libraryDocument(), { disclosure: 'search', operations })])).toThrow(
      /search_tools.*GET \/books/,
    );
  });
});

describe('permissions', () => {
  const allows = (tool) => tool.name !== 'purgeSecrets' && tool.name !== 'searchBooks';

  it.each([{ disclosure: 'all' }, SEARCH, { preset: 'arion' }])('hide a tool everywhere under %o', async (settings) => {
    const { surface, call, requests } = librarySurface({ ...settings, operations: { purgeSecrets: { pinned: true } } });
    const seen = [
      surface.list(allows),
      surface.instructions(allows),
      await surface.explainUnknown('purgeSecret', allows),
    ];
    for (const query of ['purgeSecrets', 'purge the vault', 'reviews of the book Dune']) {
      seen.push(namesOf(await surface.search(query, { allows })));
      for (const meta of ['search_tools', 'tool_search']) seen.push(await call(meta, { query }, { allows }));
    }
    expect(JSON.stringify(seen)).not.toMatch(/purgeSecrets|Vault|searchBooks/);
    expect(await call('purgeSecrets', {}, { allows })).toBeUndefined();
    expect(requests).toEqual([]);
  });

  it.each(['describe_tool', 'call_write_tool'])('make %s treat a hidden tool as unknown', async (meta) => {
    const result = await librarySurface(SEARCH).call(meta, { name: 'purgeSecrets' }, { allows });
    expect(textOf(result)).toBe('Unknown tool "purgeSecrets".');
  });

  it.each(['all', 'search', 'code'])('give nothing to a caller without tools in mode %s', async (disclosure) => {
    const { surface, call } = librarySurface({ disclosure });
    const none = () => false;
    expect(surface.list(none)).toEqual([]);
    expect(surface.instructions(none)).toBeUndefined();
    expect(await surface.search('book', { allows: none })).toEqual([]);
    expect(await call('search_tools', { query: 'book' }, { allows: none })).toBeUndefined();
    expect(await call('run_code', { code: 'return 1' }, { allows: none })).toBeUndefined();
  });
});
