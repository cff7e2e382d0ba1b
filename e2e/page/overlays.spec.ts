import type { Page } from '@playwright/test';
import {
  button,
  editor,
  expect,
  expectStored,
  figure,
  openFiles,
  paste,
  showTab,
  test,
  toolCount,
  toolList,
  visit,
} from '../support/page.ts';
import { listNames } from '../support/playground.ts';
import { copyBy, createEndpoint, dialog, downloadBy, expectTitle, expectUsableDialog } from '../support/take-home.ts';

const CAFE = `openapi: 3.1.0
info: { title: Café, version: '1' }
servers: [{ url: 'https://cafe.example' }]
paths:
  /cups:
    get: { operationId: listCups }
    delete: { operationId: clearCups }
`;
const NEXT = `${CAFE}  /beans:\n    get: { operationId: listBeans }\n`;
const FIX = `overlay: 1.1.0
info: { title: Fixes, version: '1' }
actions:
  - target: $.paths['/cups'].delete
    remove: true
  - target: $.paths['/cups'].get
    update: { operationId: allCups }
`;
const overlays = (page: Page) => page.getByRole('region', { name: 'Overlays' });

async function openCorrected(page: Page, fix = FIX): Promise<void> {
  await visit(page);
  await openFiles(page, { 'cafe.yaml': CAFE, 'fix.yaml': fix });
  await expectCorrected(page, '1 of 2 operations');
}

async function expectCorrected(page: Page, count: string): Promise<void> {
  await expect(toolCount(page)).toContainText(count);
  await expect(toolList(page)).toContainText('allCups');
  await expect(overlays(page)).toContainText('fix.yaml');
}

test('an overlay shows its problems by line, and can be downloaded, removed and brought back', async ({ page }) => {
  const text = `${FIX}  - target: $.paths['/mugs'].get\n    update: { summary: Mugs }\n`;
  await openCorrected(page, text);
  await expect(overlays(page)).toContainText('1 problem');
  await showTab(page, 'Checks');
  await expect(page.getByRole('tabpanel')).toContainText('fix.yaml:8');
  await page.getByRole('tabpanel').getByRole('button', { name: 'Go to line' }).click();
  await expect(figure(page, 'Overlay')).toContainText(/8 +- target: .*matches nothing/);
  await expectUsableDialog(page);
  await page.keyboard.press('Escape');
  expect((await downloadBy(button(page, 'Download fix.yaml'))).bytes.toString()).toBe(text);
  await button(page, 'Remove fix.yaml').click();
  await expect(toolCount(page)).toHaveText('2 of 2 operations');
  await button(page, 'Undo').click();
  await expectCorrected(page, '1 of 2 operations');
  await openFiles(page, { 'fix (1).yaml': text });
  await expect(overlays(page).getByRole('listitem')).toHaveText([/fix \(1\)\.yaml/]);
});

test('an overlay outlasts a new version and a reload, blocks exports once stale, and leaves another API alone', async ({
  page,
}) => {
  await openCorrected(page);
  await paste(page, NEXT);
  await expectCorrected(page, '1 of 3 operations');
  await expectStored(page, 'GET /beans');
  await page.reload();
  await button(page, 'Accept listBeans').click();
  await expectCorrected(page, '2 of 3 operations');

  await paste(page, NEXT.replace('delete:', 'post:'));
  await expect(overlays(page)).toContainText('1 problem');
  await button(page, 'Share').click();
  await expect(dialog(page, 'Share')).toContainText('fix.yaml has an error in line 4');
  await page.keyboard.press('Escape');

  await paste(page, CAFE.replace('Café', 'Kiosk'));
  await expectTitle(page, 'Kiosk');
  await expect(overlays(page)).not.toContainText('fix.yaml');
  await paste(page, FIX);
  await expect(overlays(page)).toContainText('pasted.overlay.yaml');
  await expect(toolList(page)).toContainText('allCups');
});

test('a link, a short link and an endpoint carry it', async ({ page, browser }) => {
  // Long enough that a short link is offered.
  await openCorrected(page, `${FIX}# ${Buffer.from(crypto.getRandomValues(new Uint8Array(2000))).toString('hex')}\n`);
  await button(page, 'Share').click();
  const long = await copyBy(page, 'Copy link');
  await button(page, 'Create short link').click();
  const short = await page.getByRole('textbox', { name: 'Short link' }).inputValue();
  for (const link of [long, short]) {
    const other = await browser.newPage();
    await other.goto(link);
    await expectCorrected(other, '1 of 2 operations');
    await other.close();
  }
  await page.keyboard.press('Escape');
  await button(page, 'Connect').click();
  const { url } = await createEndpoint(page);
  expect(await listNames(url)).toEqual(['allCups']);
  await page.keyboard.press('Escape');
  await button(page, 'Remove fix.yaml').click();
  await expect(button(page, 'Update endpoint')).toBeVisible();
});

test('a bundle reopens with it, and it corrects the next version, whatever title it gave', async ({
  page,
  browser,
}) => {
  await openCorrected(page, `${FIX}  - { target: $.info.title, update: My café }\n`);
  await button(page, 'Export').click();
  const { name, bytes } = await downloadBy(
    page
      .getByRole('dialog')
      .getByRole('button', { name: /^Download/ })
      .last(),
  );
  const other = await (await browser.newContext()).newPage();
  await visit(other, page.url());
  await openFiles(other, { [name]: bytes });
  await expectCorrected(other, '1 of 1 operation');
  await expect(overlays(other)).toContainText('Already applied');
  await openFiles(other, { 'cafe.yaml': NEXT });
  await button(other, 'Accept listBeans').click();
  await expectCorrected(other, '2 of 3 operations');
  await other.close();
});

test('edits become an overlay, which the next version gets', async ({ page }) => {
  await visit(page);
  await paste(page, CAFE);
  await expectTitle(page, 'Café');
  await editor(page).press('ControlOrMeta+End');
  await page.keyboard.insertText('    post: { operationId: orderCup }');
  await button(page, 'From my edits').click();
  await expect(figure(page, 'edits.overlay.yaml')).toContainText("target: $.paths['/cups']");
  await expectUsableDialog(page);
  await button(page, 'Move edits to overlay').click();
  await expect(editor(page)).not.toContainText('orderCup');
  await expect(overlays(page)).toContainText('1 action');
  await paste(page, NEXT);
  await button(page, 'Accept listBeans').click();
  await expect(toolCount(page)).toHaveText('4 of 4 operations');
});
