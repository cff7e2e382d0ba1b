// `login` with real parts: Gitea and oidc-provider as providers, Chromium as the browser, and a real terminal.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { after, type TestContext, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { shellWord } from '../lib/base/wording.ts';
import { PREPARED_FILE } from '../lib/mcp/prepared-list.ts';
import { browserOptions } from './support/browser.ts';
import { commandOf, folderWith, type Launch, runCli, startCli, watchOutput } from './support/cli.ts';
import { type Answerer, bodyOf, connect, ERAS, textOf } from './support/clients.ts';
import { startGitea } from './support/gitea.ts';
import { authorizeAtGitea, createApplication, createUser, rotatingTokens } from './support/gitea-oauth.ts';
import { startProvider } from './support/provider.ts';
import { freeOrigin } from './support/service.ts';

const TOKEN_SECONDS = 3;
const gitea = await startGitea(rotatingTokens(TOKEN_SECONDS));
after(gitea.stop);
const browser = await chromium.launch(browserOptions());
after(() => browser.close());

const DOCUMENT = `${gitea.origin}/swagger.v1.json`;
const WITH_OAUTH = [DOCUMENT, '--auth', 'gitea=openid:/.well-known/openid-configuration write:user write:repository'];
const ADDRESS = /^ {2}(http\S+)\r?$/m;
const untilExpired = () => sleep(TOKEN_SECONDS * 1000 + 200);

function machine(context: TestContext, files = {}) {
  const folder = folderWith(files);
  context.after(folder.remove);
  return { folder, launch: { env: { TOOLWRIGHT_DATA_DIR: folder.file('data') }, cwd: folder.path } };
}

async function openPage(context: TestContext, url: string) {
  const page = await browser.newPage();
  context.after(() => page.close());
  await page.goto(url);
  return page;
}

async function clientOf(context: TestContext, args: string[], launch: Launch, era = ERAS[1] as any, answer?: Answerer) {
  const client = await connect(commandOf(args, launch), era, undefined, answer);
  context.after(() => client.close());
  const whoAmI = () => client.callTool({ name: 'userGetCurrent', arguments: {} });
  return { client, whoAmI, name: async () => bodyOf(await whoAmI()).login };
}

/** util-linux's `script` gives the command a terminal, and us what that shows. */
function inTerminal(context: TestContext, words: string[], launch: Launch) {
  const { command, args, env, cwd } = commandOf(words, launch);
  const line = `exec ${[command, ...args].map(shellWord).join(' ')}`;
  const started = watchOutput(
    spawn('script', ['--quiet', '--return', '--command', line, '/dev/null'], { env: env as any, cwd }),
  );
  context.after(started.stop);
  const type = async (prompt: RegExp, keys: string) => {
    await started.waitFor(prompt);
    started.child.stdin?.write(keys);
  };
  return { ...started, type };
}

test('the CLI: login, calls, restarts, and rotation in two processes at once', async (context) => {
  const { folder, launch } = machine(context);
  const user = await createUser(gitea, 'from-cli');
  const { clientId } = await createApplication(gitea, ['http://127.0.0.1/callback']);
  const serve = ['serve', ...WITH_OAUTH, '--disclosure', 'all'];
  const running = await clientOf(context, serve, launch);
  assert.match(textOf(await running.whoAmI()), /^HTTP 401.* login \S+swagger.v1.json --auth 'gitea=openid:/s);

  for (const deny of [true, false]) {
    const login = startCli(['login', ...WITH_OAUTH, '--client-id', clientId], launch);
    const page = await openPage(context, (await login.waitFor(ADDRESS))[1]);
    await authorizeAtGitea(page, gitea, user, { deny });
    assert.equal(await page.locator('h1').textContent(), deny ? 'This sign-in did not finish' : 'You are signed in');
    assert.equal(await login.exited, deny ? 1 : 0, login.stderr());
  }
  assert.equal(await running.name(), user.name);

  const [file] = readdirSync(folder.file('data/logins'));
  const first = JSON.parse(JSON.parse(readFileSync(folder.file(`data/logins/${file}`), 'utf8')).value).oauth;
  const restarted = await clientOf(context, serve, launch, 'legacy');
  for (const _ of [1, 2]) {
    await untilExpired();
    assert.deepEqual(await Promise.all([running.name(), restarted.name()]), [user.name, user.name]);
  }
  await untilExpired();
  const made = await runCli(
    ['call', ...WITH_OAUTH, 'createCurrentUserRepo', '{"body":{"name":"mine"}}', '--disclosure', 'all'],
    launch,
  );
  assert.equal(bodyOf(JSON.parse(made.stdout)).full_name, `${user.name}/mine`);

  const spent = { grant_type: 'refresh_token', client_id: clientId, refresh_token: first.renewal.refreshToken };
  const replay = await fetch(first.provider.tokenUrl, { method: 'POST', body: new URLSearchParams(spent) });
  assert.match(await replay.text(), /already used/, 'Gitea did rotate');

  assert.match((await runCli(['logout', DOCUMENT], launch)).stdout, /^Signed out of .* names no way to revoke/);
  assert.match(textOf(await running.whoAmI()), /^HTTP 401/);
});

test('a bundle: a confidential application at localhost, typed in a terminal that opens the browser', async (context) => {
  const { folder, launch } = machine(context, {
    'bin/xdg-open': '#!/bin/sh\nprintf %s "$1" > "$0.tmp" && mv "$0.tmp" "$0.url"\n',
  });
  chmodSync(folder.file('bin/xdg-open'), 0o755);
  const exported = await runCli(
    ['export', ...WITH_OAUTH, '--disclosure', 'all', '--target', 'bundle', '--out', 'out'],
    launch,
  );
  assert.equal(exported.code, 0, exported.stderr);
  assert.ok(existsSync(folder.file(`out/${PREPARED_FILE}`)), 'it takes the prepared start');
  const env = { ...launch.env, PATH: `${folder.file('bin')}:${process.env.PATH}` };
  const bundle = { env, script: folder.file('out/server.mjs'), cwd: '/' };
  const user = await createUser(gitea, 'from-bundle');
  const redirectUri = `http://localhost:${new URL(await freeOrigin()).port}/back`;
  const { clientId, clientSecret } = await createApplication(gitea, [redirectUri], { confidential: true });
  const running = await clientOf(context, [], bundle);
  assert.match(textOf(await running.whoAmI()), /node \S+\/out\/server.mjs login`/);

  const login = inTerminal(context, ['login', '--redirect-uri', redirectUri], bundle);
  await login.type(/1\. gitea: OAuth.*Number/s, '\r');
  await login.type(new RegExp(`${redirectUri}.*Client id`, 's'), `${clientId}\r`);
  await login.type(/Client secret/, `${clientSecret}\r`);
  await login.type(/Press Enter/, '\r');
  const opened = folder.file('bin/xdg-open.url');
  for (let tries = 0; tries < 400 && !existsSync(opened); tries++) await sleep(50);
  await authorizeAtGitea(await openPage(context, readFileSync(opened, 'utf8')), gitea, user);
  assert.equal(await login.exited, 0, login.stdout());
  assert.ok(!login.stdout().includes(clientSecret));

  assert.equal(await running.name(), user.name);
  for (const _ of [1, 2]) {
    await untilExpired();
    assert.equal(await (await clientOf(context, [], bundle)).name(), user.name);
  }
  assert.equal((await runCli(['logout'], bundle)).code, 0);
  assert.match(textOf(await running.whoAmI()), /^HTTP 401/);
});

for (const era of ERAS) {
  test(`a ${era} client signs in by URL elicitation, and its call goes on`, async (context) => {
    const user = await createUser(gitea, `from-${era}`);
    const { clientId } = await createApplication(gitea, ['http://127.0.0.1/callback']);
    async function signIn(url: string) {
      const page = await openPage(context, url);
      await page.getByRole('button', { name: 'Continue' }).click();
      await page.getByLabel('Client id').fill(clientId);
      await page.getByRole('button', { name: 'Continue' }).click();
      await page.getByRole('button', { name: /^Continue to/ }).click();
      await authorizeAtGitea(page, gitea, user);
      return page.locator('h1').textContent();
    }
    let heading: Promise<unknown> | undefined;
    const args = ['serve', ...WITH_OAUTH, '--include', 'userGetCurrent'];
    const { name } = await clientOf(context, args, machine(context).launch, era, ({ url }) => {
      heading = signIn(url);
      return { action: 'accept' };
    });
    assert.deepEqual([await name(), await heading], [user.name, 'You are signed in']);
  });
}

test('a terminal shows no password, Ctrl+C there changes nothing, and `call` asks there before a write', async (context) => {
  const { launch } = machine(context);
  const user = await createUser(gitea, 'with-password');
  const source = [DOCUMENT, '--include', 'createCurrentUserRepo'];
  async function login(password: string) {
    const started = inTerminal(context, ['login', ...source, '--scheme', 'BasicAuth'], launch);
    await started.type(/User name/, `${user.name}\r`);
    await started.type(/Password/, password);
    return { code: await started.exited, shown: started.stdout() };
  }
  // With a slip that Backspace takes back.
  const { code, shown } = await login(`${user.password}x\x7f\r`);
  assert.deepEqual([code, shown.includes(user.name), shown.includes(user.password.slice(0, 8))], [0, true, false]);
  assert.equal((await login('half of anoth\x03')).code, 130);

  for (const [keys, expected] of [
    ['\r', 1],
    ['y\r', 0],
  ] as const) {
    const call = inTerminal(
      context,
      ['call', ...source, 'createCurrentUserRepo', '{"body":{"name":"r"}}', '--confirm', 'writes'],
      launch,
    );
    await call.type(/Send it\?/, keys);
    assert.equal(await call.exited, expected, call.stdout());
    assert.equal(call.stdout().includes(`${user.name}/r`), expected === 0);
  }
});

test("in a terminal, each of a config's accounts is named, a long paste stays with one, and Ctrl+D stops", async (context) => {
  const sources = ['home', 'work', 'last'].map((namespace) => ({ document: DOCUMENT, namespace }));
  const { folder, launch } = machine(context, { 'toolwright.yaml': { version: 1, sources } });
  const login = inTerminal(context, ['login', '--config', 'toolwright.yaml', '--scheme', 'BasicAuth'], launch);
  await login.type(/\(home\).*User name/s, 'ann\rher-password\rthe rest\rof a paste\r');
  await login.type(/\(work\).*User name/s, 'bob\r');
  await login.type(/\(work\).*Password/s, '\x04');
  assert.deepEqual([await login.exited, readdirSync(folder.file('data/logins')).length], [1, 1]);
  assert.doesNotMatch(login.stdout(), /\(last\)/);
});

test('the device flow, against oidc-provider', async (context) => {
  const provider = await startProvider();
  context.after(provider.close);
  const { launch } = machine(context, { 'api.json': provider.document() });
  const login = startCli(['login', 'api.json', '--flow', 'device', '--client-id', 'native'], launch);
  await login.waitFor(/Your code is \w+-\w+/);
  const page = await openPage(context, (await login.waitFor(ADDRESS))[1]);
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.getByLabel('User').fill('on-a-phone');
  await page.getByRole('button', { name: 'Allow' }).click();
  assert.equal(await login.exited, 0, login.stderr());
  const { stdout } = await runCli(['call', 'api.json', 'listNotes'], launch);
  assert.equal(bodyOf(JSON.parse(stdout)).user, 'on-a-phone');
});
