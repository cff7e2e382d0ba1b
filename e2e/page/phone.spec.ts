import type { Page } from '@playwright/test';
import { button, editor, expect, figure, openFiles, showTab, test, toolList, visit } from '../support/page.ts';

const TITLE = 'Warehouse Fulfilment and Reverse Logistics API';
const NAME = 'createReverseLogisticsShipmentLabelForWarehouseReturnRequest';
const FIELD = 'destinationWarehouseFulfilmentCentreIdentifierCode';
const fields = {
  type: 'object',
  properties: { [FIELD]: { type: 'string', enum: ['north'] }, count: { type: 'integer' } },
};
const content = { 'application/json': { schema: fields } };
const DOCUMENT = {
  openapi: '3.1.0',
  info: { title: TITLE, version: '1' },
  servers: [{ url: 'https://reverse-logistics.fulfilment.warehouse.example.com' }],
  paths: {
    '/warehouses/reverse-logistics/return-requests/shipment-labels': {
      post: {
        operationId: NAME,
        tags: ['Reverse logistics shipment labels and return requests'],
        requestBody: { content },
        responses: { 200: { description: 'Made', content } },
      },
      delete: { operationId: 'voidLabel' },
      gte: { operationId: 'lost' },
    },
  },
};
const [[PATH, { post }]] = Object.entries(DOCUMENT.paths);
const NEXT = {
  ...DOCUMENT,
  info: { title: TITLE, version: '2' },
  paths: {
    [PATH]: { post: { ...post, parameters: [{ name: FIELD, in: 'query', required: true }] } },
    [`${PATH}/again`]: { post: { ...post, operationId: 'reprintLabel' } },
  },
};
const OVERLAY_NAME = 'reverse-logistics-corrections.overlay.yaml';
const OVERLAY = `overlay: 1.1.0
info: { title: Corrections, version: '1' }
actions:
  - target: $.paths['${PATH}'].put
    update: { summary: Labels }
`;

/** Each tab and dialog, and text that it shows once it has loaded. */
const TABS = {
  Tool: 'MCP result',
  Try: 'Send sample',
  'tools/list': 'inputSchema',
  Context: 'o200k',
  Checks: 'Did you mean',
  Clients: 'Windsurf',
  Settings: 'maxResultChars',
};
const DIALOGS = {
  [`Fix body.${FIELD}`]: 'north',
  Open: TITLE,
  Share: 'characters',
  Export: 'server.mjs',
  Connect: 'Create endpoint',
};

/** What is too small for a finger, what passes the screen's edge, and where one of these names is cut short. */
function faultsOn(page: Page): Promise<string[]> {
  return page.evaluate(
    (names) => {
      const root = document.querySelector('[role=dialog]') ?? document.body;
      const shown = (selector: string) =>
        [...root.querySelectorAll<HTMLElement>(selector)].filter(
          (each) => each.checkVisibility() && each.offsetWidth > 1,
        );
      const controls = shown('button:not(.link, [data-close-button]), select, summary, input, textarea');
      const faults = controls.flatMap((control) => {
        const target = control.closest('label') ?? control;
        const isSmall = Math.min(target.offsetWidth, target.offsetHeight) < 44;
        // The row of tabs scrolls, and keeps the chosen one in view.
        const isOutside = control.ariaSelected !== 'false' && target.getBoundingClientRect().right > innerWidth + 1;
        return isSmall || isOutside ? `${isSmall ? 'small' : 'outside'}: ${control.outerHTML.slice(0, 300)}` : [];
      });
      const isCut = (each: HTMLElement) => each.scrollWidth > each.clientWidth + 1 && each.clientWidth > 0;
      const hasName = (each: HTMLElement) =>
        each.childElementCount === 0 && names.includes((each as HTMLInputElement).value || each.textContent);
      const cut = [...shown('*').filter(hasName), ...shown('[role=tabpanel]')].filter(isCut);
      return [...faults, ...cut.map(({ outerHTML }) => `cut: ${outerHTML.slice(0, 300)}`)];
    },
    [TITLE, NAME, FIELD, OVERLAY_NAME, `Really call ${NAME}?`],
  );
}

async function openLongNames(page: Page, others = {}): Promise<void> {
  await visit(page);
  await openFiles(page, { 'openapi.json': JSON.stringify(DOCUMENT, null, 2), ...others });
  await expect(toolList(page)).toContainText(NAME);
}

test.use({ hasTouch: true, isMobile: true, viewport: { width: 390, height: 720 } });

for (const width of [390, 320]) {
  test(`at ${width} px the title shows, long names are whole, and every control fits a finger`, async ({ page }) => {
    const check = async (screen: string) => expect.soft(await faultsOn(page), screen).toEqual([]);
    await page.setViewportSize({ width, height: 720 });
    await page.emulateMedia({ reducedMotion: 'reduce' });
    await openLongNames(page);
    await expect(page.getByRole('banner').getByText(TITLE)).toBeInViewport({ ratio: 1 });
    await check('Tools');
    await button(page, 'Document').tap();
    await check('Document');
    await button(page, 'Tools').tap();
    await toolList(page).getByText(NAME).tap();
    for (const [name, text] of Object.entries(TABS)) {
      await showTab(page, name);
      await expect(page.getByRole('tabpanel')).toContainText(text);
      await check(name);
    }
    await showTab(page, 'Try');
    await button(page, 'Send sample').tap();
    await expect(figure(page, 'MCP result')).toBeVisible();
    await page.getByRole('radio', { name: 'Live' }).tap();
    await check('Live');
    await showTab(page, 'Tool');
    for (const [name, text] of Object.entries(DIALOGS)) {
      await button(page, name).tap();
      await expect(page.getByRole('dialog', { name })).toContainText(text);
      await check(name);
      await page.getByRole('dialog').getByRole('button', { name: 'Close' }).tap();
    }
  });

  test(`at ${width} px so do a write's question, a new version and overlays`, async ({ page }) => {
    const check = async (screen: string) => expect.soft(await faultsOn(page), screen).toEqual([]);
    async function checkDialog(screen: string, text: string) {
      await expect(page.getByRole('dialog')).toContainText(text);
      await check(screen);
      await page.getByRole('dialog').getByRole('button', { name: 'Close' }).tap();
    }
    await page.setViewportSize({ width, height: 720 });
    await page.emulateMedia({ reducedMotion: 'reduce' });
    await openLongNames(page, {
      'toolwright.yaml': `version: 1\nsources: [{ document: openapi.json, exclude: [voidLabel] }]`,
    });
    await toolList(page).getByText(NAME).tap();
    await showTab(page, 'Try');
    await page.getByRole('radio', { name: 'Live' }).tap();
    await button(page, 'Send live').tap();
    await checkDialog('Write', 'Send the write');

    await openFiles(page, { 'openapi.json': JSON.stringify(NEXT, null, 2) });
    await expect(page.getByRole('region', { name: 'Review of the changes' })).toContainText('reprintLabel');
    await check('Changes');
    await button(page, 'Open').tap();
    await button(page, `Versions and backup of ${TITLE}`).tap();
    const name = page.getByRole('listitem', { name: TITLE }).getByRole('button').first();
    expect((await name.boundingBox()).width).toBeGreaterThanOrEqual(160);
    await checkDialog('APIs', 'Download a backup');

    await openFiles(page, { [OVERLAY_NAME]: OVERLAY });
    await expect(page.getByRole('region', { name: 'Overlays' })).toContainText('1 problem');
    await editor(page).focus();
    await page.keyboard.press('ControlOrMeta+Home');
    await page.keyboard.press('ArrowRight');
    await page.keyboard.insertText('"x-edited": true,');
    await expect(button(page, 'From my edits')).toBeVisible();
    await check('Overlays');
    await page.getByRole('region', { name: 'Overlays' }).getByText(OVERLAY_NAME).tap();
    await checkDialog('Overlay', 'matches nothing');
    await button(page, 'From my edits').tap();
    await checkDialog('Edits', 'x-edited');
  });
}

test('a toast takes room of its own, and covers no part of a pane', async ({ page }) => {
  await openLongNames(page);
  await toolList(page).getByText(NAME).tap();
  await showTab(page, 'Try');
  await button(page, 'Share').tap();
  const link = page.getByRole('dialog').getByRole('textbox').first();
  await expect(link).toHaveValue(/#v/);
  const address = await link.inputValue();
  await page.keyboard.press('Escape');
  await openFiles(page, { 'other.yaml': 'openapi: 3.1.0' });
  await expect(page.getByRole('banner')).not.toContainText(TITLE);
  await page.goto(address);
  const toast = page.locator('[data-sonner-toast]', { hasText: 'Opened a shared link' });
  await expect(toast).toBeInViewport({ ratio: 1 });
  const bottomOf = (box) => box.y + box.height;
  const [pane, switcher] = [page.getByRole('main'), page.getByRole('navigation', { name: 'Panes' })];
  await expect(async () => {
    expect(bottomOf(await pane.boundingBox())).toBeLessThanOrEqual((await toast.boundingBox()).y);
    expect(bottomOf(await toast.boundingBox())).toBeLessThanOrEqual((await switcher.boundingBox()).y);
  }).toPass();
});
