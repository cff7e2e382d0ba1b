import { PETS } from '../../lib/export/export.fixture.ts';
import type { Problem } from '../../lib/hosting/api-types.ts';
import {
  button,
  chooseTool,
  expect,
  expectStored,
  figure,
  openExample,
  paste,
  showTab,
  test,
  testWithOwnSite,
  toolCount,
  visit,
} from '../support/page.ts';
import { bearer, send } from '../support/playground.ts';
import { copyBy, dialog, downloadBy, expectTitle, visitWith, watchUploads } from '../support/take-home.ts';

const OUTAGE: Problem = { title: 'Unavailable', status: 503, code: 'unavailable', detail: 'The database is away.' };

test.use({ expectedErrors: /404|503|net::ERR_/ });

test('while the API answers 503 the page says so, and all that needs no server works', async ({ page, context }) => {
  await context.route(/\/(api|mcp)\//, (route) =>
    route.fulfill({ status: 503, contentType: 'application/problem+json', body: JSON.stringify(OUTAGE) }),
  );
  await page.goto('/s/someStoredLink00000000');
  await expect(page.getByRole('dialog')).toContainText(OUTAGE.detail);
  await button(page, 'Go to my work').click();
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await button(page, 'Send live').click();
  await expect(page.getByRole('tabpanel')).toContainText(OUTAGE.detail);
  await button(page, 'Connect').click();
  await button(page, 'Create endpoint').click();
  await expect(page.getByRole('dialog')).toContainText(OUTAGE.detail);
  await page.keyboard.press('Escape');

  await openExample(page, 'Field notes');
  await page.getByRole('checkbox', { name: 'deleteNote' }).uncheck();
  await expect(toolCount(page)).toHaveText('5 of 6 operations');
  await chooseTool(page, 'listNotebooks');
  await button(page, 'Send sample').click();
  await expect(figure(page, 'MCP result')).toContainText('HTTP 200');
  await button(page, 'Export').click();
  expect((await downloadBy(button(page, 'Download field-notes-mcp.zip'))).bytes.subarray(0, 2).toString()).toBe('PK');
  await page.keyboard.press('Escape');
  await button(page, 'Share').click();
  const link = await copyBy(page, 'Copy link');
  await page.goto('about:blank');
  await visit(page, link);
  await expectTitle(page, 'Field notes');
  await expect(toolCount(page)).toHaveText('5 of 6 operations');
});

testWithOwnSite(
  'with the server stopped, each part says why it is missing, and comes back by itself',
  async ({ page, ownSite }) => {
    await visitWith(page, PETS);
    await expect(figure(page, 'MCP result')).toBeVisible();
    await ownSite.kill();
    const missing = "could not be fetched from this page's server";
    for (const name of ['Share', 'Export', 'Connect', 'Open']) {
      await button(page, name).click();
      const toast = page.getByRole('listitem').filter({ hasText: missing });
      await toast.getByRole('button', { name: 'Close toast' }).click();
      await expect(toast).toBeHidden();
    }
    await page.getByRole('checkbox', { name: 'deleteUser' }).uncheck();
    await expect(toolCount(page)).toHaveText('2 of 3 operations');
    await showTab(page, 'Try');
    await expect(page.getByRole('tabpanel')).toContainText(missing);
    await paste(page, { swagger: '2.0', info: { title: 'Old', version: '1' }, paths: { '/a': { get: {} } } });
    await expect(page.getByRole('region', { name: 'Document' })).toContainText(missing);
    await expect(page.getByText('Failed to')).toBeHidden();

    await ownSite.restart();
    await expectTitle(page, 'Old');
    await showTab(page, 'Try');
    await button(page, 'Send sample').click();
    await expect(figure(page, 'MCP result')).toContainText('HTTP 2');
    await button(page, 'Export').click();
    await expect(button(page, 'Download old-mcp.zip')).toBeEnabled();
  },
);

testWithOwnSite(
  'once the page has been in use, samples, Share, Export and Connect work without a server',
  async ({ page, context, ownSite }) => {
    await page.clock.install();
    await visitWith(page, PETS);
    await expect(figure(page, 'MCP result')).toBeVisible();
    const fetched = [];
    context.on('request', (request) => fetched.push(request));
    const last = context.waitForEvent('requestfinished', (request) => request.url().endsWith('LICENSES.txt'));
    await chooseTool(page, 'createPet');
    await page.clock.fastForward(10_000);
    await last;
    const sizes = await Promise.all(fetched.map((request) => request.sizes()));
    expect(sizes.reduce((sum, size) => sum + size.responseBodySize, 0)).toBeLessThan(1_500_000);
    await ownSite.kill();

    await showTab(page, 'Try');
    await button(page, 'Send sample').click();
    await expect(figure(page, 'HTTP request')).toContainText('/v1/pets');
    await page.getByRole('radio', { name: 'Live' }).check();
    await button(page, 'Send tools/list').click();
    await expect(page.getByRole('tabpanel')).toContainText("This page's server cannot be reached.");
    await button(page, 'Share').click();
    expect(await copyBy(page, 'Copy link')).toContain('/#v1');
    await page.keyboard.press('Escape');
    await button(page, 'Connect').click();
    await page.getByRole('radio', { name: 'Bundle' }).check();
    await expect(dialog(page, 'Connect')).toContainText('mcpServers');
    await page.keyboard.press('Escape');
    await button(page, 'Export').click();
    expect((await downloadBy(button(page, 'Download pet-shop-mcp.zip'))).bytes.length).toBeGreaterThan(100_000);
  },
);

test('a browser that saves data fetches no code before it is needed', async ({ page, context }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, 'connection', { value: { saveData: true } }));
  await page.clock.install();
  await visitWith(page, PETS);
  const fetched: string[] = [];
  context.on('request', (request) => fetched.push(request.url()));
  await chooseTool(page, 'createPet');
  await page.clock.fastForward(10_000);
  // This loads the code that a prefetch would have loaded before the runtime.
  await button(page, 'Share').click();
  await copyBy(page, 'Copy link');
  await page.keyboard.press('Escape');
  await button(page, 'Connect').click();
  await expect(dialog(page, 'Connect')).toContainText('ENDPOINT_ID');
  expect(fetched.filter((url) => url.includes('/runtime/'))).toEqual([]);
});

test('a short link is uploaded once, hides the previous API while it loads, and can be tried or made again', async ({
  page,
}) => {
  const uploads = watchUploads(page);
  const noise = Array.from({ length: 600 }, (_, index) => Math.sin(index).toString(36)).join('');
  await visitWith(page, { ...PETS, info: { title: 'Linked', description: noise } });
  await button(page, 'Share').click();
  await button(page, 'Create short link').click();
  const link = await page.getByRole('textbox', { name: 'Short link' }).inputValue();
  await page.keyboard.press('Escape');
  await showTab(page, 'Checks');
  await button(page, 'Share').click();
  await expect(page.getByRole('textbox', { name: 'Short link' })).toHaveValue(link);
  expect(uploads).toEqual(['POST /api/shares']);
  await visitWith(page, { ...PETS, info: { title: 'Mine' }, paths: { '/mine': { get: {} } } });
  await expectStored(page, 'Mine');

  // The server counts as down throughout, so that only the button tries again.
  await page.route('**/api/health', (route) => route.abort());
  const held = new Promise<any>((hold) => page.route('**/api/shares/*', hold, { times: 1 }));
  await page.goto(link);
  await expect(dialog(page, 'Opening the link')).toBeVisible();
  await expectTitle(page, 'Mine');
  // Everything behind the dialog is hidden if removing it changes no pixel.
  const covered = await page.screenshot({ animations: 'disabled' });
  expect(await page.screenshot({ animations: 'disabled', style: 'main, h1, h1 + p { opacity: 0 }' })).toEqual(covered);
  await (await held).abort();
  await expect(page.getByRole('dialog')).toContainText("This page's server cannot be reached.");
  await button(page, 'Try again').click();
  await expectTitle(page, 'Linked');

  const [{ token }] = await page.evaluate(() => JSON.parse(localStorage['toolwright-links']).state.links);
  await send('DELETE', link.replace('/s/', '/api/shares/'), undefined, bearer(token));
  await button(page, 'Share').click();
  await expect(dialog(page, 'Share')).toContainText('The server no longer has your last short link');
  await button(page, 'Create short link').click();
  await expect(page.getByRole('textbox', { name: 'Short link' })).not.toHaveValue(link);
});
