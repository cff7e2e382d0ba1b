import { afterEach, describe, expect, it, vi } from 'vitest';
import { librarySurface, namesOf, textOf } from '../discovery/library.fixture.ts';
import { createThreadRunner } from './thread-runner.ts';

async function run(code, { respond, settings, context } = {} as any) {
  const library = librarySurface({ disclosure: 'code', ...settings }, { runCode: createThreadRunner(), respond });
  const result = await library.call('run_code', { code }, context);
  return { text: textOf(result), isError: result.isError ?? false, requests: library.requests };
}

afterEach(() => vi.useRealTimers());

describe('a script', () => {
  it('is the one listed tool', () => {
    expect(namesOf(librarySurface({ disclosure: 'code' }).surface.list())).toEqual(['run_code']);
  });

  it('finds nothing of the one before, also in a worker that was started ahead', async () => {
    const code = 'globalThis.runs = (globalThis.runs ?? 0) + 1; return runs';
    for (let round = 0; round < 3; round++) expect((await run(code)).text).toBe('1');
  });

  it('searches, describes and calls, in TypeScript, and shows only its value and logs', async () => {
    const respond = ({ url }) => ({ json: { url, filler: 'x'.repeat(200_000) } });
    const code = `
      interface Book { url: string; filler: string }
      const [hit] = await search('get a book', 1);
      const { inputSchema } = await describe(hit.name);
      const books: Book[] = await Promise.all(['1', '2'].map((id) => tools[hit.name]({ id })));
      console.log('needs', inputSchema.required);
      return books.map((book) => [new Set([book.url.at(-1)]), book.filler.length] as const);`;
    expect(await run(code, { respond })).toMatchObject({
      text: 'Logs:\nneeds ["id"]\n\n[[["1"],200000],[["2"],200000]]',
      isError: false,
    });
  });

  it('gets more names after the hits unless it gives a limit, and browses by tag', async () => {
    const code = `const [all, two] = [await search('books'), await search('books', 2)];
      const { tags } = await search();
      const { tools } = await search({ tag: tags.at(-1).tag });
      return [all.filter((hit) => hit.signature).length, Object.keys(all.at(-1)), two.length, tools];`;
    const listed = [{ name: 'purgeSecrets', summary: 'Purge the secrets' }];
    expect(JSON.parse((await run(code)).text)).toEqual([5, ['name'], 2, listed]);
  });

  it('takes a limit after a tag', async () => {
    expect((await run("return (await search({ tag: 'Books' }, 2)).tools.length")).text).toBe('2');
  });

  it('reaches dotted names, and passes large ids on unharmed', async () => {
    const respond = () => ({ text: '{"id":9007199254740993}' });
    const code = "const { id } = await tools.a.getBook({ id: '1' }); await tools['a.getBook']({ id });";
    const { requests } = await run(code, { respond, settings: { preset: 'arion', namespace: 'a' } });
    expect(requests[1].url).toBe('https://library.example/books/9007199254740993');
  });

  it.each([
    ["Number('x')", '"id" is NaN'],
    ['-1 / 0', '"id" is -Infinity'],
    ["['1', undefined]", 'Item 1 of a list is undefined'],
    ['new Set([NaN])', 'Item 0 of a list is NaN'],
    ["{ after: new Date('x') }", '"after" is Invalid Date'],
    ["'a'.trim", '"id" is a function'],
  ])('sends no call in which JSON would lose %s', async (value, message) => {
    const { text, isError, requests } = await run(`await tools.getBook({ id: ${value} })`);
    expect([text, isError, requests]).toEqual([expect.stringContaining(message), true, []]);
  });

  it('leaves out a field that is undefined', async () => {
    expect((await run("await tools.getBook({ id: '1', other: undefined })")).requests).toHaveLength(1);
  });

  it('catches an HTTP error with its status and body', async () => {
    const respond = () => ({ status: 404, json: { why: 'gone' } });
    const code = "try { await tools.getBook({ id: '1' }) } catch (error) { return [error.status, error.body] }";
    expect((await run(code, { respond })).text).toMatch(/\n\[404,\{"why":"gone"}]$/);
  });

  it('sees through a call that it forgot to await', async () => {
    expect((await run("for (let i = 0; i < 20; i++) tools.getBook({ id: '1' }); return 1")).requests).toHaveLength(20);
  });

  it('may come in a fence, and is told of its calls when it returns nothing', async () => {
    const { text } = await run('```js\nasync function main() { await tools.purgeSecrets() }\nmain()\n```');
    expect(text).toMatch(/returned nothing.*1\. purgeSecrets: HTTP 200.*without awaiting/s);
  });

  it('has no other way out', async () => {
    const code = `const outer = tools.getBook.constructor('return globalThis')();
      return ['fetch', 'process', 'require', 'setTimeout', 'WebAssembly', 'std', 'os'].filter((name) => name in outer)`;
    expect((await run(code)).text).toBe('[]');
    expect((await run("await import('node:fs')")).isError).toBe(true);
  });

  it('finds only the tools that its caller may use', async () => {
    const context = { allows: (tool) => tool.name !== 'purgeSecrets' };
    const code = `const seen = await search('purge secrets');
      for (const attempt of [() => describe('purgeSecret'), () => tools.purgeSecrets()]) {
        await attempt().catch((error) => seen.push(error.message));
      }
      return seen.filter((entry) => !entry.name || entry.name === 'purgeSecrets');`;
    const { text, requests } = await run(code, { context });
    expect(JSON.parse(text)).toEqual(['Unknown tool "purgeSecret".', 'Unknown tool "purgeSecrets".']);
    expect(requests).toEqual([]);
  });
});

describe('a failure', () => {
  it('reports the line, the calls already made and the logs', async () => {
    const code = "await tools.createShelf({ body: { name: 'a' } });\nconsole.log('made');\nawait tools.getBook({});";
    const { text, isError, requests } = await run(code);
    expect(isError).toBe(true);
    expect(text).toMatch(/at line 3 \(await tools.getBook.*1\. createShelf: HTTP 200\n2\. getBook: refused.*made/s);
    expect(requests).toHaveLength(1);
  });

  it.each([
    ['const a = 1;\nconst b = ;', /line 2 .*SyntaxError/],
    ['type A = {\n  b: 1\n};\nundefined.x', /line 4 .*TypeError/],
    ['await tools.getBok({})', /line 1 .*Did you mean getBook/],
    ['throw "plain"', /failed: plain/],
    ['throw null', /failed: It threw null/],
    ['return [tools.listPopularBooks()]', /Use await/],
    ['await new Promise(() => {})', /nothing will settle/],
    ['const f = () => f() + 1; f()', /stack overflow/],
    ['const all = []; for (;;) all.push(new Uint8Array(1e6))', /out of memory/],
    ['const all = []; for (;;) all.push({ all })', /out of memory/],
  ])('names its cause: %s', async (code, cause) => {
    expect(await run(code)).toMatchObject({ isError: true, text: expect.stringMatching(cause) });
  });
});

describe('limits', () => {
  it('stop the 101st call', async () => {
    const { text, requests } = await run('for (;;) await tools.listPopularBooks()');
    expect(text).toContain('at most 100 calls');
    expect(requests).toHaveLength(100);
  });

  it('cut logs and the value', async () => {
    const code = "for (let i = 0; i < 1e4; i++) console.log('line', i); return Array(1e5).fill('abc')";
    const { text } = await run(code, { settings: { maxResultChars: 1000 } });
    expect(text).toMatch(/^Logs:.*\[cut \d+ chars].*of 100000 items/s);
    expect((await run(code)).text).toContain('Further logs are left out');
    expect(text.length).toBeLessThanOrEqual(1000);
  });

  it('end a worker that is busy in a built-in', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const respond = () => vi.advanceTimersByTime(6000) && { json: 1 };
    const code = "tools.listPopularBooks(); const s = 'a'.repeat(2e6); for (;;) s.indexOf('a'.repeat(1e5) + 'b')";
    expect((await run(code, { respond })).text).toMatch(/more than 5 s of CPU.*1\. listPopularBooks/s);
  });

  it('count waiting toward the 30 s, and not as CPU', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const threads = createThreadRunner();
    const runCode = (onMessage) =>
      threads((message) => {
        onMessage(message);
        if (message.type === 'idle') vi.advanceTimersByTime(30_000);
      });
    const { call } = librarySurface({ disclosure: 'code' }, { runCode, respond: () => new Promise(() => {}) });
    expect(textOf(await call('run_code', { code: 'await tools.listPopularBooks()' }))).toContain('more than 30 s');
  });

  it('end a script whose caller has gone, and send no more of its calls', async () => {
    const controller = new AbortController();
    const respond = () => new Promise(() => controller.abort());
    const code = 'await Promise.all(Array.from({ length: 50 }, () => tools.purgeSecrets()))';
    const { text, requests } = await run(code, { respond, context: { signal: controller.signal } });
    expect(text).toContain('cancelled');
    expect(requests.length).toBeLessThanOrEqual(8);
  });
});
