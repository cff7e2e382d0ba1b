import type { Page } from '@playwright/test';
import { notesDocument } from '../behaviour/notes-api.ts';
import { type Loopback, startLoopback } from '../support/loopback.ts';
import {
  button,
  chooseTool,
  editor,
  expect,
  expectStored,
  figure,
  openExample,
  paste,
  settingsYaml,
  showTab,
  test,
  testWithOwnSite,
  toolList,
  visit,
} from '../support/page.ts';

const refusal = (page: Page) => page.getByRole('region', { name: 'Refused edit' });
const keysSeen = (api: Loopback) => api.seen.map(({ headers }) => headers['x-api-key']);

/** Keeps the worker busy for a moment, as a large document does. */
const stallWorker = (page: Page) =>
  page.workers()[0].evaluate(() => {
    setTimeout(() => {
      for (const end = Date.now() + 700; Date.now() < end; );
    });
  });

testWithOwnSite('a live call and its key go only to the server that the page shows', async ({ page }) => {
  const [first, second] = await Promise.all([startLoopback(), startLoopback()]);
  await visit(page);
  await paste(page, notesDocument(first.origin));
  await chooseTool(page, 'getAccount');
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  const [baseUrl, key, send] = [page.getByLabel('Base URL'), page.getByLabel('apiKey'), button(page, 'Send live')];
  await key.fill('first-key');
  await send.click();
  await expect(figure(page, 'HTTP request')).toContainText(first.host);

  // The field keeps the focus, as it does under a tap on a phone.
  await baseUrl.fill(second.origin);
  await send.dispatchEvent('click');
  await expect(figure(page, 'HTTP request')).toContainText(second.host);
  expect([keysSeen(first), keysSeen(second)]).toEqual([['first-key'], [undefined]]);

  // The key is typed, and Send pressed, while the worker has yet to look at the new address.
  await baseUrl.fill(first.origin);
  await stallWorker(page);
  await key.fill('newer-key');
  await send.click();
  await expect(figure(page, 'HTTP request')).toContainText(first.host);
  expect([keysSeen(first), keysSeen(second)]).toEqual([['first-key', 'newer-key'], [undefined]]);

  // The other way round, the key is for the server that was shown before.
  await stallWorker(page);
  await key.fill('newest-key');
  await baseUrl.fill(second.origin);
  await send.click();
  await expect(page.getByText(`The credential was cleared: you typed it for ${first.origin}`)).toBeVisible();
  await expect(key).toHaveValue('');
  await expect(figure(page, 'HTTP request')).toContainText(second.host);
  expect(keysSeen(second)).toEqual([undefined, undefined]);

  await baseUrl.fill('localhost:8000');
  await button(page, 'Replay').last().dispatchEvent('click');
  await expect(refusal(page)).toContainText('baseUrl');
  await expect(baseUrl).toHaveAttribute('aria-invalid', 'true');
  await expect(send).toBeDisabled();
  await expect(button(page, 'Replay').last()).toBeDisabled();
  await button(page, 'Take it back').click();
  await expect(baseUrl).toHaveValue(second.origin);
  await expect(send).toBeEnabled();
  expect([first.seen.length, second.seen.length]).toEqual([2, 2]);
  for (const api of [first, second]) api.close();
});

test('a refused edit keeps its text and error, and nothing leaves the page past it', async ({ page }) => {
  const uploads: string[] = [];
  page.on('request', (request) => request.method() !== 'GET' && uploads.push(request.url()));
  await visit(page);
  const yaml = await settingsYaml(page);
  await yaml.fill('readonly: true');
  await showTab(page, 'Try');
  await expect(refusal(page)).toContainText('Your edit of the settings YAML was not applied.');
  for (const name of ['Send sample', 'Send tools/list', 'Share', 'Export', 'Connect'])
    await expect(button(page, name)).toBeDisabled();

  await showTab(page, 'tools/list');
  for (const name of ['Copy', 'Download']) await expect(button(page, name).first()).toBeDisabled();

  // A tick in the meantime must outlive the older text.
  await toolList(page).getByRole('checkbox', { name: 'getPostcard' }).uncheck();
  await expectStored(page, 'exclude');
  await page.reload();
  await button(page, 'Go to it').click();
  await expect(yaml).toBeFocused();
  await expect(yaml).toHaveValue('readonly: true');
  await expect(yaml).toHaveAccessibleDescription(/no such setting. Did you mean readOnly/);

  await yaml.fill('detail: fulll');
  await button(page, 'Export').dispatchEvent('click');
  await expect(yaml).toHaveAccessibleDescription(/detail/);
  await expect(page.getByRole('dialog')).toHaveCount(0);
  expect(uploads).toEqual([]);

  await yaml.fill('readOnly: true');
  await button(page, 'Export').dispatchEvent('click');
  await expect(page.getByRole('dialog')).toContainText('Take 3 tools home');
  await page.keyboard.press('Escape');
  await expect(yaml).toHaveValue('exclude:\n  - GET /lighthouses/{id}/postcard\nreadOnly: true');
  await expect(refusal(page)).toHaveCount(0);
});

test('typed text survives a reload, and stays with the API that it was typed for', async ({ page }) => {
  await visit(page);
  await paste(page, notesDocument('https://notes.example.com'));
  await chooseTool(page, 'getAccount');
  await expectStored(page, 'getAccount');
  await page.getByLabel('Tool description').fill('Half a sentence');
  await page.reload();
  await chooseTool(page, 'getAccount');
  await expect(figure(page, 'This tool in tools/list')).toContainText('Half a sentence');

  await showTab(page, 'Settings');
  await page.getByLabel('baseUrl').fill('localhost:8000');
  await openExample(page, 'Field notes');
  await expect(toolList(page)).toContainText('createNotebook');
  await expect(refusal(page)).toHaveCount(0);
  await expect(page.getByLabel('baseUrl')).toHaveValue('');
  await button(page, 'Go back').click();
  await expect(refusal(page)).toContainText('baseUrl');
  await expect(page.getByLabel('baseUrl')).toHaveValue('localhost:8000');
});

test("a call waits for the editor's last keystroke in a large document", async ({ page }) => {
  await visit(page);
  await paste(
    page,
    JSON.stringify(
      { ...notesDocument('https://notes.example.com'), 'x-padding': Array(20_000).fill('padding') },
      null,
      2,
    ),
  );
  await chooseTool(page, 'listNotes');
  await showTab(page, 'Try');
  await expect(button(page, 'Send sample')).toBeEnabled();
  await editor(page).press('ControlOrMeta+End');
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.keyboard.type(']');
  await button(page, 'Send sample').dispatchEvent('click');
  await expect(button(page, 'Send sample')).toBeDisabled();
  await expect(figure(page, 'MCP result')).toHaveCount(0);
});
