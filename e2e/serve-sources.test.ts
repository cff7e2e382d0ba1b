import { expect, test } from 'vitest';
import { runCli } from './support/cli.ts';
import { textOf, toolNames } from './support/clients.ts';
import { bearer, client, closing, folder, gateway, notesApi, post } from './support/gateway.ts';
import { startLoopback } from './support/loopback.ts';

test('each source keeps its selection, disclosure, timeout and credential', async () => {
  const [home, work] = [await notesApi(), await notesApi()];
  const server = await gateway(
    [
      { document: home.document, namespace: 'home', include: ['getNote', 'getAccount'], timeout: 0.2 },
      { document: work.document, namespace: 'work', disclosure: 'search' },
    ],
    {},
    { TOOLWRIGHT_CREDENTIAL_HOME_APIKEY: 'home-secret', TOOLWRIGHT_CREDENTIAL_WORK_APIKEY: 'work-secret' },
  );
  const user = await client({ url: server.url });
  const names = await toolNames(user);
  expect(names.filter((name) => /^(home|work)_/.test(name))).toEqual(['home_getNote', 'home_getAccount']);
  expect(names).toContain('search_tools');

  for (const name of ['home_getAccount', 'work_getAccount']) await user.callTool({ name });
  expect([home, work].map((api) => api.last().headers['x-api-key'])).toEqual(['home-secret', 'work-secret']);
  expect(textOf(await user.callTool({ name: 'home_getNote', arguments: { id: 'slow' } }))).toMatch(/0\.2 s/);

  const found = async (body) => (await (await post(`${server.url}/search`, {}, body)).json()).tools;
  const both = await found({ query: 'show the account', limit: 2 });
  expect(both.map(({ name }) => name).sort()).toEqual(['home_getAccount', 'work_getAccount']);
  expect(await found({ query: 'get a note', namespace: 'work', limit: 1 })).toMatchObject([
    { name: 'work_getNote', method: 'GET', path: '/notes/{id}', inputSchema: { required: ['id'] } },
  ]);
});

test('a clash stops the start and names both sides', async () => {
  const { document } = await notesApi();
  const files = folder({ 'a.json': document, 'b.json': { ...document, info: { title: 'Memos', version: '1' } } });
  const refusal = async (first, second, env = {}) => {
    const sources = [
      { document: 'a.json', ...first },
      { document: 'b.json', ...second },
    ];
    files.write('toolwright.yaml', { version: 1, sources });
    const { code, stderr } = await runCli(['serve', '--config', files.file('toolwright.yaml')], { env });
    expect(code).toBe(1);
    return stderr;
  };
  expect(await refusal({ namespace: 'x' }, { namespace: 'x' })).toMatch(/namespace x .*Notes.*Memos/);
  expect(await refusal({}, {})).toMatch(/listNotes .*Notes.*Memos/);
  const env = { TOOLWRIGHT_CREDENTIAL_A_B_APIKEY: 'secret' };
  expect(await refusal({ namespace: 'a-b' }, { namespace: 'a_b' }, env)).toContain('both a-b and a_b');
});

test("a caller's credential beats the server's and reaches only the source that it names", async () => {
  const [home, work] = [await notesApi(), await notesApi()];
  const sources = [
    { document: home.document, namespace: 'home' },
    { document: work.document, namespace: 'work' },
  ];
  const server = await gateway(sources, {}, { TOOLWRIGHT_CREDENTIAL_HOME_APIKEY: 'shared-key' });
  const keysSent = async (headers) => {
    const user = await client({ url: server.url, headers });
    for (const name of ['home_getAccount', 'work_getAccount']) await user.callTool({ name });
    return [home, work].map((api) => api.last().headers['x-api-key']);
  };
  expect(await keysSent({ 'Toolwright-Credential-home-apiKey': 'own-key' })).toEqual(['own-key', undefined]);
  await keysSent({ 'Toolwright-Credential-apiKey': 'ambiguous-key' });
  expect([home.seen.length, work.seen.length]).toEqual([1, 1]);
});

test('only named headers are forwarded, to their source, and never the admitting token', async () => {
  const [home, work] = [await notesApi(), await notesApi()];
  const sources = [
    { document: home.document, namespace: 'home', forwardHeaders: ['X-Tenant', 'X-Forwarded-Access-Token'] },
    { document: work.document, namespace: 'work' },
  ];
  const server = await gateway(sources, {}, { TOOLWRIGHT_SERVER_TOKEN: 'admission' });
  const headers = {
    ...bearer('admission'),
    'x-tenant': 'acme',
    'x-other': 'no',
    'x-forwarded-access-token': 'admission',
  };
  const user = await client({ url: server.url, headers });
  for (const name of ['home_listNotes', 'work_listNotes']) await user.callTool({ name });
  expect([home, work].map((api) => api.last().headers['x-tenant'])).toEqual(['acme', undefined]);
  expect(JSON.stringify([home.seen, work.seen])).not.toMatch(/admission|x-other/);
});

test('calls follow HTTP_PROXY and NO_PROXY', async () => {
  const [api, proxy] = [await notesApi(), closing(await startLoopback())];
  const document = folder({ 'api.json': api.document }).file('api.json');
  await runCli(['call', document, 'listNotes'], { env: { HTTP_PROXY: proxy.origin } });
  await runCli(['call', document, 'getCover'], { env: { HTTP_PROXY: proxy.origin, NO_PROXY: '127.0.0.1' } });
  expect([proxy, api].map(({ seen }) => seen.map(({ url }) => url))).toEqual([
    [`${api.origin}/v1/notes`],
    ['/v1/cover'],
  ]);
});
