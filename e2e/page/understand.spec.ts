import {
  button,
  editor,
  expect,
  figure,
  openExample,
  paste,
  settingsYaml,
  showTab,
  test,
  toolCount,
  visit,
} from '../support/page.ts';

const LONG_NAME = 'fetchTheQuarterlyReconciliationStatementForAccount';
const FLAWED = `openapi: 3.0.3
info: { title: Flawed, version: '1' }
servers: [{ url: 'https://flawed.example.com' }]
paths:
  /orders:
    get: { operationId: list }
  /old:
    get: { operationId: getOld, deprecated: true }
  /statement:
    get: { operationId: ${LONG_NAME}, summary: Get a statement }
  /statement/copy:
    get: { operationId: copyStatement, summary: Get a statement. }
  /orders/{id}:
    get: { operationId: getOrder, summary: Get one order }
`;

test('problems, hints, skipped operations and clients each lead to a fix', async ({ page }) => {
  const panel = page.getByRole('tabpanel');
  await visit(page);
  await paste(page, FLAWED);
  await showTab(page, 'Checks');
  await expect(panel).toContainText('undeclared-path-parameter');
  await button(page, 'Go to line').click();
  await expect(editor(page).locator('.cm-activeLine')).toContainText('getOrder');
  await page.getByRole('radio', { name: 'Hints' }).check();
  await expect(panel).toContainText(/does not say what it acts on.*no description.*nearly that of/s);
  await page.getByRole('radio', { name: 'Skipped' }).check();
  await expect(panel).toContainText(/GET \/old.*deprecated/is);

  await showTab(page, 'Clients');
  const cursor = page.getByRole('row', { name: /^Cursor/ });
  await expect(cursor).toContainText(LONG_NAME);
  await cursor.getByRole('button').click();
  await expect(cursor).toContainText('Accepts it all');
});

test('the context tab counts tokens, and searches as a model would', async ({ page }) => {
  await visit(page);
  await showTab(page, 'Context');
  await expect(page.getByRole('tabpanel')).toContainText('A list of 5 tools');
  await page.getByRole('button', { name: /^keeping \d+$/ }).click();
  await expect(page.getByRole('list', { name: 'Tokens by tool' })).toHaveText(/^readLogbook\d+$/);
  await page.getByLabel('A task to search for').fill('picture of a lighthouse');
  await expect(page.getByRole('list', { name: 'Hits' })).toContainText('getPostcard({id: string})');
  await page.getByRole('radio', { name: 'Search' }).check();
  await showTab(page, 'tools/list');
  await expect(figure(page, 'tools/list JSON')).toContainText('call_write_tool');
  await button(page, 'Copy').click();
  await expect(button(page, 'Copied')).toBeVisible();
  const copied = JSON.parse(await page.evaluate(() => navigator.clipboard.readText()));
  expect(copied.tools).toHaveLength(4);
  expect(JSON.parse(await figure(page, 'tools/list JSON').innerText())).toEqual(copied);
});

test('settings can be set in the form or as YAML, hold no secret, and presets can be compared', async ({ page }) => {
  await visit(page);
  await openExample(page, 'Bike share');
  await expect(toolCount(page)).toHaveText('4 of 5 operations');
  await showTab(page, 'Settings');
  await page.getByLabel('deprecated', { exact: true }).selectOption('keep');
  await expect(toolCount(page)).toHaveText('5 of 5 operations');
  await page.getByLabel('headers', { exact: true }).fill('Authorization: Bearer 123456789');
  await page.getByLabel('timeout', { exact: true }).fill('5');
  await expect(page.getByRole('tabpanel').getByRole('alert')).toContainText('looks like a credential');

  const yaml = await settingsYaml(page);
  await expect(yaml).toHaveValue('deprecated: keep\ntimeout: 5');
  await yaml.fill('exclude: ["re:("]');
  await yaml.press('ControlOrMeta+Enter');
  await expect(page.getByRole('tabpanel').getByRole('alert')).toContainText('exclude');
  await yaml.fill('exclude: [tag:Rides]');
  await yaml.blur();
  await expect(toolCount(page)).toHaveText('2 of 5 operations');

  await page.getByRole('radio', { name: 'Compare presets' }).check();
  await page.getByRole('button', { name: /GET \/stations\/\{id\} changed/ }).click();
  await expect(page.getByRole('list', { name: 'Differences' })).toContainText(
    /- +"name": "get_stations_id".*\+ +"name": "get__stations__id"/s,
  );
});
