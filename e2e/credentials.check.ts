import assert from 'node:assert/strict';
import { after, type TestContext, test } from 'node:test';
import { commandOf, folderWith, runCli, startHttp } from './support/cli.ts';
import { type Address, bodyOf, connect, textOf } from './support/clients.ts';
import { startGitea } from './support/gitea.ts';
import { createUser } from './support/gitea-oauth.ts';
import { startIssuer } from './support/issuer.ts';
import { needModules, startPython } from './support/python.ts';

needModules('flask', 'flask_login', 'fastapi', 'multipart', 'uvicorn');
const fastapi = await startPython('e2e/support/logins.py', 'fastapi');
const flask = await startPython('e2e/support/logins.py', 'flask');
const PASSWORDS = { ann: "ann's pass & word=ü", bob: 'bob-password-2' };

const responses = { 200: { description: 'OK' } };
const fields = { type: 'object', properties: { email: { type: 'string' }, password: { type: 'string' } } };
const requestBody = { content: { 'application/x-www-form-urlencoded': { schema: fields } } };
const folder = folderWith({
  'flask.json': {
    openapi: '3.0.3',
    info: { title: 'Flask', version: '1' },
    servers: [{ url: flask }],
    paths: {
      '/login': { post: { operationId: 'login', requestBody, responses } },
      '/me': { get: { operationId: 'me', security: [{ cookieAuth: [] }], responses } },
    },
    components: { securitySchemes: { cookieAuth: { type: 'apiKey', in: 'cookie', name: 'session' } } },
  },
});
after(folder.remove);

async function callerOf(context: TestContext, address: Address) {
  const client = await connect(address);
  context.after(() => client.close());
  return Object.assign((name = 'me', args = {}) => client.callTool({ name, arguments: args }), { client });
}

async function serve(context: TestContext, args: string[], launch = {}) {
  const server = await startHttp(args, launch);
  context.after(() => server.stop());
  return server;
}

const endAll = (origin: string) => fetch(`${origin}/end-all`, { method: 'POST' });
const variables = (scheme: string, user: string, password = PASSWORDS[user]) => ({
  [`TOOLWRIGHT_CREDENTIAL_${scheme}_USERNAME`]: user,
  [`TOOLWRIGHT_CREDENTIAL_${scheme}_PASSWORD`]: password,
});
const headersOfBob = (scheme: string) => ({
  [`Toolwright-Credential-${scheme}-Username`]: 'bob',
  [`Toolwright-Credential-${scheme}-Password`]: PASSWORDS.bob,
});

const FASTAPI = ['serve', `${fastapi}/openapi.json`];
const FLASK = [folder.file('flask.json'), '--auth', 'web=session:login'];

test("FastAPI's password flow works from its own document, for the server and for a caller", async (context) => {
  const { url, stderr } = await serve(context, FASTAPI, { env: variables('OAUTH2PASSWORDBEARER', 'ann') });
  const ann = await callerOf(context, { url });
  const bob = await callerOf(context, { url, headers: headersOfBob('OAuth2PasswordBearer') });
  assert.deepEqual(bodyOf(await ann()), { user: 'ann', scopes: ['me'], issued: 1 });
  assert.deepEqual(bodyOf(await bob()), { user: 'bob', scopes: ['me'], issued: 2 });
  assert.deepEqual(bodyOf(await ann()), { user: 'ann', scopes: ['me'], issued: 2 });
  await endAll(fastapi);
  assert.deepEqual(bodyOf(await ann()), { user: 'ann', scopes: ['me'], issued: 1 });
  assert.doesNotMatch(stderr(), /unsent-credential/);
});

test('FastAPI says why a password is refused, and no password says what to set', async (context) => {
  const wrong = await callerOf(context, commandOf(FASTAPI, { env: variables('OAUTH2PASSWORDBEARER', 'ann', 'guess') }));
  assert.match(textOf(await wrong()), /Incorrect username or password\. Check the user name and password/);
  const none = await callerOf(context, commandOf(FASTAPI));
  assert.match(textOf(await none()), /OAUTH2PASSWORDBEARER_USERNAME and .*OAUTH2PASSWORDBEARER_PASSWORD/);
});

test("a pruned bundle keeps each caller's Flask session apart, and makes it again", async (context) => {
  const exported = await runCli(['export', ...FLASK, '--target', 'bundle', '--out', folder.file('bundle')]);
  assert.equal(exported.code, 0, exported.stderr);
  const launch = { script: folder.file('bundle/server.mjs'), env: variables('WEB', 'ann') };
  const { url, stderr } = await serve(context, ['--log-level', 'debug'], launch);
  const [ann, bob] = [await callerOf(context, { url }), await callerOf(context, { url, headers: headersOfBob('web') })];
  assert.deepEqual(
    (await ann.client.listTools()).tools.map(({ name }) => name),
    ['me'],
  );
  const expectCall = async (call: typeof ann, user: string, calls: number) =>
    assert.deepEqual(bodyOf(await call()), { user, calls, cookie: 'REDACTED_BY_TOOLWRIGHT' });
  await expectCall(ann, 'ann', 1);
  await expectCall(ann, 'ann', 2);
  await expectCall(bob, 'bob', 1);
  await endAll(flask);
  await expectCall(ann, 'ann', 1);
  await expectCall(ann, 'ann', 2);
  assert.doesNotMatch(stderr(), /session=|bob-password/);
});

test('a wrong password for Flask stops the call', async (context) => {
  const wrong = await callerOf(context, commandOf(['serve', ...FLASK], { env: variables('WEB', 'ann', 'guess') }));
  assert.match(textOf(await wrong()), /HTTP 200, with no cookie\. Check the user name and password/);
});

test("Gitea's Sudo follows the caller's claim, and nothing else", async (context) => {
  const [gitea, issuer] = [await startGitea(), await startIssuer()];
  context.after(gitea.stop);
  context.after(issuer.close);
  for (const name of ['ann', 'bob']) await createUser(gitea, name);
  const source = { document: `${gitea.origin}/swagger.v1.json`, disclosure: 'all', validate: false };
  const sources = [{ ...source, claimHeaders: { Sudo: 'preferred_username' } }];
  folder.write('gitea.yaml', { version: 1, sources, server: issuer.options });
  const env = { TOOLWRIGHT_CREDENTIAL_AUTHORIZATIONHEADERTOKEN: `token ${gitea.token}` };
  const { url } = await serve(context, ['serve', '--config', folder.file('gitea.yaml')], { env });
  const as = async (preferred_username: unknown, headers = {}) =>
    callerOf(context, {
      url,
      headers: { authorization: `Bearer ${await issuer.sign({ preferred_username })}`, ...headers },
    });

  const [ann, bob] = [await as('ann'), await as('bob', { Sudo: gitea.user })];
  await ann('createCurrentUserRepo', { body: { name: 'notes' } });
  const at = { owner: 'ann', repo: 'notes' };
  for (const [name, call] of Object.entries({ ann, bob }))
    assert.equal(bodyOf(await call('issueCreateIssue', { ...at, body: { title: 'Hello' } })).user.login, name);

  // Gitea reads `sudo` from the query before the header, which is why an argument must not reach it.
  const headers = { authorization: `token ${gitea.token}`, sudo: 'bob' };
  const direct = await fetch(`${gitea.origin}/api/v1/user?sudo=${gitea.user}`, { headers });
  assert.equal((await direct.json()).login, gitea.user);
  const attachment = { base64: 'aGk=', filename: 'a.txt' };
  for (const result of [
    await bob('userGetCurrent', { sudo: gitea.user }),
    await bob('issueCreateIssueAttachment', { ...at, index: 2, body: { attachment, sudo: gitea.user } }),
    await (await as('bob', { 'Toolwright-Credential-SudoParam': gitea.user }))('userGetCurrent'),
  ])
    assert.match(textOf(result), /not the caller's to set/);
  const viaScheme = await as('bob', { 'Toolwright-Credential-SudoHeader': gitea.user });
  assert.match(textOf(await viaScheme('userGetCurrent')), /HTTP 40[13]/);
  for (const odd of [undefined, '', ' ', ['bob']])
    assert.match(textOf(await (await as(odd))('userGetCurrent')), /the claim `preferred_username`/);
  assert.match(textOf(await (await as('nobody'))('userGetCurrent')), /HTTP 404/);
});
