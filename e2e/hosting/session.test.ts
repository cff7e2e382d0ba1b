import { expect, onTestFinished, test } from 'vitest';
import { bodyOf } from '../support/clients.ts';
import { client, closing } from '../support/gateway.ts';
import { sendJson, startLoopback } from '../support/loopback.ts';
import { startPlayground } from '../support/playground.ts';

test("a hosted endpoint keeps each caller's cookie session apart", async () => {
  const api = closing(
    await startLoopback(({ url, body, headers }, response) =>
      url === '/login'
        ? sendJson(response, {}, 200, { 'set-cookie': `sid=session-of-${JSON.parse(String(body)).username}` })
        : sendJson(response, { user: headers.cookie?.split('-').at(-1) }),
    ),
  );
  const server = await startPlayground({}, ['--allow-host', api.host]);
  onTestFinished(async () => void (await server.stop()));
  const paths = { '/login': { post: { operationId: 'login' } }, '/me': { get: { operationId: 'me' } } };
  const document = { openapi: '3.1.0', info: { title: 'Site', version: '1' }, servers: [{ url: api.origin }], paths };
  const { url } = await server.endpoint(document, { auth: { web: 'session:login' } });
  for (const user of ['ann', 'bob', 'ann']) {
    const headers = { 'Toolwright-Credential-web-Username': user, 'Toolwright-Credential-web-Password': 'the-same' };
    expect(bodyOf(await (await client({ url, headers })).callTool({ name: 'me', arguments: {} }))).toEqual({ user });
  }
  expect(api.seen.map((request) => request.url)).toEqual(['/login', '/me', '/login', '/me', '/me']);
});
