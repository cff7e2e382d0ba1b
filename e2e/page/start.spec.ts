import { strToU8, zipSync } from 'fflate';
import { notesDocument } from '../behaviour/notes-api.ts';
import { folderWith } from '../support/cli.ts';
import { startLoopback } from '../support/loopback.ts';
import {
  button,
  editor,
  expect,
  figure,
  openExample,
  openFiles,
  openFolder,
  paste,
  showTab,
  test,
  toolCount,
  toolList,
  visit,
} from '../support/page.ts';

const NOTES = notesDocument('https://notes.example.com');
const SPLIT = {
  'openapi.yaml': "openapi: 3.1.0\ninfo: { title: Split, version: '1' }\npaths:\n  /birds: { $ref: birds.yaml }\n",
  'birds.yaml': 'get: { operationId: listBirds, summary: List birds }\n',
};

test('a broken document shows its line, column and cause, and the last good preview stays', async ({ page }) => {
  await visit(page);
  await paste(page, 'openapi: 3.1.0\ninfo:\n  title: Broken\n version: 1\n');
  await expect(page.getByRole('region', { name: 'Document' }).getByRole('alert')).toContainText(
    /Line 4, column \d+: \w+/,
  );
  await expect(page.getByText('Nothing to inspect yet')).toBeVisible();
  await button(page, 'Go to line 4').click();
  await expect(editor(page)).toBeFocused();
  await page.keyboard.type(' ');
  await expect(toolCount(page)).toHaveText('0 of 0 operations');
  await page.keyboard.press('Backspace');
  await expect(page.getByText('last good preview')).toBeVisible();
  await expect(toolCount(page)).toHaveText('0 of 0 operations');
});

test('a zip, a file and a folder each open, and earlier drafts can be had back', async ({ page }) => {
  await visit(page);
  const zip = zipSync(Object.fromEntries(Object.entries(SPLIT).map(([name, text]) => [`api/${name}`, strToU8(text)])));
  await openFiles(page, { 'api.zip': zip });
  await expect(toolList(page)).toContainText('listBirds');

  await openFiles(page, { 'notes.json': JSON.stringify(NOTES) });
  await expect(toolCount(page)).toHaveText('7 of 8 operations');
  await button(page, 'Go back').click();
  await expect(toolList(page)).toContainText('listBirds');

  const folder = folderWith({ ...SPLIT, 'birds.yaml': 'get: { operationId: countBirds }' });
  await openFolder(page, folder.path);
  await expect(toolList(page)).toContainText('countBirds');
  folder.remove();

  await button(page, 'Open').click();
  await page
    .getByRole('region', { name: 'Your APIs' })
    .getByRole('button', { name: /^Notes/ })
    .click();
  await expect(toolList(page)).toContainText('listNotes');
});

test('a dropped folder opens, without its node_modules', { tag: '@chromium' }, async ({ page }) => {
  await visit(page);
  const dropped = folderWith({ 'spec/notes.json': NOTES, 'node_modules/other/openapi.yaml': SPLIT['openapi.yaml'] });
  const devtools = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    const data = { items: [], files: [dropped.path], dragOperationsMask: 1 };
    await devtools.send('Input.dispatchDragEvent', { type, x: 200, y: 300, data });
  }
  await expect(toolCount(page)).toHaveText('7 of 8 operations');
  dropped.remove();
});

test('long work shows progress and can be cancelled', async ({ page }) => {
  const silent = await startLoopback(() => 'It never answers.');
  await visit(page);
  await button(page, 'Open').click();
  await page.getByLabel('Document URL').fill(silent.origin);
  await button(page, 'Fetch').click();
  await expect(page.getByText(`Fetching from ${silent.host}`)).toBeAttached();
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click();
  await expect(button(page, 'Fetch')).toBeEnabled();
  await page.keyboard.press('Escape');
  await page.getByRole('checkbox', { name: 'getPostcard' }).uncheck();
  await expect(toolCount(page)).toHaveText('4 of 5 operations');
  silent.close();
});

test('a crashed worker recovers, whether it throws or just dies', { tag: '@chromium' }, async ({ page }) => {
  await visit(page);
  const crashes = {
    getPostcard: () => void setTimeout(() => reportError(new Error('A crash'))),
    readLogbook: () => void setTimeout(() => close()),
  };
  let left = 5;
  for (const [tool, crash] of Object.entries(crashes)) {
    const restarted = page.waitForEvent('worker');
    await page.workers().at(-1)?.evaluate(crash);
    await restarted;
    await expect(page.getByText('The engine stopped and was restarted')).toBeVisible();
    await page.getByRole('checkbox', { name: tool }).uncheck();
    await expect(toolCount(page)).toHaveText(`${--left} of 5 operations`);
  }
});

test('previewing asks this site for its own files and nothing else', async ({ page, context, site }) => {
  const requests: string[] = [];
  context.on('request', (request) => requests.push(`${request.method()} ${request.url()} ${request.postData() ?? ''}`));
  await visit(page);
  await openExample(page, 'Bike share');
  const description = '<img src="/pixel.png" onerror="alert(1)"> ![](/pixel.png)';
  await paste(page, {
    ...NOTES,
    paths: { '/a': { get: { operationId: 'secretPlan', summary: description, tags: [description] } } },
  });
  await expect(figure(page, 'MCP result')).toBeVisible();
  await expect(toolList(page)).toContainText(description);
  for (const [tab, text] of [
    ['tools/list', 'secretPlan'],
    ['Context', 'o200k'],
    ['Clients', 'Codex'],
    ['Try', 'Send sample'],
  ]) {
    await showTab(page, tab);
    await expect(page.getByRole('tabpanel')).toContainText(text);
  }
  await button(page, 'Send sample').click();
  await expect(figure(page, 'HTTP request')).toContainText('/v1/a');
  expect(requests.length).toBeGreaterThan(5);
  const ownFile = new RegExp(`^GET ${site.origin}/(_next/static/\\S+|icon\\.svg\\S*)? $`);
  expect(requests.filter((request) => !ownFile.test(request))).toEqual([]);
});

test('a large minified document can be formatted, and survives a reload', async ({ page }) => {
  // Stored in parts, whose ends must not split a character.
  const text = JSON.stringify({ ...NOTES, 'x-filler': Array.from({ length: 20_000 }, () => '🐦'.repeat(50)) });
  await visit(page);
  await paste(page, text);
  await button(page, 'Format').click();
  await expect(editor(page).locator('.cm-line').nth(1)).toHaveText('  "openapi": "3.0.3",');
  await page.getByRole('checkbox', { name: 'getCover' }).uncheck();
  const other = await page.context().newPage();
  await expect(async () => {
    await visit(other);
    await expect(toolCount(other)).toHaveText('6 of 8 operations', { timeout: 1000 });
  }).toPass();
  await editor(other).press('ControlOrMeta+a');
  await editor(other).press('ControlOrMeta+c');
  const copied = await other.evaluate(() => navigator.clipboard.readText());
  expect(copied === JSON.stringify(JSON.parse(text), null, 2)).toBe(true);
});
