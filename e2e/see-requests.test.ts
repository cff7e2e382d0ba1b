import { expect, test, vi } from 'vitest';
import { runCli } from './support/cli.ts';
import { client, closing, folder, http, logOf } from './support/gateway.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const SECRETS = {
  TOOLWRIGHT_CREDENTIAL_KEY: 'k3y/with+signs',
  TOOLWRIGHT_CREDENTIAL_JAR: 'xyz',
  TOOLWRIGHT_CREDENTIAL_O_CLIENT_ID: 'id',
  TOOLWRIGHT_CREDENTIAL_O_CLIENT_SECRET: 'client-s3cret',
};
const ANY_SECRET = /k3y|xyz|s3cret|t0ken/;

const documentFor = (origin: string) => ({
  openapi: '3.1.0',
  servers: [{ url: `${origin}/api/v1` }],
  security: [{ key: [], jar: [], o: [] }],
  paths: {
    '/notes': {
      parameters: [
        { name: 'tag', in: 'query', schema: { type: 'string' } },
        { name: 'theme', in: 'cookie', schema: { type: 'string' } },
      ],
      get: { operationId: 'list' },
      post: { operationId: 'add', requestBody: { content: { 'application/json': { schema: { type: 'object' } } } } },
    },
  },
  components: {
    securitySchemes: {
      key: { type: 'apiKey', in: 'query', name: 'k' },
      jar: { type: 'apiKey', in: 'cookie', name: 'c' },
      o: { type: 'oauth2', flows: { clientCredentials: { tokenUrl: `${origin}/token`, scopes: {} } } },
    },
  },
});

async function startApi(answer = (_, response) => sendJson(response, {})) {
  const api = closing(
    await startLoopback((request, response) => {
      if (request.url === '/token') return sendJson(response, { access_token: 'the-t0ken' });
      return request.url.startsWith('/api.json')
        ? sendJson(response, documentFor(api.origin))
        : answer(request, response);
    }),
  );
  return { ...api, file: folder({ 'api.json': documentFor(api.origin) }).file('api.json') };
}

test('a dry run sends nothing, and prints what the call then sends', async () => {
  const api = await startApi();
  const args = [
    'call',
    api.file,
    'add',
    JSON.stringify({ tag: 'a b', theme: 'dark', body: { text: 'é'.repeat(20_000) } }),
  ];
  const dry = await runCli([...args, '--dry-run'], { env: SECRETS });
  expect([dry.code, api.seen, dry.stderr]).toEqual([0, [], `A token would first be asked of ${api.origin}/token\n`]);

  await runCli(args, { env: SECRETS });
  const {
    method,
    url,
    headers: { host, connection, ...headers },
    body,
  } = api.last();
  const sent = [
    `${method} http://${host}${url}`,
    ...Object.entries(headers).map((field) => field.join(': ')),
    '',
    body,
    '',
  ];
  expect(dry.stdout).toBe(sent.join('\n').replace(/k3y%2Fwith%2Bsigns|xyz|the-t0ken/g, 'REDACTED'));
});

test('a dry run is refused as the call would be, and works through search mode', async () => {
  const api = await startApi();
  const bad = await runCli(['call', api.file, 'list', '{"tga": "a"}', '--dry-run']);
  expect([bad.code, JSON.parse(bad.stdout).isError]).toEqual([1, true]);
  const args = ['call', api.file, 'call_read_tool', '{"name": "list"}', '--disclosure', 'search', '--dry-run'];
  expect((await runCli(args)).stdout).toContain(`GET ${api.origin}/api/v1/notes\n`);
  expect(api.seen).toEqual([]);
});

test.each(['call', 'serve'])('`debug` logs every exchange of %s, and no secret', async (command) => {
  let attempts = 0;
  const api = await startApi(({ url }, response) => {
    if (url.startsWith('/moved')) return sendJson(response, {});
    const location = `/moved/${encodeURIComponent(SECRETS.TOOLWRIGHT_CREDENTIAL_KEY)}?X-Amz-Signature=s3cret&page=2`;
    response.writeHead(attempts++ ? 302 : 503, { location }).end();
  });
  const [url, flags] = [`${api.origin}/api.json?v=s3cret`, ['--log-level', 'debug', '--retries', '1']];
  const env = { ...SECRETS, TOOLWRIGHT_DOCUMENT_HEADER: 'X-Plain: s3cret' };
  let log: any;
  if (command === 'call') {
    const { stderr } = await runCli(['call', url, 'list', ...flags], { env });
    log = { stderr: () => stderr };
  } else {
    log = await http(['serve', url, ...flags], { env });
    await (await client({ url: log.url })).callTool({ name: 'list', arguments: {} });
  }
  const lines = () =>
    logOf(log, 'request').map((line) => `${line.method} ${line.url.replace(api.origin, '')} ${line.status}`);
  await vi.waitFor(() =>
    expect(lines()).toEqual([
      'GET /api.json?v=REDACTED 200',
      'POST /token 200',
      'GET /api/v1/notes?k=REDACTED 503',
      'GET /api/v1/notes?k=REDACTED 302',
      'GET /moved/REDACTED?X-Amz-Signature=REDACTED&page=2&k=REDACTED 200',
    ]),
  );
  expect(log.stderr()).not.toMatch(ANY_SECRET);
  expect(logOf(log, 'request')[2].headers).toMatchObject({ authorization: 'Bearer REDACTED', cookie: 'c=REDACTED' });
});

test.each([404, 405])('a %i names the URL, without its query', async (status) => {
  const api = await startApi((_, response) => sendJson(response, {}, status));
  const { stdout, stderr } = await runCli(['call', api.file, 'list', '--fixed', 'tag=mine'], { env: SECRETS });
  expect(JSON.parse(stdout).content[0].text).toContain(`The request was GET ${api.origin}/api/v1/notes\n`);
  expect(stderr).toBe('');
});

test('check prints whole base URLs, and token URLs apart', async () => {
  const document = documentFor('https://id.example.invalid');
  const files = folder({ 'api.json': document, 'none.json': { ...document, servers: [] } });
  const tokens = '\n  OAuth tokens come from https://id.example.invalid/token.';
  expect((await runCli(['check', files.file('api.json')])).stdout).toContain(
    `go to https://id.example.invalid/api/v1.${tokens}`,
  );
  expect((await runCli(['check', files.file('none.json')])).stdout).toContain(
    `go to no server: set --base-url.${tokens}`,
  );
});

test.each([401, 403])("a %i on a document's URL names its variable", async (status) => {
  const { origin } = closing(await startLoopback((_, response) => sendJson(response, {}, status)));
  const tools = async (args: string[], env = {}) =>
    (await runCli(['tools', `${origin}/api.json`, ...args], { env })).stderr;
  expect(await tools(['--auth', 'b=bearer'])).toContain('Set TOOLWRIGHT_DOCUMENT_HEADER to');
  expect(await tools(['--namespace', 'my-api'])).toContain('Set TOOLWRIGHT_DOCUMENT_HEADER_MY_API to');
  expect(await tools([], { TOOLWRIGHT_DOCUMENT_HEADER: 'A: b' })).toContain('TOOLWRIGHT_DOCUMENT_HEADER was sent');
  expect(await tools(['--headers', 'Authorization=x'])).toContain('TOOLWRIGHT_DOCUMENT_HEADER');
});
