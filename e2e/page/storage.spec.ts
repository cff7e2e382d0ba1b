import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { button, editor, expect, expectStored, paste, test, toolCount, toolList, visit } from '../support/page.ts';
import { choose, expectTitle } from '../support/take-home.ts';

const FIXTURE = JSON.parse(readFileSync('e2e/page/fixtures/browser-v1.json', 'utf8'));
const box = (page: Page, name: string) => page.getByRole('checkbox', { name, exact: true });
const documentOf = (title: string) =>
  `openapi: 3.1.0\ninfo: { title: ${title} }\npaths:\n  /a:\n    get: { operationId: one }\n    put: { operationId: two }\n`;

/** Fills the browser's storage from a page of the same origin that runs no script. */
async function store(page: Page, fixture: typeof FIXTURE): Promise<void> {
  await page.goto('/icon.svg');
  await page.evaluate(async ({ indexedDB: { name, store, records }, localStorage: items }) => {
    for (const [key, value] of Object.entries(items)) localStorage.setItem(key, JSON.stringify(value));
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => {
      const table = opening.result.createObjectStore(store);
      for (const [key, value] of Object.entries(records)) table.put(value, key);
    };
    await new Promise((resolve) => opening.addEventListener('success', resolve));
    opening.result.close();
  }, fixture);
}

test.describe('version 1 of what the browser stores', () => {
  test.use({ expectedErrors: /404/ });

  test('opens: drafts, short links and endpoints, with their tokens', async ({ page }) => {
    const deletions: string[] = [];
    page.on('request', (request) => request.method() === 'DELETE' && deletions.push(request.headers().authorization));
    await page.route('**/api/endpoints/fixture*', (route) => route.fulfill({ json: {} }));
    await store(page, FIXTURE);
    await visit(page);
    await expect(toolCount(page)).toHaveText('2 of 3 operations');
    await expect(page.getByRole('tabpanel', { name: 'Try' })).toContainText('cafe_orderCup');
    await expect(button(page, 'Update endpoint')).toBeVisible();

    await button(page, 'Share').click();
    await expect(page.getByRole('textbox', { name: 'Short link' })).toHaveValue(/\/s\/fixtureLink/);
    await button(page, 'Delete Café').click();
    await button(page, 'Delete for everyone').click();
    await expect(page.getByRole('region', { name: 'Your short links' })).toBeHidden();
    await page.keyboard.press('Escape');
    await button(page, 'Connect').click();
    await choose(page, 'Your endpoints');
    await expect(page.getByRole('dialog')).toContainText('/mcp/fixtureEndpoint');
    await button(page, 'Delete Café').click();
    await button(page, 'Delete for everyone').click();
    await expect.poll(() => deletions).toEqual(['Bearer link-owner-token', 'Bearer endpoint-owner-token']);
    await page.keyboard.press('Escape');

    await button(page, 'Open').click();
    await page.getByRole('button', { name: /^Kiosk/ }).click();
    await expect(toolList(page)).toContainText('listPapers');
  });

  test("opens: a bundle's path, and a write that is in doubt", async ({ page }) => {
    await store(page, FIXTURE);
    await page.evaluate(
      (areas) => {
        for (const [area, items] of Object.entries<object>(areas))
          for (const [key, value] of Object.entries(items)) window[area].setItem(key, JSON.stringify(value));
      },
      JSON.parse(readFileSync('e2e/page/fixtures/paths-and-writes-v1.json', 'utf8')),
    );
    await visit(page);
    await expect(page.getByText('The write of cafe_orderCup may have happened')).toBeVisible();
    await button(page, 'Connect').click();
    await page.getByRole('radio', { name: 'Bundle' }).check();
    await expect(page.getByLabel('Path to server.mjs')).toHaveValue('/srv/cafe-mcp/server.mjs');
  });
});

test.describe('version 2 of a draft', () => {
  test.use({ expectedErrors: /404/ });

  test('opens with its overlay and the text from before its edits', async ({ page }) => {
    await store(page, JSON.parse(readFileSync('e2e/page/fixtures/browser-v2.json', 'utf8')));
    await visit(page);
    await expect(toolCount(page)).toContainText('1 of 2');
    await button(page, 'From my edits').click();
    await expect(page.getByRole('dialog')).toContainText('operationId: allCups');
  });
});

for (const [title, count, outcome] of [
  ['Mine', 1, 'keeps the settings of the same API'],
  ['Another', 2, "drops another API's settings"],
]) {
  test(`a broken paste that is mended after a reload ${outcome}`, async ({ page }) => {
    await visit(page);
    await paste(page, documentOf('Mine'));
    await box(page, 'two').uncheck();
    await expect(toolCount(page)).toHaveText('1 of 2 operations');
    await paste(page, `${documentOf(`${title}`)}x-broken: [`);
    await expectStored(page, 'x-broken');
    await page.reload();
    await expect(page.getByText('Nothing to inspect yet')).toBeVisible();
    await page.setViewportSize({ width: 390, height: 800 });
    await button(page, 'See why').click();
    await expect(button(page, 'Go to line 7')).toBeVisible();
    await page.setViewportSize({ width: 1440, height: 900 });
    await editor(page).press('ControlOrMeta+End');
    await page.keyboard.type(']');
    await expectTitle(page, `${title}`);
    await expect(toolCount(page)).toHaveText(`${count} of 2 operations`);
  });
}

test('a reload in the middle of a save brings back the new draft', async ({ page }) => {
  await visit(page);
  await expectStored(page, 'savedAt');
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      if (key === 'recent') throw new Error('The save ends here.');
      return put.call(this, value, key);
    };
  });
  await paste(page, documentOf('Halfway'));
  await expectStored(page, 'Halfway');
  await page.reload();
  await expect(editor(page)).toContainText('Halfway');
});
