import type { Page } from '@playwright/test';
import { encodeLink } from '../../lib/export/link.ts';
import { sendJson, startLoopback } from '../support/loopback.ts';
import {
  button,
  editor,
  expect,
  expectStored,
  openFiles,
  paste,
  settingsYaml,
  test,
  testWithOwnSite,
  toolCount,
  toolList,
  visit,
} from '../support/page.ts';
import { apiOf, box, curate, listed, openApi, showApis } from '../support/stored-apis.ts';
import { createEndpoint, downloadBy, expectTitle, expectUsableDialog } from '../support/take-home.ts';

const SHOP = ['orders', 'refunds', 'customers'];
const question = (page: Page) => page.getByRole('region', { name: 'Which API is this?' });

test('thirteen other APIs push none out, and a new version finds its API under another title', async ({ page }) => {
  await curate(page, apiOf('Shop', SHOP), 'refunds');
  for (let count = 0; count < 13; count++) {
    await paste(page, apiOf(`Other ${count}`, [`thing${count}`]));
    await expectTitle(page, `Other ${count}`);
  }
  await paste(page, apiOf('Store', [...SHOP, 'a', 'b', 'c'], '2'));
  await expect(page.getByText('Opened as a new version of “Shop”')).toBeVisible();
  await expect(box(page, 'refunds')).not.toBeChecked();

  await button(page, 'It is another API').click();
  await expect(toolCount(page)).toHaveText('6 of 6 operations');
  await showApis(page);
  await expect(listed(page)).toHaveCount(15);
  await expect(listed(page).filter({ hasText: 'Shop' })).toContainText(/1 · 2 tools · \w+\s\d+,\s\d{4}/);
  await button(page, 'Versions and backup of Shop').click();
  await button(page, 'Add the open document as a version').click();
  await expect(box(page, 'refunds')).not.toBeChecked();
  await showApis(page);
  await expect(listed(page)).toHaveCount(14);
});

test("apps with a framework's title share nothing, and a likely version is asked about", async ({ page }) => {
  await curate(page, apiOf('FastAPI', ['health', 'items']), 'health');
  await paste(page, apiOf('FastAPI', ['health', 'jobs']));
  await expect(box(page, 'jobs')).toBeChecked();
  await expect(box(page, 'health')).toBeChecked();
  await expect(question(page)).toBeHidden();

  await paste(page, apiOf('FastAPI', ['health', 'items', 'tags'], '2'));
  await expect(question(page)).toContainText('FastAPI 1 shares 2 of its 2 operations');
  await expectStored(page, 'candidates');
  await page.reload();
  await expect(toolCount(page)).toHaveText('3 of 3 operations');
  await (await settingsYaml(page)).fill('readonly: true');
  await page.keyboard.press('Tab');
  await expect(button(page, 'Yes, a new version')).toBeDisabled();
  await button(page, 'Take it back').click();
  await button(page, 'Yes, a new version').click();
  await expect(box(page, 'health')).not.toBeChecked();
  await expect(question(page)).toBeHidden();
});

test("a document or link that is opened again is one entry, and a link leaves the person's settings alone", async ({
  page,
}) => {
  const text = apiOf('Shop', SHOP);
  await curate(page, text, 'refunds');
  const link = `${page.url()}#${await encodeLink({ source: { text }, settings: { namespace: 'theirs' }, view: {} })}`;
  for (let count = 0; count < 2; count++) {
    await paste(page, link);
    await expect(box(page, 'theirs_refunds')).toBeChecked();
    await expect(question(page)).toBeVisible();
    await openApi(page, /^Shop v1 · 2 tools/);
    await expect(box(page, 'refunds')).not.toBeChecked();
    await paste(page, text);
    await expect(page.getByText('That document is already open').first()).toBeVisible();
  }
  await showApis(page);
  await expect(listed(page)).toHaveText([/^ShopOpen nowv1 · 2 tools · \w+\s\d/, /^ShopFrom a linkv1 · 3 tools/]);
  await page.keyboard.press('Escape');

  await paste(page, link);
  await button(page, 'Yes, keep my settings').click();
  await expect(box(page, 'refunds')).not.toBeChecked();
  await showApis(page);
  await expect(listed(page)).toHaveText([/^ShopOpen nowv1 · 2 tools · \w+\s\d/]);
});

test("a link's base URL never passes unasked to the person's own document", async ({ page }) => {
  const settings = { baseUrl: 'https://theirs.example' };
  await visit(page, `/#${await encodeLink({ source: { text: apiOf('Shop', SHOP) }, settings, view: {} })}`);
  await expectStored(page, 'isFromLink');
  await paste(page, apiOf('Shop', SHOP, '2'));
  await expect(question(page)).toContainText('Shop 1 (from a link) shares 3');
  await box(page, 'orders').uncheck();
  await button(page, 'Yes, with those made here').click();
  await expect(question(page)).toBeHidden();
  await expect(await settingsYaml(page)).toHaveValue('exclude:\n  - GET /orders');
});

test('emptying the editor or pasting over it leaves the API whole, and can be undone', async ({ page }) => {
  await curate(page, apiOf('Shop', SHOP), 'refunds');
  const empty = async () => {
    await editor(page).press('ControlOrMeta+a');
    await page.keyboard.press('Backspace');
    await expect(toolList(page)).toBeHidden();
  };
  await empty();
  await page.keyboard.press('ControlOrMeta+z');
  await expect(box(page, 'refunds')).not.toBeChecked();

  await empty();
  await paste(page, apiOf('Bank', ['loans']));
  await expect(toolList(page)).toContainText('loans');
  await page.keyboard.press('ControlOrMeta+z');
  await expect(editor(page)).toContainText('/refunds');
  await expect(box(page, 'refunds')).not.toBeChecked();

  await paste(page, apiOf('Shop', SHOP, '2'));
  await expect(page.getByText('Opened as a new version')).toBeVisible();
  await editor(page).press('ControlOrMeta+z');
  await expect(editor(page)).toContainText("version: '1'");

  await page.evaluate(() => navigator.clipboard.writeText('two words'));
  await box(page, 'orders').press('ControlOrMeta+v');
  await expect(page.getByText('Nothing was opened')).toBeVisible();
  await showApis(page);
  await expect(listed(page)).toHaveText([/^ShopOpen nowv1 · 2 tools · 2 versions/, /^Bank/]);
});

test('an API can be renamed, taken back a version, deleted, and brought back whole from its backup', async ({
  page,
}) => {
  await curate(page, apiOf('Shop', SHOP), 'refunds');
  await paste(page, apiOf('Shop', SHOP, '2'));
  await expect(page.getByText('Opened as a new version')).toBeVisible();
  await box(page, 'orders').uncheck();
  await expect(toolCount(page)).toHaveText('1 of 3 operations');
  await showApis(page);
  await button(page, 'Rename Shop').click();
  await page.getByRole('dialog').getByLabel('Name', { exact: true }).fill('Staging');
  await page.keyboard.press('Enter');
  await button(page, 'Versions and backup of Staging').click();
  await expectUsableDialog(page);
  const { name, bytes } = await downloadBy(button(page, 'Download a backup'));
  await button(page, 'Delete Staging').click();
  await button(page, 'Delete').click();
  await expect(listed(page)).toHaveCount(0);
  await page.keyboard.press('Escape');
  await expect(toolList(page)).toContainText('listLighthouses');
  expect(JSON.stringify(await page.context().storageState({ indexedDB: true }))).not.toContain('refunds');

  await openFiles(page, { [name]: bytes.subarray(0, 200) });
  await expect(page.getByText('This backup is cut off or damaged')).toBeVisible();
  await page.keyboard.press('Escape');
  for (let count = 0; count < 2; count++) {
    await openFiles(page, { [name]: bytes });
    await expect(page.getByRole('dialog')).toBeHidden();
  }
  await page.reload();
  await expect(toolCount(page)).toHaveText('1 of 3 operations');
  await showApis(page);
  await button(page, 'Versions and backup of Staging').click();
  const versions = page.getByRole('list', { name: 'Versions of Staging' }).getByRole('button', { name: /^Shop/ });
  await expect(versions).toHaveText([/Currentv2 · 1 tool/, /1 · 2 tools/]);
  await versions.last().click();
  await expect(toolCount(page)).toHaveText('2 of 3 operations');
});

test('a config waits for the document that it names, and leaves the open API alone', async ({ page }) => {
  const bank = { openapi: '3.1.0', info: { title: 'Bank' }, paths: { '/loans': { get: { operationId: 'loans' } } } };
  const host = await startLoopback((_, response) =>
    sendJson(response, bank, 200, { 'access-control-allow-origin': '*' }),
  );
  const config = (document: string) => `version: 1\nsources:\n  - { document: '${document}', namespace: mine }\n`;
  await curate(page, apiOf('Shop', SHOP), 'refunds');
  await openFiles(page, { 'toolwright.yaml': config(`${host.origin}/bank.json`), 'notes.md': 'Notes' });
  await expectStored(page, 'bank.json');
  await page.reload();
  await expect(page.getByLabel('Document URL')).toHaveValue(`${host.origin}/bank.json`);
  expect(host.seen).toEqual([]);
  await button(page, 'Fetch').click();
  await expect(toolList(page)).toContainText('mine_loans');
  host.close();

  await openFiles(page, { 'toolwright.yaml': config('specs/zoo.yaml') });
  await expect(page.getByRole('region', { name: "The config's document" })).toContainText('specs/zoo.yaml');
  await openFiles(page, { 'zoo.yaml': apiOf('Zoo', ['owls']) });
  await expect(toolList(page)).toContainText('mine_owls');
  await showApis(page);
  await expect(listed(page)).toHaveText([/^Zoo/, /^Bank/, /^Shopv1 · 2 tools/]);
});

test('nothing leaves the page without an overlay that its config names', async ({ page }) => {
  const hide =
    "overlay: 1.1.0\ninfo: { title: Hide, version: '1' }\nactions:\n  - { target: \"$.paths['/refunds']\", remove: true }\n";
  await visit(page);
  await openFiles(page, {
    'toolwright.yaml': 'version: 1\nsources:\n  - { document: shop.yaml, overlays: [hide.yaml] }\n',
  });
  await expect(page.getByRole('region', { name: "The config's document" })).toBeVisible();
  await openFiles(page, { 'shop.yaml': apiOf('Shop', SHOP) });
  await expect(toolCount(page)).toHaveText('3 of 3 operations');
  await expect(page.getByRole('region', { name: 'Overlays' })).toContainText(/hide.yaml.*Missing/);
  await button(page, 'Export').click();
  await expect(page.getByRole('dialog')).toContainText('hide.yaml is missing');
  await expect(page.getByRole('dialog').getByRole('button', { name: /^Download/, disabled: false })).toHaveCount(0);
  await page.keyboard.press('Escape');
  await openFiles(page, { 'hide.yaml': hide });
  await expect(toolCount(page)).toHaveText('2 of 3 operations');

  // The same text under a config with no overlay: what the overlay hid waits.
  await openFiles(page, {
    'toolwright.yaml': 'version: 1\nsources:\n  - { document: shop.yaml }\n',
    'shop.yaml': apiOf('Shop', SHOP),
  });
  await expect(page.getByText('Its earlier settings and overlays stay with the previous version')).toBeVisible();
  await expect(page.getByRole('tabpanel', { name: 'Changes' })).toContainText('refunds');
  await expect(toolCount(page)).toHaveText('2 of 3 operations');
});

testWithOwnSite.describe(() => {
  testWithOwnSite.use({ expectedErrors: /net::ERR_/ });
  testWithOwnSite(
    'a version that is pasted while the server is down joins its API afterwards',
    async ({ page, ownSite }) => {
      await curate(page, apiOf('Shop', SHOP), 'refunds');
      await page.reload();
      await expect(box(page, 'refunds')).not.toBeChecked();
      await ownSite.kill();
      await paste(page, apiOf('Shop', SHOP, '2'));
      await expect(page.getByText('cannot be matched with your APIs')).toBeVisible();
      await ownSite.restart();
      await expect(page.getByText('Opened as a new version of “Shop”')).toBeVisible();
      await expect(box(page, 'refunds')).not.toBeChecked();
    },
  );
});

test("one's own bundle opens as a version of its API, with that API's endpoint", async ({ page }) => {
  await curate(page, apiOf('Shop', SHOP), 'refunds');
  await button(page, 'Connect').click();
  const { url } = await createEndpoint(page);
  await expect(page.getByRole('dialog')).toContainText(url);
  await page.keyboard.press('Escape');
  await button(page, 'Export').click();
  const { name, bytes } = await downloadBy(
    page
      .getByRole('dialog')
      .getByRole('button', { name: /^Download/ })
      .last(),
  );
  await page.keyboard.press('Escape');
  await paste(page, apiOf('Bank', ['loans']));
  await expectTitle(page, 'Bank');
  await openFiles(page, { [name]: bytes });
  await expect(page.getByText('Opened as a new version of “Shop”')).toBeVisible();
  await button(page, 'Connect').click();
  await expect(page.getByRole('dialog')).toContainText(url);
});

test('a pasted short link opens as that link', async ({ page, request, site }) => {
  const share = { document: apiOf('Shop', SHOP), settings: { namespace: 'shared' } };
  const { url } = await (await request.post('/api/shares', { data: share, headers: { origin: site.origin } })).json();
  await visit(page);
  await paste(page, url);
  await expect(toolList(page)).toContainText('shared_orders');
  await expect(page).toHaveURL('/');
});
