import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Loopback, startLoopback } from '../support/loopback.ts';
import { bearer, type Playground, startPlayground } from '../support/playground.ts';

const WHOLE = '# A comment\r\nopenapi: 3.1.0\r\ninfo: {title: Whole, version: "1"}\r\npaths: {}\r\n';
const BROKEN = {
  '/quote.yaml': `\uFEFF${WHOLE.replace('"1"', '"1')}`,
  '/minified.json': '{"swagger":"2.0","paths":{}',
  '/sorted.json': '{\r\n\t"info": {"title": "A},\r\n\t"openapi": "3.0.0"\r\n}',
};
const FILES = {
  ...BROKEN,
  '/whole.yaml': WHOLE,
  '/split.yaml': 'openapi: 3.1.0\ninfo: {title: Split, version: "1"}\npaths: {/a: {$ref: part.yaml}}',
  '/part.yaml': 'get: {operationId: fromThePart}',
  '/other.json': '{"private": "not-for-you"}',
  '/broken.yaml': 'private: [not-for-you\n}',
  '/nested.yaml': 'api:\n  openapi: 3.1.0\nprivate: [not-for-you\n}',
  '/nested.json': '{\n  "api": {\n    "openapi": "3.1.0"\n  },\n  "private": "not-for-you\n}',
  '/page.html': '<html><pre>\nopenapi: 3.1.0\n</pre>not-for-you',
  '/outer.yaml': 'openapi: 3.1.0\npaths: {/a: {$ref: broken.yaml}}',
};

let server: Playground;
let site: Loopback;

beforeAll(async () => {
  site = await startLoopback(({ url }, response) => {
    if (url === '/moved') response.writeHead(301, { location: '/whole.yaml' }).end();
    else response.writeHead(url in FILES ? 200 : 404).end(FILES[url] ?? 'not-for-you');
  });
  server = await startPlayground({ TOOLWRIGHT_ALLOW_HOSTS: `unused.invalid, ${site.host}` });
});
afterAll(async () => {
  site.close();
  await server.stop();
});

describe('a short link', () => {
  test.each(['gzip', 'identity'])('gives its text back exactly (%s)', async (encoding) => {
    const share = {
      document: '\uFEFFopenapi: 3.0\r\n\t\u0000 \u00e9 e\u0301 \ud800 \u{1F600} \u2028 9007199254740993 </script>\n\n',
      settings: { readOnly: true },
      view: { tool: 'a', tab: 'try' },
    };
    const { id, url } = await server.share(share.document, share);
    expect(url).toBe(`${server.origin}/s/${id}`);
    const { body, headers } = await server.api('GET', `/api/shares/${id}`, undefined, { 'accept-encoding': encoding });
    expect(body).toEqual(share);
    expect(headers.get('content-encoding') ?? 'identity').toBe(encoding);
    expect([headers.get('x-robots-tag'), headers.get('cache-control')]).toEqual(['noindex', 'no-store']);
  });

  test('stores no credential, and says what it withheld', async () => {
    const document = `${WHOLE}servers: [{url: "https://me:hush@a.example?api_key=hush"}]`;
    const created = await server.api('POST', '/api/shares', {
      document,
      settings: { headers: { 'X-Auth-Key': 'hush' } },
    });
    expect(created.body.withheld.join()).toMatch(/X-Auth-Key.*api_key.*password/);
    const stored = JSON.stringify((await server.api('GET', `/api/shares/${created.body.id}`)).body);
    expect([stored.includes('https://a.example'), stored.includes('hush')]).toEqual([true, false]);
  });

  test('is deleted by its owner alone, whose token is not stored', async () => {
    const [{ id, token }, other] = [await server.share('same'), await server.share('same')];
    expect(other.id).not.toBe(id);
    const files = readdirSync(server.dataDirectory).map((name) => readFileSync(join(server.dataDirectory, name)));
    expect([Buffer.concat(files).includes(id), Buffer.concat(files).includes(token)]).toEqual([true, false]);
    const remove = async (headers) => (await server.api('DELETE', `/api/shares/${id}`, undefined, headers)).status;
    expect([await remove({}), await remove(bearer(other.token)), await remove(bearer(token))]).toEqual([401, 403, 204]);
    expect((await server.api('GET', `/api/shares/${id}`)).status).toBe(404);
    expect((await server.api('GET', `/api/shares/${other.id}`)).body).toEqual({ document: 'same' });
  });

  test('holds no credential', async () => {
    const { body } = await server.api('POST', '/api/shares', { document: 'x', settings: { fixed: { api_key: 'k' } } });
    expect(body).toMatchObject({ status: 422, code: 'invalid-settings' });
  });
});

describe('an import', () => {
  const importOf = async (path: string) => (await server.api('POST', '/api/import', { url: site.origin + path })).body;

  test("gives a file's own text and its final address, or several files bundled", async () => {
    expect(await importOf('/moved')).toEqual({ document: WHOLE, url: `${site.origin}/whole.yaml` });
    expect(JSON.stringify(JSON.parse((await importOf('/split.yaml')).document))).toContain('fromThePart');
  });

  test.each(Object.entries(BROKEN))('gives %s with its mistake, for the editor', async (path, text) => {
    expect(await importOf(path)).toEqual({ document: text.replace('\uFEFF', ''), url: site.origin + path });
  });

  test('quotes nothing of a broken part, and gives only the line of a broken stranger', async () => {
    expect(await importOf('/outer.yaml')).toEqual({
      document: expect.not.stringContaining('not-for-you'),
      url: `${site.origin}/outer.yaml`,
    });
    expect((await importOf('/broken.yaml')).detail).toContain('(line 1, column 10)');
  });

  test.each([
    ['/nested.yaml', 'invalid-document'],
    ['/nested.json', 'invalid-document'],
    ['/page.html', 'invalid-document'],
    ['/other.json', 'invalid-document'],
    ['/broken.yaml', 'invalid-document'],
    ['/missing', 'import-failed'],
  ])('gives nothing of %s', async (path, code) => {
    const problem = await importOf(path);
    expect(problem.code).toBe(code);
    expect(JSON.stringify(problem)).not.toContain('not-for-you');
  });

  test('takes only http and https', async () => {
    const { body } = await server.api('POST', '/api/import', { url: `file://${server.dataDirectory}/toolwright.db` });
    expect(body.code).toBe('bad-request');
  });
});
