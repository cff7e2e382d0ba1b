import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import {
  button,
  editor,
  expect,
  expectStored,
  openFiles,
  paste,
  test,
  toolCount,
  toolList,
  visit,
} from '../support/page.ts';
import { apiOf, box, curate, listed, openApi, showApis } from '../support/stored-apis.ts';
import { choose, downloadBy, expectTitle } from '../support/take-home.ts';

const FIXTURE = JSON.parse(readFileSync('e2e/page/fixtures/browser-v1.json', 'utf8'));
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

/** Runs in the page. */
function refuseToPut(refused: string): void {
  const { put } = IDBObjectStore.prototype;
  IDBObjectStore.prototype.put = function (value, key) {
    if (key === refused) throw new Error('The save ends here.');
    return put.call(this, value, key);
  };
}

test.describe('version 1 of what the browser stores', () => {
  test.use({ expectedErrors: /404/ });

  test('opens: drafts, short links and endpoints, with their tokens', async ({ page }) => {
    const deletions: string[] = [];
    page.on('request', (request) => request.method() === 'DELETE' && deletions.push(request.headers().authorization));
    await page.route('**/api/endpoints/fixture*', (route) => route.fulfill({ json: {} }));
    await page.route('**/api/shares/fixture*', (route) => route.fulfill({ json: {} }));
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

    await openApi(page, /^Kiosk v1 · 1 tool/);
    await expect(toolList(page)).toContainText('listPapers');
  });

  test('survives a migration that fails half way, and one in two tabs, and is recognised afterwards', async ({
    page,
    context,
  }) => {
    await store(page, FIXTURE);
    const failing = await context.newPage();
    await failing.addInitScript(refuseToPut, 'version:1-1-1');
    await visit(failing);
    await expect(failing.getByText('The save ends here').first()).toBeVisible();
    await failing.close();

    const other = await context.newPage();
    await Promise.all([visit(page), visit(other)]);
    await paste(other, `${FIXTURE.indexedDB.records['draft:1-1-1'].text}# Changed\n`);
    await expect(box(other, 'cafe_clearCups')).not.toBeChecked();
    await showApis(other);
    await expect(listed(other)).toHaveText([/^Café.*2 tools · 2 versions/, /^Kiosk/]);
  });

  test('a document that is pasted before the migration has run still finds its API', async ({ page }) => {
    await store(page, FIXTURE);
    const gate = new EventEmitter();
    const migrating = once(gate, 'reached');
    await page.route('**/_next/**/*.js', async (route) => {
      const response = await route.fetch();
      if (/\.delete\(.recent.\)/.test(await response.text())) {
        gate.emit('reached');
        await once(gate, 'open');
      }
      await route.fulfill({ response });
    });
    await page.goto('/');
    await migrating;
    await page.evaluate(
      (text) => navigator.clipboard.writeText(`${text}# Changed\n`),
      FIXTURE.indexedDB.records['draft:1-1-1'].text,
    );
    await page.keyboard.press('ControlOrMeta+v');
    gate.emit('open');
    await expect(box(page, 'cafe_clearCups')).not.toBeChecked();
    // The page is still fetching code ahead of need.
    await page.unrouteAll({ behavior: 'ignoreErrors' });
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

test('version 2 opens: an API with its name, versions, overlay and the text from before its edits', async ({
  page,
}) => {
  await store(page, JSON.parse(readFileSync('e2e/page/fixtures/browser-v2.json', 'utf8')));
  await visit(page);
  await expect(toolCount(page)).toContainText('1 of 2');
  await button(page, 'From my edits').click();
  await expect(page.getByRole('dialog')).toContainText('operationId: allCups');
  await page.keyboard.press('Escape');
  await showApis(page);
  await button(page, 'Versions and backup of My café').click();
  await page.getByRole('button', { name: /^Café v1 / }).click();
  await expect(toolList(page)).toContainText('old_listCups');
  await page.reload();
  await openFiles(page, { 'backup.json': readFileSync('e2e/page/fixtures/backup-v1.json') });
  await expect(toolList(page)).toContainText('kiosk_listPapers');
});

test('two tabs on one API show each other’s work, and looking changes nothing', async ({ page, context }) => {
  await curate(page, apiOf('Shop', ['orders', 'refunds', 'customers']), 'refunds');
  const other = await context.newPage();
  await visit(other);
  await box(page, 'orders').uncheck();
  await expect(box(other, 'orders')).not.toBeChecked();
  await box(other, 'refunds').check();
  await expect(box(page, 'refunds')).toBeChecked();
  await paste(page, apiOf('Shop', ['orders', 'refunds', 'customers'], '22'));
  await expectTitle(other, '22');
  await other.reload();
  await expect(box(other, 'orders')).not.toBeChecked();
  await showApis(other);
  await expect(listed(other)).toHaveText([/2 tools · 2 versions/]);
});

test('an API that is deleted in one tab leaves the other, and does not come back', async ({ page, context }) => {
  await curate(page, apiOf('Shop', ['orders', 'refunds']), 'refunds');
  const other = await context.newPage();
  await visit(other);
  await showApis(other);
  await button(other, 'Delete Shop').click();
  await button(other, 'Delete').click();
  await expect(page.getByText('deleted in another tab')).toBeVisible();
  await expect(toolList(page)).toContainText('listLighthouses');
  expect(JSON.stringify(await context.storageState({ indexedDB: true }))).not.toContain('refunds');
});

test('a reload keeps a paste that the database has not taken yet', async ({ page }) => {
  await curate(page, apiOf('Shop', ['orders', 'refunds']), 'refunds');
  await page.evaluate(() => {
    const { transaction } = IDBDatabase.prototype;
    IDBDatabase.prototype.transaction = function (name, mode) {
      const started = transaction.call(this, name, mode);
      // No write ever ends, as if the reload came in the middle of it.
      const stall = () =>
        started
          .objectStore(name as string)
          .count()
          .addEventListener('success', stall);
      if (mode === 'readwrite') stall();
      return started;
    };
  });
  await paste(page, apiOf('Shop', ['orders', 'refunds'], '22'));
  await expect(editor(page)).toContainText("'22'");
  await page.reload();
  await expectTitle(page, '22');
  await expect(box(page, 'refunds')).not.toBeChecked();
});

test('a tab that has not heard of a change never writes over it', async ({ page, context }) => {
  await curate(page, apiOf('Shop', ['orders', 'refunds', 'customers', 'stock']), 'refunds');
  const deaf = await context.newPage();
  await deaf.addInitScript(() => Object.defineProperty(BroadcastChannel.prototype, 'onmessage', { set() {} }));
  await visit(deaf);
  await box(page, 'orders').uncheck();
  await expectStored(page, 'GET /orders');
  await deaf.getByRole('tab', { name: 'Try' }).click();
  await expect(deaf.getByRole('tabpanel')).toContainText('Send sample');
  await box(deaf, 'stock').uncheck();
  await expect(deaf.getByText('kept as “Shop (copy)”')).toBeVisible();
  await editor(deaf).press('ControlOrMeta+End');
  await deaf.keyboard.type('# typed in the copy');
  await expectStored(deaf, 'typed in the copy');

  for (const [tab, unticked, ticked] of [
    [page, 'orders', 'stock'],
    [deaf, 'stock', 'orders'],
  ] as const) {
    await tab.reload();
    await expect(box(tab, unticked)).not.toBeChecked();
    await expect(box(tab, ticked)).toBeChecked();
  }
});

test('full storage deletes nothing, and the download that it offers opens whole', { tag: '@chromium' }, async ({
  page,
  browser,
  site,
}) => {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin: site.origin, quotaSize: 150_000 });
  await curate(page, apiOf('Shop', ['orders', 'refunds']), 'refunds');
  await paste(page, `${apiOf('Bank', ['loans', 'fees'])}# ${randomBytes(300_000).toString('base64')}\n`);
  await box(page, 'fees').uncheck();
  await expect(toolCount(page)).toHaveText('1 of 2 operations');
  await expect(page.getByText("This browser's storage is full")).toBeVisible();
  await openApi(page, /^Shop/);
  await expect(box(page, 'refunds')).not.toBeChecked();
  const { name, bytes } = await downloadBy(button(page, 'Download Bank'));

  const elsewhere = await browser.newPage();
  await visit(elsewhere, site.origin);
  await openFiles(elsewhere, { [name]: bytes });
  await expect(box(elsewhere, 'fees')).not.toBeChecked();
  await elsewhere.close();

  await devtools.send('Storage.overrideQuotaForOrigin', { origin: site.origin });
  await button(page, 'Try again').click();
  await expect(page.getByText('Your latest work is not saved')).toBeHidden();
  await page.reload();
  await openApi(page, /^Bank/);
  await expect(box(page, 'fees')).not.toBeChecked();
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

test('a save that fails half way leaves what was stored as it was', async ({ page }) => {
  await curate(page, apiOf('Shop', ['orders', 'refunds']), 'refunds');
  await page.evaluate(refuseToPut, 'apis');
  await paste(page, documentOf('Halfway'));
  await expect(page.getByText('Your latest work is not saved')).toBeVisible();
  page.on('dialog', (leaving) => leaving.accept());
  await page.reload();
  await expect(box(page, 'refunds')).not.toBeChecked();
  expect(JSON.stringify(await page.context().storageState({ indexedDB: true }))).not.toContain('Halfway');
});

test('where storage is blocked the page says so, and versions and endpoints still work', async ({ page }) => {
  await page.addInitScript(() => {
    const refuse = () => {
      throw new DOMException('Denied.', 'SecurityError');
    };
    for (const area of ['localStorage', 'sessionStorage']) Object.defineProperty(window, area, { get: refuse });
    IDBFactory.prototype.open = refuse;
  });
  await visit(page);
  await paste(page, apiOf('Shop', ['orders', 'refunds']));
  await box(page, 'refunds').uncheck();
  await expect(toolCount(page)).toHaveText('1 of 2 operations');
  await paste(page, apiOf('Shop', ['orders', 'refunds', 'stock'], '2'));
  await expect(toolCount(page)).toHaveText('1 of 3 operations');
  await expect(page.getByText('This browser blocks storage for this page. Nothing was deleted')).toBeVisible();

  await button(page, 'Connect').click();
  await page.getByRole('radio', { name: 'Sample' }).check();
  await button(page, 'Create endpoint').click();
  await expect(page.getByLabel('Endpoint URL')).toHaveValue(/\/mcp\//);
});
