import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { commandOf, folderWith, runCli, startCli, startHttp } from './support/cli.ts';
import { bodyOf, connect, ERAS, textOf } from './support/clients.ts';
import { sendJson, startLoopback } from './support/loopback.ts';
import { CLIENTS, startProvider } from './support/provider.ts';

const provider = await startProvider();
afterAll(provider.close);

const KEY = ['--scheme', 'key'];
const ANY_PORT = ['--redirect-uri', 'http://127.0.0.1/callback'];

/** A document, and a data folder of its own. */
function machine(document: object, files = {}) {
  const folder = folderWith({ 'api.json': document, ...files });
  onTestFinished(folder.remove);
  const env = { TOOLWRIGHT_DATA_DIR: folder.file('data') };
  const run = (args: string[], input = '', more = {}) =>
    runCli(args, { env: { ...env, ...more }, cwd: folder.path, input });
  const call = async (args = ['api.json'], more = {}) =>
    JSON.parse((await run(['call', ...args, 'listNotes'], '', more)).stdout);
  async function startLogin(...args: string[]) {
    const login = startCli(['login', 'api.json', ...args], { env, cwd: folder.path });
    onTestFinished(() => void login.stop());
    return { ...login, url: (await login.waitFor(/^ {2}(http\S+)$/m))[1] as string };
  }
  async function signIn(user: string, args = ['--client-id', 'native', ...ANY_PORT]) {
    const login = await startLogin(...args);
    await fetch(await provider.visit(login.url, { user }));
    expect(await login.exited, login.stderr()).toBe(0);
    return login;
  }
  const stored = (name = 'logins') =>
    readdirSync(folder.file(`data/${name}`)).map((file) => folder.file(join('data', name, file)));
  return { folder, env, run, call, startLogin, signIn, stored };
}

/** An API that takes any key, in either of two places. */
async function keyedApi() {
  const api = await startLoopback(({ headers }, response) => {
    const key = headers['x-key'] ?? headers.authorization;
    sendJson(response, {}, key ? 200 : 401);
  });
  onTestFinished(api.close);
  const securitySchemes = {
    key: { type: 'apiKey', in: 'header', name: 'X-Key' },
    user: { type: 'http', scheme: 'basic' },
  };
  const document = {
    openapi: '3.1.0',
    info: { title: 'Notes', version: '1' },
    servers: [{ url: api.origin }],
    security: [{ key: [] }, { user: [] }],
    paths: { '/notes': { get: { operationId: 'listNotes', responses: {} } } },
    components: { securitySchemes },
  };
  return { api, document };
}

test('a running server says how to sign in, and sees that very command and a logout without a restart', async () => {
  const { api, document } = await keyedApi();
  const { folder, env, run } = machine(document);
  const flags = ['--namespace', 'n', '--include', 'GET /*', '--headers', 'X-Tenant=not-for-the-model'];
  const client = await connect(commandOf(['serve', 'api.json', ...flags], { env, cwd: folder.path }));
  onTestFinished(() => client.close());
  const call = () => client.callTool({ name: 'n_listNotes', arguments: {} });

  const [, line = ''] = /run this in a terminal, then call again: `(.*?)`/.exec(textOf(await call())) ?? [];
  expect(line).not.toContain('not-for-the-model');
  const printed = execSync(`${line} --scheme key`, {
    input: 'a-stored-key\n',
    cwd: '/',
    env: { PATH: process.env.PATH } as any,
    stdio: 'pipe',
  });
  expect(String(printed)).toMatch(/^Notes \(n\): signed in with key\./);
  expect((await call()).isError).toBeFalsy();
  expect(api.last().headers['x-key']).toBe('a-stored-key');
  expect((await run(['check', 'api.json', ...flags])).stdout).toContain('Signed in with key.');

  expect((await run(['logout', 'api.json'])).stdout).toMatch(/^There is no such sign-in.*1 other.* as n\)/s);
  expect((await run(['logout', 'api.json', '--namespace', 'n'])).stdout).toMatch(/^Signed out of http/);
  expect(textOf(await call())).toMatch(/^HTTP 401/);
});

test('a stored key goes only with its own document and server, after the environment, and never over HTTP', async () => {
  const [{ api, document }, other] = [await keyedApi(), await keyedApi()];
  const { folder, env, run, call } = machine(document, { 'copy.json': document });
  const login = await run(['login', 'api.json', ...KEY], 'a-stored-key\n');
  expect(login.stderr).toMatch(new RegExp(`Your credential goes to +${api.origin}`));

  await call(['api.json'], { TOOLWRIGHT_CREDENTIAL_USER: 'from:environment' });
  expect(api.last().headers).toMatchObject({ authorization: `Basic ${btoa('from:environment')}` });
  await call(['copy.json']);
  await call(['api.json', '--base-url', other.api.origin]);
  await call(['api.json', '--operations', `listNotes={"baseUrl":"${other.api.origin}"}`]);
  const server = await startHttp(['serve', 'api.json'], { env, cwd: folder.path });
  onTestFinished(() => void server.stop());
  const client = await connect({ url: server.url });
  expect(textOf(await client.callTool({ name: 'listNotes', arguments: {} }))).not.toContain('login');
  await client.close();
  // The first operation stays where it was, so the sign-in is found, and only its origins keep it back.
  const moved = { get: { operationId: 'moved', servers: [{ url: other.api.origin }] } };
  folder.write('api.json', { ...document, paths: { ...document.paths, '/others': moved } });
  await run(['call', 'api.json', 'moved']);
  expect([api.seen.length, other.api.seen.length]).toEqual([3, 3]);
  expect(JSON.stringify([api.seen, other.api.seen])).not.toContain('a-stored-key');
  await call();
  expect(api.last().headers['x-key']).toBe('a-stored-key');
});

test('a sign-in with another scheme replaces the last, and an empty one replaces nothing', async () => {
  const { api, document } = await keyedApi();
  const { run, call } = machine(document);
  expect((await run(['login', 'api.json'], 'for-which\n')).stderr).toMatch(
    /Name one at a time with --scheme:\n {2}key: .*\n {2}user: /,
  );
  await run(['login', 'api.json', ...KEY], 'a-stored-key\n');
  expect((await run(['login', 'api.json', '--scheme', 'user'], 'name:pass word\n')).stderr).toContain('replaces');
  expect(await run(['login', 'api.json', ...KEY], '\n')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Nothing was entered/),
  });
  await call();
  expect([api.last().headers['x-key'], api.last().headers.authorization]).toEqual([
    undefined,
    `Basic ${btoa('name:pass word')}`,
  ]);
});

test("piped keys go to one of a config's sources at a time", async () => {
  const { api, document } = await keyedApi();
  const sources = ['home', 'work'].map((namespace) => ({ document: 'api.json', namespace }));
  const { run } = machine(document, { 'toolwright.yaml': { version: 1, sources } });
  const config = ['--config', 'toolwright.yaml'];
  expect(await run(['login', ...config], 'one\ntwo\n')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--source, one of: home, work/),
  });
  await run(['login', ...config, '--source', 'work', ...KEY], 'key-for-work\n');
  expect((await run(['call', ...config, 'home_listNotes'])).stdout).toMatch(/login --config \S+ --source home`/);
  await run(['call', ...config, 'work_listNotes']);
  expect(api.seen.map(({ headers }) => headers['x-key'])).toEqual([undefined, 'key-for-work']);
});

test.each([
  [{ type: 'apiKey', in: 'header', name: 'X-Key' }, ['--flow', 'client'], '`id` has: key.'],
  [{ type: 'http', scheme: 'bearer' }, ['--client-id', 'web'], 'No scheme takes --client-id.'],
  [{ type: 'http', scheme: 'bearer' }, ['--scheme', 'id', '--flow', 'password'], 'No scheme takes --flow password.'],
  [
    { type: 'oauth2', flows: { implicit: { authorizationUrl: '/auth' } } },
    ['--client-id', 'web'],
    "--auth 'id=oauth2-code:AUTHORIZATION_URL TOKEN_URL notes:read notes:write'",
  ],
])('for %j, the secret that %j expects is not taken as a key', async (scheme, flags, message) => {
  const { run, stored } = machine(provider.document(scheme));
  const { code, stderr } = await run(['login', 'api.json', ...flags], 'a-secret\n');
  expect([code, stderr, stored()]).toEqual([1, expect.stringContaining(message), []]);
});

test('schemes that are needed together are piped in one at a time', async () => {
  const { api, document } = await keyedApi();
  const { run, call } = machine({ ...document, security: [{ key: [], user: [] }] });
  expect((await run(['login', 'api.json'], 'one\ntwo\n')).stderr).toContain('one at a time');
  await run(['login', 'api.json', ...KEY], 'a-stored-key\n');
  await run(['login', 'api.json', '--scheme', 'user'], 'a:b\n');
  await call();
  expect(api.last().headers).toMatchObject({ 'x-key': 'a-stored-key', authorization: `Basic ${btoa('a:b')}` });
});

test.skipIf(process.platform === 'win32')('a server that is not told XDG_DATA_HOME finds the sign-in', async () => {
  const { api, document } = await keyedApi();
  const { folder, run, call } = machine(document);
  const home = { TOOLWRIGHT_DATA_DIR: '', HOME: folder.path };
  await run(['login', 'api.json', ...KEY], 'a-stored-key\n', { ...home, XDG_DATA_HOME: folder.file('elsewhere') });
  await call(['api.json'], home);
  expect(api.last().headers['x-key']).toBe('a-stored-key');
});

test("a client's variables beat another client's sign-in but not a person's, and `login` says which", async () => {
  const { tokenUrl, issuer, privateKey } = provider;
  const flows = {
    authorizationCode: { authorizationUrl: `${issuer}/auth`, tokenUrl },
    clientCredentials: { tokenUrl },
  };
  const { env, run, call, signIn } = machine(provider.document({ type: 'oauth2', flows }));
  const keyed = { TOOLWRIGHT_CREDENTIAL_ID_CLIENT_ID: 'keyed', TOOLWRIGHT_CREDENTIAL_ID_PRIVATE_KEY: privateKey };
  const asWeb = ['login', 'api.json', '--flow', 'client', '--client-id', 'web'];
  expect((await run(asWeb, `${CLIENTS.web.clientSecret}\n`, keyed)).stderr).toContain('The environment has');
  expect([bodyOf(await call()).user, bodyOf(await call(['api.json'], keyed)).user]).toEqual(['web', 'keyed']);
  // The command that a failed call gives names no flow.
  expect((await run(['login', 'api.json'])).code).toBe(0);

  Object.assign(env, keyed);
  const login = await signIn('first', ['--flow', 'browser', '--scope', 'openid', ...ANY_PORT]);
  expect([login.stderr().includes('The environment has'), bodyOf(await call()).user]).toEqual([false, 'first']);
});

test('a cookie session takes a user name and password, and says to sign in again once they are refused', async () => {
  let password = 'the-first-password';
  const api = await startLoopback(({ url, body, headers }, response) => {
    if (url !== '/login') return sendJson(response, {}, headers.cookie === 'sid=a-session' ? 200 : 401);
    const isRight = JSON.parse(String(body)).password === password;
    response.writeHead(isRight ? 204 : 401, isRight ? { 'set-cookie': 'sid=a-session' } : {}).end();
  });
  onTestFinished(api.close);
  const paths = { '/login': { post: { operationId: 'login' } }, '/notes': { get: { operationId: 'listNotes' } } };
  const { run, call, stored } = machine({ openapi: '3.1.0', servers: [{ url: api.origin }], paths });
  const source = ['api.json', '--auth', 'web=session:login'];
  expect([(await run(['login', ...source], 'ann\nwrong\n')).code, stored()]).toEqual([1, []]);
  expect((await run(['login', ...source], `ann\n${password}\n`)).code).toBe(0);
  expect(textOf(await call(source))).toMatch(/^HTTP 200/);
  password = 'another';
  expect(textOf(await call(source))).toMatch(/HTTP 401\. Check the user name.*run this in a terminal/);
});

test('the browser flow asks for the served scopes only, ignores stray callbacks, and logout revokes', async () => {
  const { run, call, startLogin, stored } = machine(provider.document());
  const login = await startLogin('--client-id', 'native', '--read-only', ...ANY_PORT);
  const callback = await provider.visit(login.url, { user: 'first' });
  const forged = new URL(callback);
  forged.searchParams.set('state', 'another');
  for (const stray of [forged, new URL('/favicon.ico', callback), new URL('/callback?error=access_denied', callback)]) {
    expect((await fetch(stray)).status).toBe(400);
  }
  expect(await (await fetch(callback)).text()).toContain('You are signed in');
  expect(await login.exited).toBe(0);
  expect(bodyOf(await call())).toMatchObject({ user: 'first', scope: 'openid offline_access notes:read' });

  const token = provider.api.last().headers.authorization as string;
  expect(login.stderr() + login.stdout()).not.toContain(token.slice(7));
  expect((await run(['logout', '--all'])).stdout).toContain('The token is revoked.');
  expect([(await fetch(provider.api.origin, { headers: { authorization: token } })).status, stored()]).toEqual([
    401,
    [],
  ]);
});

test('a denial, Ctrl+C and a provider that is down keep the last sign-in, whose application is remembered', async () => {
  const { run, call, startLogin, signIn, folder } = machine(provider.document());
  await signIn('first');

  const denied = await startLogin();
  expect(await (await fetch(await provider.visit(denied.url, { deny: 'yes' }))).text()).toContain('access_denied');
  expect(await denied.exited).toBe(1);
  const stopped = await startLogin();
  stopped.child.kill('SIGINT');
  await stopped.exited;
  const gone = await startLoopback();
  gone.close();
  folder.write('api.json', provider.document({ type: 'openIdConnect', openIdConnectUrl: gone.origin }));
  expect(await run(['login', 'api.json'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/metadata.*did not finish/s),
  });
  expect(bodyOf(await call()).user).toBe('first');

  // As over SSH, where the browser cannot reach this machine.
  folder.write('api.json', provider.document());
  const pasted = await startLogin();
  pasted.child.stdin?.write(`${await provider.visit(pasted.url, { user: 'second' })}\n`);
  expect([await pasted.exited, bodyOf(await call()).user]).toEqual([0, 'second']);
});

test('a moved token URL gets neither the refresh token nor the remembered secret, and a dry run renews nothing', async () => {
  const code = (tokenUrl: string) => ({
    type: 'oauth2',
    flows: { authorizationCode: { authorizationUrl: `${provider.issuer}/auth`, tokenUrl, scopes: {} } },
  });
  const { env, folder, run, call, stored } = machine(provider.document(code(provider.tokenUrl)));
  const { stderr } = await run(['login', 'api.json', ...ANY_PORT], 'a-piped-token\n');
  expect(stderr).toMatch(/register one there.*redirect URI `http:\/\/127.0.0.1:\d+\/callback`.*--flow key/s);
  const login = startCli(['login', 'api.json', '--client-id', 'web', '--scope', 'openid', ...ANY_PORT], {
    env: { ...env, TOOLWRIGHT_CREDENTIAL_ID_CLIENT_SECRET: CLIENTS.web.clientSecret },
    cwd: folder.path,
  });
  await fetch(await provider.visit((await login.waitFor(/^ {2}(http\S+)$/m))[1] as string, { user: 'first' }));
  expect(await login.exited).toBe(0);

  const moved = await startLoopback();
  onTestFinished(moved.close);
  folder.write('api.json', provider.document(code(moved.origin)));
  const [file = ''] = stored();
  const due = readFileSync(file, 'utf8').replace(/(renewAt\\":)\d+/, '$11');
  writeFileSync(file, due);
  for (const flag of ['--dry-run', '--sample'])
    expect((await run(['call', 'api.json', 'listNotes', flag])).code).toBe(0);
  expect(readFileSync(file, 'utf8')).toBe(due);
  expect(bodyOf(await call()).user).toBe('first');
  expect(provider.tokenRequests.at(-1)).toMatchObject({ grant_type: 'refresh_token', status: 200 });
  expect((await run(['login', 'api.json', ...ANY_PORT])).stderr).toContain("Give the application's id");
  expect(moved.seen).toEqual([]);
});

test("a variable's refresh token that rotates works on through a kill, processes at once, and HTTP", async () => {
  const flows = { authorizationCode: { authorizationUrl: `${provider.issuer}/auth`, tokenUrl: provider.tokenUrl } };
  const { env, folder, call, signIn, stored } = machine(provider.document({ type: 'oauth2', flows }));
  await signIn('first', ['--client-id', 'native', '--scope', 'openid', ...ANY_PORT]);
  const { oauth } = JSON.parse(JSON.parse(readFileSync(stored()[0] as string, 'utf8')).value);
  const variables = {
    TOOLWRIGHT_CREDENTIAL_ID_CLIENT_ID: 'native',
    TOOLWRIGHT_CREDENTIAL_ID_REFRESH_TOKEN: oauth.renewal.refreshToken,
  };
  const before = provider.tokenRequests.length;
  const server = await startHttp(['serve', 'api.json'], { env: { ...env, ...variables }, cwd: folder.path });
  const client = await connect({ url: server.url });
  expect(bodyOf(await client.callTool({ name: 'listNotes', arguments: {} })).user).toBe('first');
  await client.close();
  server.child.kill('SIGKILL');

  await (await provider.oidc.AccessToken.find(provider.api.last().headers.authorization?.slice(7))).destroy();
  const results = await Promise.all([1, 2, 3].map(() => call(['api.json'], variables)));
  expect(results.map((result) => bodyOf(result).user)).toEqual(['first', 'first', 'first']);
  expect(provider.tokenRequests.slice(before).map(({ status }) => status)).toEqual([200, 200]);
});

test("a variable's refresh token that does not rotate is never written, and one that cannot be written still works", async () => {
  let answer: object = { access_token: 'an-access-token' };
  const api = await startLoopback((_, response) => sendJson(response, answer));
  onTestFinished(api.close);
  const flows = { authorizationCode: { authorizationUrl: '/auth', tokenUrl: '/token' } };
  const document = { ...provider.document({ type: 'oauth2', flows }), servers: [{ url: api.origin }] };
  const { folder, run, stored } = machine(document);
  const call = (more = {}) =>
    run(['call', 'api.json', 'listNotes'], '', { TOOLWRIGHT_CREDENTIAL_ID_REFRESH_TOKEN: 'lasting', ...more });
  expect([(await call()).code, stored('refresh-tokens')]).toEqual([0, []]);
  answer = { ...answer, refresh_token: 'its-successor' };
  const unwritable = await call({ TOOLWRIGHT_DATA_DIR: folder.file('api.json') });
  expect(unwritable).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/could not be stored, so a restart will lose it/),
  });
});

test('the password flow keeps the password only where no refresh token comes, and signs in again after a 401', async () => {
  let issued = 0;
  const api = await startLoopback(({ url, body, headers }, response) => {
    if (url !== '/token') return sendJson(response, {}, headers.authorization === `Bearer token-${issued}` ? 200 : 401);
    const isRight = new URLSearchParams(String(body)).get('password') === ' with spaces ';
    sendJson(response, isRight ? { access_token: `token-${++issued}` } : { detail: 'Wrong' }, isRight ? 200 : 400);
  });
  onTestFinished(api.close);
  const scheme = { type: 'oauth2', flows: { password: { tokenUrl: 'token' } } };
  const { run, call } = machine({ ...provider.document(scheme), servers: [{ url: api.origin }] });
  expect(await run(['login', 'api.json'], 'name\nwrong\n')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/HTTP 400, Wrong/),
  });
  expect(await run(['login', 'api.json'], 'name\n with spaces \n')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/password is kept/),
  });
  issued++;
  expect([(await call()).isError, issued]).toEqual([false, 3]);
});

/** Sends the form of the page at `url`, as its main button would. */
async function submit(url: string, fields: Record<string, string>) {
  const [, step = ''] = /name="step" value="(\d+)"/.exec(await (await fetch(url)).text()) ?? [];
  return fetch(url, {
    method: 'POST',
    body: new URLSearchParams({ step, answer: 'next', ...fields }),
    redirect: 'manual',
  });
}

test.each(ERAS)('a %s client with URL elicitation gets one page for a key, and its calls then go on', async (era) => {
  const { api, document } = await keyedApi();
  const { env, folder } = machine(document);
  const asked: any[] = [];
  const client = await connect(
    commandOf(['serve', 'api.json'], { env, cwd: folder.path }),
    era,
    undefined,
    (params) => {
      asked.push(params);
      return { action: 'accept' };
    },
  );
  onTestFinished(() => client.close());
  const call = () => client.callTool({ name: 'listNotes', arguments: {} });

  const cancelled = call();
  await expect.poll(() => asked.length, { timeout: 20_000 }).toBe(1);
  await submit(asked[0].url, { answer: 'cancel' });
  expect(textOf(await cancelled)).toMatch(/^HTTP 401.*run this in a terminal/s);

  const calls = [call(), call()];
  await expect.poll(() => asked.length, { timeout: 20_000 }).toBe(3);
  const { url, mode, message } = asked[1];
  expect([mode, asked[2].url, message]).toEqual(['url', url, expect.stringContaining(api.origin)]);
  expect((await fetch(new URL('guessed', url), { method: 'POST', body: 'step=1&key=planted' })).status).toBe(404);
  await submit(url, { option: '0' });
  await submit(url, { step: '1', key: 'from-an-old-tab' });
  await submit(url, { key: 'typed-on-the-page' });
  for (const result of await Promise.all(calls)) expect(result.isError).toBeFalsy();
  expect(api.last().headers['x-key']).toBe('typed-on-the-page');
  expect(await (await fetch(url)).text()).toContain('You are signed in');
});

test('a revoked sign-in is offered again, with the same application and redirect URI', async () => {
  const { env, folder, signIn, call: callOnce } = machine(provider.document());
  await signIn('first');
  await callOnce();
  const token = await provider.oidc.AccessToken.find(provider.api.last().headers.authorization?.slice(7));
  await Promise.all([token.destroy(), (await provider.oidc.Grant.find(token.grantId)).destroy()]);
  expect(textOf(await callOnce())).toMatch(/has ended: .* answered invalid_grant\. To sign in, ask the user to run/);

  const client = await connect(
    commandOf(['serve', 'api.json'], { env, cwd: folder.path }),
    'modern',
    undefined,
    async ({ url }) => {
      const start = (await submit(url, {})).headers.get('location') as string;
      await fetch(await provider.visit(start, { user: 'second' }));
      return { action: 'accept' };
    },
  );
  onTestFinished(() => client.close());
  expect(bodyOf(await client.callTool({ name: 'listNotes', arguments: {} })).user).toBe('second');
});
