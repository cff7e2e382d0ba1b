import type { Page } from '@playwright/test';
import { startLoopback } from '../support/loopback.ts';
import {
  button,
  chooseTool,
  editor,
  expect,
  expectStored,
  figure,
  openFiles,
  paste,
  settingsYaml,
  showTab,
  test,
  testWithOwnSite,
  toolCount,
  toolList,
  visit,
} from '../support/page.ts';

const SHOP = `openapi: 3.1.0
servers: [{ url: 'https://shop.example.com' }]
info:
  version: '1'
  title: "Shop"
paths:
  /orders:
    get:
      operationId: listOrders
      parameters:
        - { name: status, in: query, schema: { $ref: '#/components/schemas/Status' } }
        - { name: limit, in: query, schema: { type: integer, maximum: 100, default: 20 } }
      responses:
        '200': { $ref: '#/components/responses/Orders' }
    post:
      operationId: addOrder
  /latest:
    get:
      operationId: getOrder
components:
  responses:
    Orders: { description: Fine }
  schemas:
    Status: { type: string, enum: [paid, open] }
`;

const documentError = (page: Page) => page.getByRole('region', { name: 'Document' }).getByRole('alert');
const problems = (page: Page) => page.getByRole('list', { name: 'problems' }).getByRole('listitem');

async function openShop(page: Page): Promise<void> {
  await visit(page);
  await paste(page, SHOP);
  await expect(toolCount(page)).toHaveText('3 of 3 operations');
}

test('an open quote, lost operations and a broken reference are each shown at their line', async ({ page }) => {
  await visit(page);
  await paste(page, SHOP.replace('"Shop"', '"Shop'));
  await expect(documentError(page)).toContainText(
    'Line 5, column 10: Invalid YAML. The " that opens here is not closed',
  );

  const broken = SHOP.replace('    post:\n', '      post:\n  ')
    .replace('/latest:\n    get', '/latest:\n    gte')
    .replace("responses/Orders'", "responses/Order'");
  await paste(page, broken);
  await showTab(page, 'Checks');
  await expect(problems(page)).toContainText([
    /post gets no tool.*Indent it less/,
    /Did you mean get/,
    /Did you mean Orders/,
  ]);
  await problems(page).nth(1).getByRole('button', { name: 'Go to line' }).click();
  await expect(editor(page)).toBeFocused();
  for (const _ of 'gte') await page.keyboard.press('Delete');
  await page.keyboard.type('get');
  await expect(toolList(page)).toContainText('getOrder');
  await expect(problems(page)).toHaveCount(2);
});

test("a folder's broken part stays in Checks with its file and line, also after a reload", async ({ page }) => {
  await visit(page);
  await openFiles(page, {
    'openapi.yaml': SHOP.replace(
      'components:',
      '  /birds: { $ref: birds.yaml }\n  /bees: { $ref: bees.yaml }\ncomponents:',
    ),
    'birds.yaml': 'get:\n  summary: "List birds\n  operationId: listBirds\n',
  });
  await expect(toolCount(page)).toHaveText('3 of 3 operations');
  await showTab(page, 'Checks');
  const want = [/birds.yaml: Line 2, column 12/, /There is no bees.yaml among the files/];
  await expect(problems(page)).toHaveText(want);
  await expectStored(page, 'birds.yaml: Line 2');
  await page.reload();
  await showTab(page, 'Checks');
  await expect(problems(page)).toHaveText(want);
  await expect(page.getByRole('tabpanel')).not.toContainText('Open its folder');
});

test('a broken document from a folder or a URL opens in the editor', async ({ page }) => {
  const host = await startLoopback((_, response) => {
    response.writeHead(200, { 'access-control-allow-origin': '*' }).end(SHOP.replace('[paid, open]', '[paid, open'));
  });
  await visit(page);
  await openFiles(page, { 'openapi.yaml': SHOP.replace('"Shop"', '"Shop'), 'notes.md': 'Notes' });
  await expect(documentError(page)).toContainText('Line 5');
  await expect(editor(page)).toContainText('title: "Shop');

  await button(page, 'Open').click();
  await page.getByLabel('Document URL').fill(`${host.origin}/openapi.yaml`);
  await button(page, 'Fetch').click();
  await expect(documentError(page)).toContainText('Line 24, column 35: Invalid YAML. The [ that opens here');
  host.close();
});

testWithOwnSite.describe(() => {
  testWithOwnSite.use({ expectedErrors: /CORS|ERR_FAILED/ });

  testWithOwnSite('a broken document that the server fetches opens in the editor', async ({ page }) => {
    const host = await startLoopback((_, response) => response.end(SHOP.replace('"Shop"', '"Shop')));
    await visit(page);
    await button(page, 'Open').click();
    await page.getByLabel('Document URL').fill(`${host.origin}/openapi.yaml`);
    await button(page, 'Fetch').click();
    await button(page, 'Fetch through the server').click();
    await expect(documentError(page)).toContainText('Line 5, column 10');
    await expect(editor(page)).toContainText('title: "Shop');
    host.close();
  });
});

test("Fix value has the schema's control and checks the value, as typed settings do", async ({ page }) => {
  await openShop(page);
  const dialog = page.getByRole('dialog');
  await button(page, 'Fix status').click();
  await dialog.getByRole('combobox', { name: 'Value' }).selectOption({ label: 'paid' });
  await button(page, 'Fix').click();
  await button(page, 'Fix limit').click();
  await dialog.getByLabel('Value').fill('5000');
  await button(page, 'Fix').click();
  await expect(dialog.getByRole('alert')).toContainText('expected at most 100, got 5000');
  await dialog.getByRole('button', { name: 'fix it anyway' }).click();
  await expect(figure(page, 'HTTP request')).toContainText('/orders?status=paid&limit=5000');
  await expect(page.getByRole('region', { name: 'Arguments' })).toContainText('at most 100');

  const yaml = await settingsYaml(page);
  await yaml.fill('fixed: { status: Payed }');
  await yaml.blur();
  await expect(page.getByRole('tabpanel')).toContainText('expected one of "paid", "open", got "Payed"');
  await showTab(page, 'Checks');
  await expect(problems(page)).toHaveText([/invalid-fixed-value.*Payed/]);
});

test("a rename cannot take another operation's name, even an unticked one's", async ({ page }) => {
  await openShop(page);
  await page.getByRole('checkbox', { name: 'listOrders' }).uncheck();
  await chooseTool(page, 'getOrder');
  const name = page.getByRole('textbox', { name: 'Tool name' });
  await expect(name).toHaveValue('getOrder');
  await name.fill('listOrders');
  await name.press('Enter');
  await expect(name).toHaveAccessibleDescription(
    /Renaming GET \/latest to .?listOrders.? takes that name from GET \/orders/,
  );
  await expect(toolList(page).getByText('getOrder', { exact: true })).toBeVisible();
  await name.fill('latestOrder');
  await name.press('Enter');
  await expect(toolList(page)).toContainText('latestOrder');
});

test('nor can a rule or the settings as YAML', async ({ page }) => {
  await openShop(page);
  const yaml = await settingsYaml(page);
  for (const [text, taker] of [
    ['rename: [getOrder=listOrders]', 'GET /latest'],
    ['operations: { addOrder: { name: listOrders } }', 'POST /orders'],
  ]) {
    await yaml.fill(text);
    await yaml.blur();
    await expect(yaml).toHaveAccessibleDescription(new RegExp(`Renaming ${taker} .* takes that name from GET /orders`));
  }
  await yaml.fill('rename: [listOrders=allOrders, getOrder=listOrders]');
  await yaml.blur();
  await expect(toolList(page)).toContainText('allOrders');
});

test('the Clients tab says which client is fitted, and what a press replaces', async ({ page }) => {
  await visit(page);
  await paste(page, SHOP.replace('getOrder', 'getTheOrderThatWasPlacedMostRecentlyByAnyCustomer'));
  await expect(toolCount(page)).toHaveText('3 of 3 operations');
  await showTab(page, 'Clients');
  const panel = page.getByRole('tabpanel');
  await expect(panel).toContainText('fitted to no client');
  await button(page, 'Fit tools to Codex').click();
  await expect(panel).toContainText('The tools are fitted to Codex');
  await expect(page.getByRole('rowheader', { name: 'Codex Fitted' })).toBeVisible();
  await expect(page.getByRole('row', { name: /^Cursor/ })).toContainText('Replaces the fit to Codex');
  await button(page, 'Fit tools to Cursor').click();
  await expect(panel).toContainText('The tools are fitted to Cursor');
  await button(page, 'Fit to no client').click();
  await expect(panel).toContainText('fitted to no client');
});
