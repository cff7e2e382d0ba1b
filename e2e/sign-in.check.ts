/** `--sign-in` with a real Gitea as the provider and Chromium as the browser. */
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { request as forward } from 'node:http';
import { after, type TestContext, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { AxeBuilder } from '@axe-core/playwright';
import { chromium } from '@playwright/test';
import { browserOptions } from './support/browser.ts';
import { folderWith, type Launch, runCli } from './support/cli.ts';
import { bodyOf, ERAS, textOf, toolsOf } from './support/clients.ts';
import { startGitea } from './support/gitea.ts';
import {
  authorizeAtGitea,
  createApplication,
  createUser,
  type GiteaUser,
  rotatingTokens,
} from './support/gitea-oauth.ts';
import { startLoopback } from './support/loopback.ts';
import { CLIENTS, startProvider } from './support/provider.ts';
import { freeOrigin } from './support/service.ts';
import {
  appMemory,
  authorizationUrl,
  callWith,
  connectSigningIn,
  person,
  signIn,
  startSigningIn,
  textUnder,
  type Visit,
} from './support/sign-in.ts';

const TOKEN_SECONDS = 4;
const gitea = await startGitea(rotatingTokens(TOKEN_SECONDS));
const browser = await chromium.launch(browserOptions());
const folder = folderWith();
/** Where the apps take their redirects. */
const apps = await startLoopback();
after(async () => {
  apps.close();
  await Promise.all([browser.close(), gitea.stop()]);
  folder.remove();
});

const DOCUMENT = [
  `${gitea.origin}/swagger.v1.json`,
  ...['--auth', 'gitea=openid:/.well-known/openid-configuration write:issue read:user'],
  ...['issueCreateIssue', 'userGetCurrent'].flatMap((name) => ['--include', name]),
];
const REPO = { owner: gitea.user, repo: 'shared' };
const asAdmin = (path: string, init = {}) =>
  fetch(`${gitea.origin}/api/v1${path}`, {
    ...init,
    headers: { authorization: `token ${gitea.token}`, 'content-type': 'application/json' },
  });
await asAdmin('/user/repos', { method: 'POST', body: JSON.stringify({ name: REPO.repo }) });

const newApp = () => appMemory({ redirectUrl: `${apps.origin}/done` });
const baseEnv = () => ({
  TOOLWRIGHT_SIGN_IN_KEY: randomBytes(32).toString('hex'),
  TOOLWRIGHT_DATA_DIR: folder.file('data'),
});

/** What an operator sets. The admin's token is there to show that no caller gets it. */
async function envFor(origin: string) {
  const { clientId, clientSecret } = await createApplication(gitea, [`${origin}/mcp/oauth/callback`], {
    confidential: true,
  });
  return {
    ...baseEnv(),
    TOOLWRIGHT_CREDENTIAL_GITEA_CLIENT_ID: clientId,
    TOOLWRIGHT_CREDENTIAL_GITEA_CLIENT_SECRET: clientSecret,
    TOOLWRIGHT_CREDENTIAL_GITEA: gitea.token,
  };
}

async function start(context: TestContext, origin: string, args: string[], launch: Launch) {
  const server = await startSigningIn(origin, args, launch);
  context.after(() => server.stop());
  return server;
}

function inChromium(user: GiteaUser): Visit {
  return async (url) => {
    const page = await browser.newPage();
    await page.goto(url.href);
    const shown = await page.locator('main').innerText();
    for (const text of ['Test app', apps.host, gitea.origin, 'write:issue']) assert.ok(shown.includes(text), shown);
    await page.getByRole('button', { name: 'Allow and sign in' }).click();
    await authorizeAtGitea(page, gitea, user);
    await page.waitForURL(`${apps.origin}/**`);
    const back = new URL(page.url());
    await page.close();
    return back;
  };
}

/** Two new people, one on each generation of the SDK. */
async function twoPeople(context: TestContext, url: string, prefix: string) {
  const people = [];
  for (const era of ERAS) {
    const [user, app] = [await createUser(gitea, `${prefix}-${era}`), newApp()];
    const client = await connectSigningIn(url, inChromium(user), era, app);
    context.after(() => client.close());
    people.push({ user, app, client, tools: toolsOf(client) });
  }
  return people;
}

/** Gitea itself says who opened each. */
async function expectOwnIssues(people: Awaited<ReturnType<typeof twoPeople>>) {
  for (const { user, tools } of people) {
    const { number } = await tools.issueCreateIssue({ ...REPO, body: { title: `From ${user.name}` } });
    const issue: any = await (await asAdmin(`/repos/${REPO.owner}/${REPO.repo}/issues/${number}`)).json();
    assert.deepEqual([issue.title, issue.user.login], [`From ${user.name}`, user.name]);
  }
}

test('two people behind one URL open issues under their own names, also after a restart', async (context) => {
  const origin = await freeOrigin();
  const env = await envFor(origin);
  const first = await start(context, origin, ['serve', ...DOCUMENT], { env });
  const people = await twoPeople(context, first.url, 'served');
  await expectOwnIssues(people);
  await first.stop();
  const second = await start(context, origin, ['serve', ...DOCUMENT], { env });
  await sleep(TOKEN_SECONDS * 1000);
  await expectOwnIssues(people);

  const [, subject = ''] = await second.waitFor(/"message":"call".*"subject":"(served-modern#\d+@[\d.:]+)"/);
  assert.equal((await runCli(['revoke', subject], { env })).code, 0);
  await assert.rejects(people[1].tools.userGetCurrent({}), /Unauthorized/);
  assert.equal((await people[0].tools.userGetCurrent({})).login, 'served-legacy');
  // Each of Gitea's tokens is a JWT with this algorithm.
  const written = first.stderr() + second.stderr() + textUnder(folder.file('data'));
  for (const secret of ['eyJhbGciOiJSUzI1NiI', env.TOOLWRIGHT_CREDENTIAL_GITEA_CLIENT_SECRET])
    assert.ok(!written.includes(secret));
});

test('so do they on a bundle, where a new key has their apps register and sign in again', async (context) => {
  const origin = await freeOrigin();
  const env = await envFor(origin);
  assert.equal((await runCli(['export', ...DOCUMENT, '--target', 'bundle', '--out', folder.file('bundle')])).code, 0);
  const startBundle = (variables: object) => {
    folder.write(
      'bundle/.env',
      Object.entries(variables)
        .map(([name, value]) => `${name}=${value}\n`)
        .join(''),
    );
    return start(context, origin, [], { script: folder.file('bundle/server.mjs'), cwd: folder.path });
  };
  const first = await startBundle(env);
  const people = await twoPeople(context, first.url, 'bundled');
  await expectOwnIssues(people);
  await Promise.all([first.stop(), ...people.map(({ client }) => client.close())]);

  await startBundle({ ...env, ...baseEnv() });
  for (const [index, { user, app }] of people.entries()) {
    const client = await connectSigningIn(first.url, inChromium(user), ERAS[index], app);
    assert.equal((await toolsOf(client).userGetCurrent({})).login, user.name);
    await client.close();
  }
});

test('two replicas take turns with each request, and share refresh tokens that work once', async (context) => {
  const replicas = [await freeOrigin(), await freeOrigin()];
  const balancer = await startLoopback(({ method, url, headers, body }, response) => {
    const target = `${replicas[balancer.seen.length % 2]}${url}`;
    forward(target, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    )
      .on('error', () => response.destroy())
      .end(body);
  });
  context.after(balancer.close);
  const [url, env] = [`${balancer.origin}/mcp`, await envFor(balancer.origin)];
  const servers = await Promise.all(
    replicas.map((origin) => start(context, origin, ['serve', ...DOCUMENT, '--public-url', url], { env })),
  );
  const people = await twoPeople(context, url, 'balanced');
  for (let round = 0; round < 2; round++) {
    await sleep(TOKEN_SECONDS * 1000);
    const callers = people.flatMap((one) => Array(6).fill(one));
    const names = await Promise.all(callers.map(async ({ tools }) => (await tools.userGetCurrent({})).login));
    assert.deepEqual(
      names,
      callers.map(({ user }) => user.name),
    );
  }
  await expectOwnIssues(people);
  for (const server of servers) await server.waitFor(/"message":"call".*"subject":"balanced-/);
});

test('a person types a key with scripts off, on a page that is accessible and that no site can frame', async (context) => {
  const args = ['serve', `${gitea.origin}/swagger.v1.json`, '--include', 'userGetCurrent'];
  const { url } = await start(context, await freeOrigin(), args, { env: baseEnv() });
  const { kept } = await signIn(
    url,
    async (start) => {
      const page = await browser.newPage({ javaScriptEnabled: false });
      await page.goto(start.href);
      await page.getByText('Use another kind of credential').click();
      await page.getByLabel('API key AuthorizationHeaderToken').fill(`token ${gitea.token}`);
      await page.keyboard.press('Enter');
      await page.waitForURL(`${apps.origin}/**`);
      return new URL(page.url());
    },
    newApp(),
  );
  assert.equal(bodyOf((await callWith(url, kept.tokens.access_token, 'userGetCurrent')).result).login, gitea.user);

  const { href } = await authorizationUrl(url, newApp());
  for (const colorScheme of ['light', 'dark'] as const) {
    const page = await (await browser.newContext({ colorScheme, viewport: { width: 320, height: 640 } })).newPage();
    for (const address of [href, `${url}/oauth/callback`]) {
      await page.goto(address);
      assert.deepEqual((await new AxeBuilder({ page }).analyze()).violations, []);
      assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 320);
    }
  }
  const page = await browser.newPage();
  await page.goto(apps.origin);
  await page.setContent(`<iframe src="${href}"></iframe>`);
  assert.equal(page.frames()[1]?.url(), 'chrome-error://chromewebdata/');
});

test('10,000 calls by 50 signed-in callers cross no credential, while their tokens are renewed', async (context) => {
  const origin = await freeOrigin();
  const provider = await startProvider({ redirectUris: [`${origin}/mcp/oauth/callback`], accessTokenSeconds: 8 });
  context.after(provider.close);
  folder.write('notes.json', provider.document());
  const env = {
    ...baseEnv(),
    TOOLWRIGHT_CREDENTIAL_ID_CLIENT_ID: CLIENTS.web.clientId,
    TOOLWRIGHT_CREDENTIAL_ID_CLIENT_SECRET: CLIENTS.web.clientSecret,
  };
  const { url } = await start(context, origin, ['serve', folder.file('notes.json')], { env });
  const callers = [];
  for (let number = 0; number < 50; number++) {
    const user = `caller-${number}`;
    const { kept } = await signIn(
      url,
      person({}, (start) => provider.visit(start, { user })),
    );
    callers.push({ user, token: kept.tokens.access_token });
  }
  await sleep(3000);
  await Promise.all(
    callers.map(async ({ user, token }) => {
      for (let call = 0; call < 200; call++) {
        const { result } = await callWith(url, token, 'listNotes');
        assert.equal(result.isError ? textOf(result) : bodyOf(result).user, user);
      }
    }),
  );
  assert.ok(provider.api.seen.length >= 10_000);
  assert.ok(provider.tokenRequests.some((form) => form.grant_type === 'refresh_token'));
});
