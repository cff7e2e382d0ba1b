import { PETS } from '../../lib/export/export.fixture.ts';
import { folderWith } from '../support/cli.ts';
import { connect, namesAt } from '../support/clients.ts';
import { startLoopback } from '../support/loopback.ts';
import {
  button,
  editor,
  expect,
  figure,
  openExample,
  openFiles,
  paste,
  showTab,
  testWithOwnSite as test,
  toolList,
  visit,
} from '../support/page.ts';
import { bearer, rpc, send } from '../support/playground.ts';
import {
  choose,
  createEndpoint,
  dialog,
  downloadBy,
  expectTitle,
  expectUsableDialog,
  visitWith,
  watchUploads,
} from '../support/take-home.ts';

test.use({ expectedErrors: /404|410|429|net::ERR_/ });

const header = (page) => page.locator('header').first();
const storedIds = (page) =>
  page.evaluate(() => JSON.parse(localStorage['toolwright-endpoints']).state.endpoints.map(({ id }) => id));
const untick = (page, name) => toolList(page).getByRole('checkbox', { name }).uncheck();

/** With Connect open. Gives the server's answer. */
async function setBaseUrl(page, url) {
  await page.getByLabel('Base URL').fill(url);
  await page.getByLabel('Base URL').press('Enter');
}

test("trying leaves clients' endpoints alone and none of its own behind, and Update reaches them all", async ({
  page,
}) => {
  const [first, second] = [await startLoopback(), await startLoopback()];
  await visitWith(page, PETS, { baseUrl: first.origin });
  await button(page, 'Connect').click();
  const live = await createEndpoint(page);
  await dialog(page, 'Connect').getByRole('radio', { name: 'Sample' }).check();
  const sample = await createEndpoint(page);
  await page.keyboard.press('Escape');

  const tried = new Set<string>();
  page.context().on('request', (request) => request.url().includes('/mcp/') && tried.add(request.url()));
  const statuses = () => Promise.all([...tried].map(async (url) => (await rpc(url, 'tools/list')).status));
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  for (const [api, path] of [
    [second, '/a'],
    [first, '/b'],
    [first, '/c'],
  ] as const) {
    await setBaseUrl(page, api.origin + path);
    await button(page, 'Send live').click();
    await expect(figure(page, 'HTTP request')).toContainText(`${api.origin}${path}/pets`);
  }
  const client = await connect({ url: live.url });
  await client.callTool({ name: 'listPets', arguments: {} });
  await client.close();
  expect([first, second].map(({ seen }) => seen.map(({ url }) => url))).toEqual([
    ['/b/pets', '/c/pets', '/pets'],
    ['/a/pets'],
  ]);
  await expect.poll(statuses).toEqual([404, 200]);

  await untick(page, 'deleteUser');
  await button(page, 'Update 2 endpoints').click();
  await expect(page.getByText('2 endpoints now serve your changes, at the same URLs.')).toBeVisible();
  for (const { url } of [live, sample]) expect(await namesAt(url)).toEqual(['listPets', 'createPet']);

  await visit(page);
  await expect.poll(statuses).toEqual([404, 404]);
  expect(await storedIds(page)).toEqual([sample.id, live.id]);
  await button(page, 'Connect').click();
  await choose(page, 'Your endpoints');
  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveText([/Sample\s*Current/, /Live\s*Current/]);
  first.close();
  second.close();
});

test('a URL changes only on a button that says so, and a slow upload makes one endpoint', async ({ page }) => {
  const uploads = watchUploads(page);
  await visitWith(page, PETS, { baseUrl: 'http://127.0.0.1:1' });
  const held = new Promise<any>((hold) => page.route('**/api/endpoints', hold, { times: 1 }));
  await button(page, 'Connect').click();
  await button(page, 'Create endpoint').click();
  const upload = await held;
  await page.keyboard.press('Escape');
  await button(page, 'Connect').click();
  await button(page, 'Creating…').click();
  await upload.continue();
  const url = await page.getByLabel('Endpoint URL').inputValue();
  expect(uploads).toEqual(['POST /api/endpoints']);
  await page.keyboard.press('Escape');

  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await setBaseUrl(page, 'http://127.0.0.1:2');
  await untick(page, 'deleteUser');
  await button(page, 'Endpoint calls another host').click();
  await expect(dialog(page, 'Connect')).toContainText('A new endpoint has a new URL');
  await expect(button(page, 'Update endpoint')).toBeHidden();
  const successor = await createEndpoint(page, 'Create a new endpoint');
  await expect(dialog(page, 'Connect')).toContainText('This URL is new');
  await expect(page.getByRole('region', { name: 'Other endpoints of this API' })).toContainText(url);
  await expectUsableDialog(page);
  await page.keyboard.press('Escape');

  await untick(page, 'createPet');
  await button(page, 'Update endpoint').click();
  await expect(page.getByText(/One endpoint now serves .* still serves an earlier version/)).toBeVisible();
  expect([await namesAt(successor.url), await namesAt(url)]).toEqual([
    ['listPets'],
    ['listPets', 'createPet', 'deleteUser'],
  ]);
});

test('an endpoint shows as unknown, expired or deleted when it is, in every tab', async ({
  page,
  ownSite,
  context,
}) => {
  await visitWith(page, PETS);
  await button(page, 'Connect').click();
  await dialog(page, 'Connect').getByRole('radio', { name: 'Sample' }).check();
  const { id, token } = await createEndpoint(page);
  await page.keyboard.press('Escape');

  await ownSite.kill();
  await button(page, 'Connect').click();
  await expect(dialog(page, 'Connect')).toContainText('State unknown');
  await ownSite.restart();
  await expect(dialog(page, 'Connect')).toContainText('Current');
  await page.keyboard.press('Escape');

  await send('DELETE', `${ownSite.origin}/api/endpoints/${id}`, undefined, bearer(token));
  await untick(page, 'deleteUser');
  await button(page, 'Update endpoint').click();
  await expect(page.getByText('A Sample endpoint no longer exists.')).toBeVisible();
  const other = await context.newPage();
  await visit(other);
  await expect(header(other)).toContainText('Endpoint deleted');
  await button(page, 'Endpoint deleted').click();
  await expect(button(page, 'Copy URL')).toBeDisabled();
  expect(await namesAt((await createEndpoint(page, 'Create a new endpoint')).url)).toEqual(['listPets', 'createPet']);
  await expect(dialog(page, 'Connect')).toContainText('This URL is new');
  await expect(header(other)).not.toContainText('Endpoint deleted');

  await ownSite.kill();
  await ownSite.restart({ TOOLWRIGHT_MAX_IDLE_DAYS: '0.00000001' });
  await visit(page);
  await button(page, 'Endpoint expired').click();
  await expect(button(page, 'Create a new endpoint')).toBeEnabled();
});

test('an endpoint stays with its API through its own bundle, and Try notices a server that has lost it', async ({
  page,
  ownSite,
}) => {
  const source = { document: 'pets.json', exclude: ['deleteUser'], baseUrl: 'http://127.0.0.1:1' };
  await visit(page);
  await openFiles(page, {
    'pets.json': JSON.stringify(PETS),
    'toolwright.yaml': JSON.stringify({ version: 1, sources: [source] }),
  });
  await expectTitle(page, 'Pet Shop');
  await button(page, 'Connect').click();
  const { url } = await createEndpoint(page);
  await page.getByRole('radio', { name: 'Bundle' }).check();
  const { name, bytes } = await downloadBy(button(page, 'Download bundle'));
  await page.keyboard.press('Escape');
  await openFiles(page, { [name]: bytes });
  await expect(page.getByText('Opened as a new version')).toBeVisible();
  await untick(page, 'createPet');
  await button(page, 'Update endpoint').click();
  await expect.poll(() => namesAt(url)).toEqual(['listPets']);

  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await button(page, 'Send tools/list').click();
  await expect(page.getByText('Answer to tools/list')).toBeVisible();
  const empty = folderWith();
  await ownSite.kill();
  await ownSite.restart({ TOOLWRIGHT_DATA_DIR: empty.path });
  await button(page, 'Send tools/list').click();
  await expect(button(page, 'Endpoint deleted')).toBeVisible();
  await expect(page.getByText('Answer to tools/list')).toBeVisible();
  await ownSite.kill();
  empty.remove();
});

test('the state follows what is served, and Live outlasts a new version', async ({ page }) => {
  const api = await startLoopback();
  const first = { ...PETS, servers: [{ url: api.origin }] };
  const second = structuredClone(first);
  second.paths['/pets'].get.summary = 'Find pets';
  await visit(page);
  await paste(page, first);
  await expectTitle(page, 'Pet Shop');
  await button(page, 'Connect').click();
  const { url } = await createEndpoint(page);
  await page.keyboard.press('Escape');
  const summary = async () => (await rpc(url, 'tools/list')).body.result.tools[0].description;

  await editor(page).getByText('1.2.3').click();
  await page.keyboard.press('End');
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.type('4');
  await expect(button(page, 'Update endpoint')).toBeVisible();
  await page.keyboard.press('Backspace');
  await expect(button(page, 'Update endpoint')).toBeHidden();

  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await paste(page, second);
  await expect(page.getByRole('tab', { name: 'Changes' })).toBeVisible();
  await showTab(page, 'Try');
  await expect(page.getByRole('radio', { name: 'Live' })).toBeChecked();
  await button(page, 'Update endpoint').click();
  await expect.poll(summary).toContain('Find pets');
  await paste(page, first);
  await button(page, 'Update endpoint').click();
  await expect.poll(summary).toContain('List pets');
  api.close();
});

test("Try's endpoints go with their API or page, even when the server takes no more", async ({ page, ownSite }) => {
  await ownSite.kill();
  await ownSite.restart({ TOOLWRIGHT_MAX_CREATIONS_PER_HOUR: '3' });
  const body = { document: PETS, upstream: 'sample' };
  const crashed = { ...(await send('POST', `${ownSite.origin}/api/endpoints`, body)).body, triedAt: 0 };
  const status = async ({ url }) => (await rpc(url, 'tools/list')).status;
  async function tryLive() {
    const answered = page.waitForResponse('**/api/endpoints');
    await showTab(page, 'Try');
    await page.getByRole('radio', { name: 'Live' }).check();
    await button(page, 'Send tools/list').click();
    return (await answered).json();
  }
  await visitWith(page, PETS);
  const cached = await tryLive();
  await expect(page.getByText('Answer to tools/list')).toBeVisible();

  // Into the back-forward cache and out again.
  await page.evaluate(() => dispatchEvent(new PageTransitionEvent('pagehide', { persisted: true })));
  await expect.poll(() => status(cached)).toBe(404);
  const restored = await tryLive();
  await expect(page.getByText('Answer to tools/list')).toBeVisible();
  // What a tab that crashed has stored meanwhile.
  await page.evaluate((endpoint) => {
    const stored = JSON.parse(localStorage['toolwright-endpoints']);
    stored.state.endpoints.push(endpoint);
    localStorage['toolwright-endpoints'] = JSON.stringify(stored);
    dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }));
  }, crashed);

  await button(page, 'Open').click();
  await page.getByRole('button', { name: 'Delete Pet Shop' }).click();
  await button(page, 'Delete').click();
  await expect.poll(() => status(restored)).toBe(404);
  await page.keyboard.press('Escape');
  await tryLive();
  await expect(page.getByRole('tabpanel')).toContainText("links and imports an hour (this server's limit)");
  expect(await status(crashed)).toBe(404);
});

test('trying holds no new operation back, and another API starts on Sample', async ({ page }) => {
  await visit(page);
  await paste(page, PETS);
  await expectTitle(page, 'Pet Shop');
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await button(page, 'Send tools/list').click();
  await expect(page.getByText('Answer to tools/list')).toBeVisible();
  await paste(page, { ...PETS, paths: { ...PETS.paths, '/vets': { post: { operationId: 'addVet' } } } });
  await expect(page.getByRole('tab', { name: 'Changes' })).toBeVisible();
  await expect(toolList(page).getByRole('checkbox', { name: 'addVet' })).toBeChecked();
  await openExample(page, 'Field notes');
  await expectTitle(page, 'Field notes');
  await showTab(page, 'Try');
  await expect(page.getByRole('radio', { name: 'Sample' })).toBeChecked();
});

test('an endpoint passes to another API only when asked', async ({ page }) => {
  await visitWith(page, PETS);
  await button(page, 'Connect').click();
  const { url } = await createEndpoint(page);
  await page.keyboard.press('Escape');

  const inn = { openapi: '3.1.0', info: { title: 'Inn' }, paths: { '/inn': { get: { operationId: 'stay' } } } };
  await openFiles(page, { 'inn.json': JSON.stringify(inn) });
  await expectTitle(page, 'Inn');
  await expect(button(page, 'Update endpoint')).toBeHidden();
  await button(page, 'Connect').click();
  await choose(page, 'Your endpoints');
  await button(page, 'Use for the open API').click();
  await page.keyboard.press('Escape');
  await button(page, 'Update endpoint').click();
  await expect.poll(() => namesAt(url)).toEqual(['stay']);
});
