import { once } from 'node:events';
import { PETS } from '../../lib/export/export.fixture.ts';
import { sendJson, startLoopback } from '../support/loopback.ts';
import { button, chooseTool, expect, figure, showTab, testWithOwnSite as test, toolCount } from '../support/page.ts';
import { visitWith } from '../support/take-home.ts';

test.use({ expectedErrors: /net::ERR_|Crashed/ });

const panel = (page) => page.getByRole('tabpanel');

async function tryLive(page, tool) {
  await chooseTool(page, tool);
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
}

/** Opens createPet for an API that answers reads at once, and leaves each write in `waiting`. */
async function withSlowWrites(page) {
  const waiting = [];
  const api = await startLoopback(({ method }, response) =>
    method === 'GET' ? sendJson(response, ['the list']) : waiting.push(response),
  );
  await visitWith(page, PETS, { baseUrl: api.origin });
  await tryLive(page, 'createPet');
  async function write() {
    const count = waiting.length;
    await button(page, 'Send live').click();
    await button(page, 'Send the write').click();
    await expect.poll(() => waiting.length).toBe(count + 1);
    return waiting[count];
  }
  return { api, write };
}

test('a running write outlives tabs, other calls and edits, and its answer stays with its tool', async ({ page }) => {
  const { api, write } = await withSlowWrites(page);
  const response = await write();
  await showTab(page, 'Checks');
  await showTab(page, 'Try');
  await button(page, 'Sending…').click({ force: true });
  await expect(button(page, 'Cancel')).toBeVisible();

  await page.getByRole('checkbox', { name: 'deleteUser' }).uncheck();
  await chooseTool(page, 'listPets');
  await expect(panel(page)).toContainText('createPet is still running.');
  await button(page, 'Send live').click();
  await expect(figure(page, 'MCP result')).toContainText('the list');
  sendJson(response, { made: 'the pet' });
  await expect(page.getByText('The call to createPet has ended.')).toBeVisible();
  await expect(figure(page, 'MCP result')).toContainText('the list');
  await chooseTool(page, 'createPet');
  await expect(figure(page, 'MCP result')).toContainText('the pet');
  expect(api.seen.map(({ method }) => method)).toEqual(['POST', 'GET']);
  api.close();
});

test('under `confirm` a sample is not asked about, and a live write only once', async ({ page }) => {
  const api = await startLoopback((_, response) => sendJson(response, { made: 'the pet' }));
  await visitWith(page, PETS, { baseUrl: api.origin });
  await chooseTool(page, 'createPet');
  await showTab(page, 'Settings');
  await page.getByLabel('confirm', { exact: true }).selectOption('writes');
  await showTab(page, 'Tool');
  await expect(panel(page)).toContainText('asks first');
  await showTab(page, 'Try');
  await button(page, 'Send sample').click();
  await expect(figure(page, 'HTTP request')).toContainText('POST');

  await tryLive(page, 'createPet');
  await button(page, 'Send live').click();
  await button(page, 'Send the write').click();
  await expect(figure(page, 'MCP result')).toContainText('the pet');
  await expect(panel(page)).toContainText('elicitation/create');
  expect(api.seen).toHaveLength(1);
  api.close();
});

test('a write that is cancelled, reloaded or cut off may have happened, unless it never left', async ({
  page,
  ownSite,
}) => {
  const { api, write } = await withSlowWrites(page);
  const inDoubt = 'The write of createPet may have happened';
  const held = new Promise<any>((hold) => page.route('**/api/endpoints', hold, { times: 1 }));
  await button(page, 'Send live').click();
  await button(page, 'Send the write').click();
  const upload = await held;
  await button(page, 'Cancel').click();
  await expect(panel(page)).toContainText('Cancelled. Nothing was sent.');
  await upload.continue();

  const closed = once(await write(), 'close');
  await button(page, 'Cancel').click();
  await expect(panel(page)).toContainText(`${inDoubt}Cancelled. Check`);
  await closed;

  await write();
  await page.reload();
  await expect(toolCount(page)).toContainText('operations');
  await tryLive(page, 'createPet');
  await expect(panel(page)).toContainText(`${inDoubt}The page was reloaded`);
  await button(page, 'Dismiss').click();

  await write();
  // The worker's uncaught error restarts the engine, as cancelling a long read does.
  await page.workers()[0].evaluate(() => void setTimeout(() => reportError(new Error('Crashed'))));
  await expect(panel(page)).toContainText(`${inDoubt}The call was interrupted`);

  await write();
  await ownSite.kill();
  await expect(panel(page)).toContainText(`${inDoubt}The connection to this page's server was lost.`);
  expect(api.seen).toHaveLength(4);
  api.close();
});

test("advice names the page's controls, while the result stays the model's", async ({ page }) => {
  const api = await startLoopback(({ headers }, response) => sendJson(response, {}, headers['x-api-key'] ? 200 : 401));
  await visitWith(page, PETS, { baseUrl: api.origin });
  await tryLive(page, 'listPets');
  await button(page, 'Send live').click();
  await expect(figure(page, 'MCP result')).toContainText('Set the request header Toolwright-Credential-apiKey');
  await expect(panel(page)).toContainText('Type the credential into its field above.');

  await page.getByLabel('apiKey').fill('my\u200bkey');
  await button(page, 'Send live').click();
  await expect(panel(page).getByRole('alert')).toContainText('an invisible character (U+200B)');
  await page.getByLabel('apiKey').fill('');
  await page.getByLabel('apiKey').pressSequentially('my-key ');
  await button(page, 'Send live').click();
  await expect(figure(page, 'MCP result')).toContainText('HTTP 200');
  expect(api.seen.map(({ headers }) => headers['x-api-key'])).toEqual([undefined, 'my-key']);

  await page.getByLabel('Base URL').fill('http://127.0.0.1:1');
  await page.getByLabel('Base URL').blur();
  await expect(panel(page)).toContainText(
    `cleared: you typed it for ${api.origin}, and calls now go to http://127.0.0.1:1`,
  );
  await expect(page.getByLabel('apiKey')).toHaveValue('');
  api.close();
});
