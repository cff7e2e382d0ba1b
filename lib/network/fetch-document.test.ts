import { afterAll, beforeEach, expect, test } from 'vitest';
import { startLoopback } from '../../e2e/support/loopback.ts';
import { fetchDocument } from './fetch-document.ts';
import { createDirectTransport } from './http-transport.ts';

const transport = createDirectTransport();
const referringTo = (reference) => `openapi: 3.1.0\npaths: {/a: {$ref: "${reference}"}}`;
let routes: Record<string, { status?: number; headers?: object; body?: string }>;
let requests: { url: string; authorization?: string }[];

async function startOrigin() {
  const { origin, close } = await startLoopback((request, response) => {
    const url = origin + request.url;
    const { status = 200, headers, body } = routes[url] ?? { status: 404 };
    requests.push({ url, authorization: request.headers.authorization });
    response.writeHead(request.headers['if-none-match'] === '"1"' ? 304 : status, { etag: '"1"', ...headers });
    response.end(body);
  });
  afterAll(close);
  return origin;
}

const [home, other] = [await startOrigin(), await startOrigin()];
beforeEach(() => {
  requests = [];
});

test('parts and servers are relative to where a redirect ends, and headers stay on their origin', async () => {
  routes = {
    [`${home}/api`]: { status: 302, headers: { location: `${other}/v1/api.yaml` } },
    [`${other}/v1/api.yaml`]: { body: referringTo('a.yaml') },
    [`${other}/v1/a.yaml`]: { body: 'get: {}' },
  };
  const fetched = await fetchDocument(`${home}/api`, transport, { headers: { authorization: 'secret' } });
  expect(fetched.document).toMatchObject({ servers: [{ url: other }], paths: { '/a': { get: {} } } });
  expect(requests.map((request) => request.authorization)).toEqual(['secret', undefined, undefined]);
  expect(fetched.etag).toBeUndefined();
});

test('nothing is read from another origin, through a redirect to one, or from the disk', async () => {
  for (const reference of [`${other}/a.yaml`, 'away.yaml', import.meta.url]) {
    routes = {
      [`${home}/api`]: { body: referringTo(reference) },
      [`${home}/away.yaml`]: { status: 302, headers: { location: `${other}/a.yaml` } },
    };
    const { diagnostics } = await fetchDocument(`${home}/api`, transport);
    expect(diagnostics).toMatchObject([{ code: 'missing-reference', message: expect.stringContaining(home) }]);
  }
  expect(requests.filter(({ url }) => url.startsWith(`${other}/`))).toEqual([]);
});

test("an unchanged document is not loaded again, and a URL's password is sent but not kept", async () => {
  routes = { [`${home}/api`]: { body: 'openapi: 3.1.0' } };
  const url = `${home.replace('//', '//me:p%40ss@')}/api`;
  const { etag, document } = await fetchDocument(url, transport);
  expect([requests[0].authorization, document.servers]).toEqual([`Basic ${btoa('me:p@ss')}`, [{ url: home }]]);
  expect(await fetchDocument(url, transport, { etag })).toBeUndefined();
});

test('a failed download gives the status but not the query', async () => {
  routes = {};
  await expect(fetchDocument(`${home}/api?token=1`, transport)).rejects.toThrow('/api answered with HTTP 404');
});

test('a redirect to a sign-in page gets the advice of a 401', async () => {
  routes = {
    [`${home}/api`]: { status: 302, headers: { location: '/login?next=api' } },
    [`${home}/login?next=api`]: { headers: { 'content-type': 'text/html' }, body: '<!doctype html><form>' },
  };
  await expect(fetchDocument(`${home}/api`, transport, { deniedAdvice: 'Set a header.' })).rejects.toThrow(
    /redirects to \S+\/login, which is a web page.*Set a header\./,
  );
});
