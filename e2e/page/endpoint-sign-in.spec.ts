import { bodyOf } from '../support/clients.ts';
import { startLoopback } from '../support/loopback.ts';
import { button, expect, testWithOwnSite as test, toolList } from '../support/page.ts';
import { CLIENTS, startProvider } from '../support/provider.ts';
import { appMemory, callWith, connectSigningIn } from '../support/sign-in.ts';
import { createEndpoint, dialog, expectUsableDialog, visitWith } from '../support/take-home.ts';

test('an endpoint whose callers sign in is made in Connect, and a client needs only its URL', async ({
  page,
  browser,
}) => {
  const [provider, appServer] = await Promise.all([startProvider(), startLoopback()]);
  await visitWith(page, provider.document());
  await button(page, 'Connect').click();
  const connect = dialog(page, 'Connect');
  await expect(connect).toContainText('Toolwright-Credential-id');
  await connect.getByRole('radio', { name: 'Callers sign in' }).check();
  const { url } = await createEndpoint(page);
  await expect(connect.getByRole('figure').first()).toContainText(url);
  await expect(connect).not.toContainText('Toolwright-Credential');

  (await provider.oidc.Client.find('web')).redirectUris.push(await connect.getByLabel('Redirect URI').inputValue());
  await connect.getByLabel('Client id').fill(CLIENTS.web.clientId);
  await connect.getByLabel('Client secret').fill(CLIENTS.web.clientSecret);
  await expectUsableDialog(page);
  await button(page, 'Save the app').click();
  await expect(connect.getByText('Saved', { exact: true })).toBeVisible();
  expect(JSON.stringify(await page.context().storageState({ indexedDB: true }))).not.toContain(
    CLIENTS.web.clientSecret,
  );

  async function asAlice(start: URL): Promise<URL> {
    const tab = await browser.newPage();
    await tab.goto(start.href);
    await expect(tab.getByRole('main')).toContainText(provider.api.host);
    await button(tab, 'Allow and sign in').click();
    await tab.getByLabel('User').fill('alice');
    await button(tab, 'Allow').click();
    await tab.waitForURL(`${appServer.origin}/**`);
    return new URL(tab.url());
  }
  const app = appMemory({ redirectUrl: `${appServer.origin}/done` });
  const client = await connectSigningIn(url, asAlice, 'modern', app);
  expect(bodyOf(await client.callTool({ name: 'addNote', arguments: {} })).user).toBe('alice');

  await page.keyboard.press('Escape');
  await toolList(page).getByRole('checkbox', { name: 'addNote' }).uncheck();
  await button(page, 'Connect').click();
  await connect.getByRole('button', { name: 'Update endpoint' }).click();
  await expect(connect.getByText('Current', { exact: true })).toBeVisible();
  expect(bodyOf(await client.callTool({ name: 'listNotes', arguments: {} })).user).toBe('alice');
  await client.close();

  await page.reload();
  await button(page, 'Connect').click();
  await expect(connect.getByLabel('Endpoint URL')).toHaveValue(url);
  for (const _ of ['ask', 'confirm']) await button(page, 'Sign everyone out').click();
  await expect.poll(async () => (await callWith(url, app.kept.tokens.access_token, 'listNotes')).status).toBe(401);
  provider.close();
  appServer.close();
});
