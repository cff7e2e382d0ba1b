import type { Page } from '@playwright/test';
import { sendJson, startLoopback } from '../support/loopback.ts';
import { button, chooseTool, expect, figure, paste, showTab, testWithOwnSite, visit } from '../support/page.ts';
import { CLIENTS, startProvider, type TestProvider } from '../support/provider.ts';
import { expectUsableDialog } from '../support/take-home.ts';

const test = testWithOwnSite.extend<{ provider: TestProvider }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async provider({}, use) {
    const provider = await startProvider();
    await use(provider);
    provider.close();
  },
});
test.use({ expectedErrors: /40[049]|net::ERR_/ });

const dialog = (page: Page) => page.getByRole('dialog', { name: /^Sign in at/ });
const tokenField = (page: Page) => page.getByLabel('id: OAuth access token');
const codeFlow = ({ issuer, tokenUrl }) => ({
  type: 'oauth2',
  flows: { authorizationCode: { authorizationUrl: `${issuer}/auth`, tokenUrl, scopes: {} } },
});

async function tryLive(page: Page, document: object) {
  await visit(page);
  await paste(page, document);
  await chooseTool(page, 'listNotes');
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
}

/** Opens the dialog, registers the URI that it shows, and types the client. */
async function prepare(page: Page, provider: TestProvider, client: { clientId: string; clientSecret?: string }) {
  await button(page, 'Sign in').click();
  const registered = await provider.oidc.Client.find(client.clientId);
  registered.redirectUris.push(await dialog(page).getByLabel('Redirect URI').inputValue());
  await dialog(page).getByLabel('Client id').fill(client.clientId);
  await dialog(page)
    .getByLabel('Client secret')
    .fill(client.clientSecret ?? '');
}

async function openWindow(page: Page): Promise<Page> {
  const opened = page.context().waitForEvent('page');
  await button(page, 'Continue').click();
  return opened;
}

async function answer(popUp: Page, choice: 'Allow' | 'Deny') {
  await popUp.getByLabel('User').fill('alice');
  await Promise.all([popUp.waitForEvent('close'), button(popUp, choice).click()]);
}

async function sendLive(page: Page, provider: TestProvider) {
  const before = provider.api.seen.length;
  await button(page, 'Send live').click();
  await expect.poll(() => provider.api.seen.length).toBe(before + 1);
  await expect(figure(page, 'MCP result')).toContainText('alice');
}

test('a person signs in by OpenID discovery, and the token is renewed, never stored, and stays at its origin', async ({
  page,
  provider,
}) => {
  await page.clock.install();
  await tryLive(page, provider.document());
  await prepare(page, provider, CLIENTS.web);
  await expect(dialog(page).getByLabel('Scopes')).toHaveValue('notes:read notes:write');
  await expectUsableDialog(page);
  const popUp = await openWindow(page);
  await expect(popUp.getByLabel('User')).toBeVisible();
  expect(await popUp.evaluate(() => window.opener)).toBe(null);
  await answer(popUp, 'Allow');
  await expect(page.getByText('Signed in', { exact: true })).toBeVisible();
  await sendLive(page, provider);
  const first = await tokenField(page).inputValue();
  expect(provider.api.last().headers.authorization).toBe(`Bearer ${first}`);

  // The provider ends the grant if a refresh token is used twice.
  for (const _ of [1, 2]) {
    await page.clock.fastForward('01:01:00');
    await sendLive(page, provider);
  }
  expect(provider.tokenRequests.map(({ grant_type, status }) => `${grant_type} ${status}`)).toEqual([
    'authorization_code 200',
    'refresh_token 200',
    'refresh_token 200',
  ]);
  const token = await tokenField(page).inputValue();
  expect(token).not.toBe(first);
  const stored = JSON.stringify([
    await page.context().storageState({ indexedDB: true }),
    await page.evaluate(() => [{ ...sessionStorage }, location.href]),
  ]);
  for (const secret of [first, token, CLIENTS.web.clientSecret]) expect(stored).not.toContain(secret);

  const other = await startLoopback();
  await page.getByLabel('Base URL').fill(other.origin);
  await page.getByLabel('Base URL').press('Enter');
  await expect(tokenField(page)).toHaveValue('');
  await page.clock.fastForward('01:01:00');
  await button(page, 'Send live').click();
  await expect.poll(() => other.seen.length).toBe(1);
  expect(other.last().headers.authorization).toBeUndefined();
  other.close();
});

test('a blocked or closed window, a denial, a wrong secret and an ended sign-in each say so', async ({
  page,
  provider,
}) => {
  await page.clock.install();
  await tryLive(page, provider.document(codeFlow(provider)));
  await prepare(page, provider, { ...CLIENTS.web, clientSecret: 'mistyped' });
  await dialog(page).getByLabel('Scopes').fill('openid notes:read');
  const problem = dialog(page).getByRole('alert');

  await page.evaluate(() => {
    const { open } = window;
    window.open = () => {
      window.open = open;
      return null;
    };
  });
  await button(page, 'Continue').click();
  await expect(problem).toContainText('blocked the sign-in window');

  const closed = await openWindow(page);
  await expect(closed.getByLabel('User')).toBeVisible();
  await page.clock.runFor(5000);
  await expect(problem).toHaveCount(0);
  await closed.close();
  await expect(problem).toContainText('The window was closed');

  await answer(await openWindow(page), 'Deny');
  await expect(problem).toContainText('Access was denied');

  await answer(await openWindow(page), 'Allow');
  await expect(problem).toContainText('invalid_client');
  await dialog(page).getByLabel('Client secret').fill(CLIENTS.web.clientSecret);
  await button(page, 'Continue').click();
  await expect(dialog(page)).toHaveCount(0);
  await sendLive(page, provider);

  const { grantId } = await provider.oidc.AccessToken.find(await tokenField(page).inputValue());
  await provider.oidc.RefreshToken.revokeByGrantId(grantId);
  await page.clock.fastForward('01:01:00');
  await button(page, 'Send live').click();
  await expect(page.getByText('has expired. Sign in again. Nothing was sent.')).toBeVisible();
  await expect(page.getByText('Sign-in expired')).toBeVisible();
  await button(page, 'Sign in').click();
  await button(page, 'Continue').click();
  await button(page, 'Sign out').click();
  await expect(tokenField(page)).toHaveValue('');
});

test('a provider or a playground that is down says so, and a stray answer is not taken', async ({
  page,
  provider,
  ownSite,
}) => {
  await tryLive(page, provider.document());
  await prepare(page, provider, CLIENTS.native);
  const redirectUri = await dialog(page).getByLabel('Redirect URI').inputValue();
  const popUp = await openWindow(page);
  await popUp.getByLabel('User').waitFor();
  await popUp.goto(`${redirectUri}?code=stray&state=of-another`);
  await expect(popUp.getByRole('status')).toContainText('No sign-in is waiting');
  expect([popUp.url(), provider.tokenRequests]).toEqual([redirectUri, []]);
  await popUp.close();

  provider.close();
  await button(page, 'Continue').click();
  await expect(dialog(page).getByRole('alert')).toContainText('cannot be used');
  await ownSite.kill();
  await button(page, 'Continue').click();
  await expect(dialog(page).getByRole('alert')).toContainText("This page's server");
  await ownSite.restart();
});

test("the password flow's fields get a token from a URL that sends no CORS headers", async ({ page, provider }) => {
  const api = await startLoopback(({ url, body, headers }, response) => {
    const form = new URLSearchParams(String(body));
    if (url !== '/token') sendJson(response, { isAlice: headers.authorization === 'Bearer of-alice' });
    else if (form.get('password') === 'open sesame') sendJson(response, { access_token: `of-${form.get('username')}` });
    else sendJson(response, { detail: 'Incorrect username or password' }, 400);
  });
  const scheme = { type: 'oauth2', flows: { password: { tokenUrl: '/token', scopes: {} } } };
  await tryLive(page, { ...provider.document(scheme), servers: [{ url: api.origin }] });
  await page.getByLabel(/^id: .*user ?name/i).fill('alice');
  for (const [password, result] of [
    ['wrong', 'Incorrect username or password'],
    ['open sesame', /"isAlice": ?true/],
  ] as const) {
    await page.getByLabel(/^id: .*password/i).fill(password);
    await button(page, 'Send live').click();
    await expect(figure(page, 'MCP result')).toContainText(result);
  }
  api.close();
});

test('a token URL that only the metadata names is asked by the browser, and a token with no renewal expires', async ({
  page,
  provider,
}) => {
  provider.oidc.use(async (ctx, next) => {
    await next();
    if (ctx.body?.token_endpoint) ctx.body.token_endpoint = provider.tokenUrl.replace('127.0.0.1', 'localhost');
    if (ctx.path === '/token') delete ctx.body?.refresh_token;
  });
  await page.clock.install();
  await tryLive(page, provider.document());
  await prepare(page, provider, CLIENTS.native);
  const asked = page.waitForRequest(/^http:\/\/localhost:\d+\/token$/);
  await answer(await openWindow(page), 'Allow');
  await asked;
  await sendLive(page, provider);
  await page.clock.fastForward('01:01:00');
  await expect(page.getByText('Sign-in expired')).toBeVisible();
  await expect(button(page, 'Sign in')).toBeVisible();
});
