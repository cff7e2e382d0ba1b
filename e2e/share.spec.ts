import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { PETS } from '../lib/export/export.fixture.ts';
import { decodeLink } from '../lib/export/link.ts';
import { sendJson, startLoopback } from './support/loopback.ts';
import { button, chooseTool, editor, expect, openFiles, showTab, test, toolList, visit } from './support/page.ts';
import { copyBy, dialog, expectTitle, expectUsableDialog, visitWith, watchUploads } from './support/take-home.ts';

const FIXTURE = readFileSync('lib/export/fixtures/link-v1.txt', 'utf8').trim();

/** A document that deflates to at least this many bytes. */
function bulky(outputLength: number) {
  const noise = createHash('shake256', { outputLength }).digest('base64');
  return { ...PETS, info: { title: 'Bulky', description: noise } };
}

async function share(page): Promise<string> {
  await button(page, 'Share').click();
  return copyBy(page, 'Copy link');
}

test('a link restores the document, settings, tool and tab elsewhere, and reaches no server', async ({
  page,
  browser,
}) => {
  await visitWith(page, PETS, { namespace: 'shop' });
  await chooseTool(page, 'shop_createPet');
  await showTab(page, 'Try');
  const uploads = watchUploads(page);
  const link = await share(page);
  await expect(dialog(page, 'Share')).toContainText(`${link.length.toLocaleString('en')} characters`);
  await expect(button(page, 'Create short link')).toBeHidden();

  const other = await browser.newPage();
  const otherUploads = watchUploads(other);
  await visit(other, link);
  await expect(other.getByRole('tab', { name: 'Try', selected: true })).toBeVisible();
  await expect(other.getByRole('tabpanel')).toContainText('shop_createPet');
  await other.getByRole('radio', { name: 'Live' }).check();
  await expect(other.getByRole('tabpanel')).toContainText('pets.example.com');
  expect([uploads, otherUploads]).toEqual([[], []]);
  await other.close();
});

test('a link leaves a way back to the draft, and does not stay in the address', async ({ page }) => {
  await visitWith(page, PETS);
  await page.goto(`/${FIXTURE}`);
  await expect(toolList(page)).toContainText('cafe_listCups');
  await button(page, 'Go back').click();
  await expectTitle(page, 'Pet Shop API');

  await page.goto('about:blank');
  await page.goto(`/${FIXTURE}`);
  await expectTitle(page, 'Café');
  await expect(button(page, 'Go back')).toBeVisible();
  await expect(page).toHaveURL('/');
});

test('several files are shared as one document', async ({ page }) => {
  await visit(page);
  await openFiles(page, {
    'main.yaml': 'openapi: 3.1.0\npaths:\n  /a: { $ref: a.yaml }',
    'a.yaml': 'get: { operationId: fromOtherFile }',
  });
  await expect(toolList(page)).toContainText('fromOtherFile');
  expect((await decodeLink(new URL(await share(page)).hash)).source).toEqual({
    text: expect.stringContaining('fromOtherFile'),
  });
});

test('a cut link says so, and the draft stays', async ({ page }) => {
  await visitWith(page, PETS);
  await page.goto(`/${FIXTURE.slice(0, 80)}`);
  await expect(page.getByRole('dialog')).toContainText('This link was cut off');
  await button(page, 'Go to my work').click();
  await expectTitle(page, 'Pet Shop API');
});

test.describe('short links', () => {
  test.use({ expectedErrors: /404/ });

  test('one is offered for a long link, holds the text exactly, is remembered, and can be deleted', async ({
    page,
    browser,
    request,
  }) => {
    const text = `# Kept as typed\r\n${JSON.stringify(bulky(2000))}\r\n`;
    await visit(page);
    await openFiles(page, { 'bulky.yaml': text });
    await expectTitle(page, 'Bulky');
    expect((await share(page)).length).toBeGreaterThan(2000);
    await button(page, 'Create short link').click();
    const url = await page.getByRole('textbox', { name: 'Short link' }).inputValue();
    expect((await (await request.get(url.replace('/s/', '/api/shares/'))).json()).document).toBe(text);
    await expectUsableDialog(page);

    const other = await browser.newPage();
    expect(await (await other.goto(url)).text()).toContain('noindex');
    await expectTitle(other, 'Bulky');

    await visit(page);
    await button(page, 'Share').click();
    await button(page, 'Delete Bulky').click();
    await button(page, 'Delete for everyone').click();
    await expect(page.getByRole('region', { name: 'Your short links' })).toBeHidden();
    await other.goto(url);
    await expect(dialog(other, 'This link cannot be opened')).toContainText('deleted');
    await other.close();
  });

  test('it is the only kind for a large document, and nothing is sent before the click', async ({ page }) => {
    const uploads = watchUploads(page);
    await visitWith(page, bulky(50_000));
    await button(page, 'Share').click();
    await expect(dialog(page, 'Share')).toContainText('This uploads the document');
    await expect(button(page, 'Copy link')).toBeHidden();
    expect(uploads).toEqual([]);
    await button(page, 'Create short link').click();
    const link = await copyBy(page, 'Copy link');
    expect(link).toMatch(/\/s\/[\w-]{20,}$/);

    // The same text is the same link, however it came about.
    await page.keyboard.press('Escape');
    await editor(page).press('ControlOrMeta+End');
    await page.keyboard.type(' ');
    await page.keyboard.press('Backspace');
    await button(page, 'Share').click();
    expect(await copyBy(page, 'Copy link')).toBe(link);
  });
});

test('a fetched document can be linked by its URL, which is fetched only on a click', async ({ page, browser }) => {
  const host = await startLoopback((_, response) =>
    sendJson(response, { ...PETS, servers: [{ url: '/v1' }] }, 200, { 'access-control-allow-origin': '*' }),
  );
  async function fetchDocument(url) {
    await visit(page);
    await button(page, 'Open').click();
    await page.getByLabel('Document URL').fill(url);
    await button(page, 'Fetch').click();
    await expect(page.getByRole('dialog')).toBeHidden();
    await expectTitle(page, 'Pet Shop API');
  }

  await fetchDocument(`${host.origin}/openapi.json?key=hunter2`);
  const { source }: any = await decodeLink(new URL(await share(page)).hash);
  expect(JSON.parse(source.text).servers).toEqual([{ url: `${host.origin}/v1`, 'x-toolwright-base-path': '/v1' }]);
  expect(source.text).not.toContain('hunter2');
  await expect(page.getByRole('radio', { name: 'Its URL only' })).toBeHidden();

  await fetchDocument(`${host.origin}/openapi.json`);
  await button(page, 'Share').click();
  await page.getByRole('radio', { name: 'Its URL only' }).check();
  const other = await browser.newPage();
  const asked = host.seen.length;
  await other.goto(await copyBy(page, 'Copy link'));
  await expect(other.getByLabel('Document URL')).toHaveValue(`${host.origin}/openapi.json`);
  expect(host.seen).toHaveLength(asked);
  await button(other, 'Fetch').click();
  await expectTitle(other, 'Pet Shop API');
  await other.close();
  host.close();
});
