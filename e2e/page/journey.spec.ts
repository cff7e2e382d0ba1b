import type { Locator, Page } from '@playwright/test';
import { connect, toolNames } from '../support/clients.ts';
import { sendJson, startLoopback } from '../support/loopback.ts';
import {
  button,
  chooseTool,
  editor,
  expect,
  figure,
  paste,
  settingsYaml,
  showTab,
  test,
  toolCount,
  toolList,
  visit,
} from '../support/page.ts';
import { depotDocument } from './depot.fixture.ts';

test('from 1,200 operations to 15 tools in a client', async ({ page, site }) => {
  const api = await startLoopback((_, response) => sendJson(response, { from: 'the real API' }));
  await visit(page, site.address);
  expect(page.url()).not.toContain('launch');
  await paste(page, depotDocument(api.origin));
  await expect(toolCount(page)).toHaveText('1,200 of 1,200 operations');
  await expect(page.getByRole('button', { name: /tokens.*Search mode/ })).toBeVisible();
  expect(await toolList(page).getByRole('listitem').count()).toBeLessThan(40);

  await button(page, 'Start from none').click();
  await page.getByRole('searchbox', { name: 'Search tools' }).fill('invoices');
  await page.getByRole('checkbox', { name: 'Tag invoices' }).check();
  await expect(toolCount(page)).toHaveText('15 of 1,200 operations');
  await button(page, 'Reads only').click();
  await expect(toolCount(page)).toHaveText('6 of 1,200 operations');
  await button(page, 'Undo').click();
  await expect(toolCount(page)).toHaveText('15 of 1,200 operations');

  await chooseTool(page, 'create_invoices_drafts');
  await expect(editor(page)).toContainText('"operationId": "create_invoices_drafts"');
  await page.getByLabel('Tool name').fill('draft_invoice');
  await page.getByLabel('Tool description').fill('Start an invoice.');
  await button(page, 'Pin').click();
  await button(page, 'Fix account').click();
  await page.getByLabel('Value').fill('acme');
  await page.getByRole('radio', { name: 'All tools' }).check();
  await button(page, 'Fix').click();
  await expect(figure(page, 'HTTP request')).toContainText(`POST ${api.origin}/acme/invoices/drafts`);
  await expect(figure(page, 'MCP result')).toContainText('the sample');
  await expect(await settingsYaml(page)).toHaveValue(
    /tag:invoices.*account: acme.*name: draft_invoice.*description: Start an invoice\..*pinned: true/s,
  );

  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await button(page, `Allow ${api.host}`).click();
  await button(page, 'Allow').click();
  await expect(page.getByText(`${api.host} is allowed`)).toBeVisible();
  await button(page, 'Send live').click();
  await expect(page.getByRole('dialog')).toContainText(api.host);
  expect(api.seen).toEqual([]);
  await button(page, 'Send the write').click();
  await expect(figure(page, 'MCP result')).toContainText('the real API');
  expect(api.seen.map(({ method, url }) => `${method} ${url}`)).toEqual(['POST /acme/invoices/drafts']);

  await button(page, 'Connect').click();
  await button(page, 'Create endpoint').click();
  const url = await page.getByLabel('Endpoint URL').inputValue();
  await page.keyboard.press('Escape');
  const client = await connect({ url });
  expect(await toolNames(client)).toHaveLength(15);
  await page.getByRole('checkbox', { name: 'list_invoices_drafts' }).uncheck();
  await button(page, 'Update endpoint').click();
  await expect(page.getByText('at the same URL')).toBeVisible();
  expect(await toolNames(client)).toHaveLength(14);
  await button(page, 'Connect').click();
  await expect(page.getByRole('dialog')).toContainText(url);
  await client.close();

  await page.reload();
  await expect(toolCount(page)).toHaveText('14 of 1,200 operations');
  api.close();
});

/** Presses Tab, or Shift and Tab, until the control has the focus, and then the key. */
async function reach(page: Page, control: Locator, key?: string): Promise<void> {
  await expect(control).toBeVisible();
  for (let presses = 0; presses < 80; presses++) {
    const next = await control.evaluate((element) => {
      const focused = document.activeElement ?? document.body;
      if (focused === element) return undefined;
      return focused.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING ? 'Tab' : 'Shift+Tab';
    });
    if (!next) return key ? page.keyboard.press(key) : undefined;
    await page.keyboard.press(next);
  }
  throw new Error(`The keyboard cannot reach ${control}.`);
}

test('the journey with the keyboard alone', async ({ page, site }) => {
  const api = await startLoopback((_, response) => sendJson(response, { from: 'the real API' }));
  const { keyboard } = page;
  const tab = (name: string) => page.getByRole('tab', { name, exact: true });
  await visit(page, site.address);
  await page.evaluate((text) => navigator.clipboard.writeText(text), JSON.stringify(depotDocument(api.origin)));
  await keyboard.press('ControlOrMeta+v');
  await reach(page, button(page, 'Start from none'), 'Enter');
  await reach(page, page.getByRole('searchbox', { name: 'Search tools' }));
  await keyboard.type('invoices');
  await reach(page, page.getByRole('checkbox', { name: 'Tag invoices' }), 'Space');
  await expect(toolCount(page)).toHaveText('15 of 1,200 operations');
  await keyboard.press('End');
  await expect(page.getByRole('checkbox', { name: 'delete_invoices_payments' })).toBeFocused();
  await keyboard.press('Space');
  await expect(toolCount(page)).toHaveText('14 of 1,200 operations');
  await keyboard.press('ControlOrMeta+z');
  await expect(toolCount(page)).toHaveText('15 of 1,200 operations');

  for (const key of ['ArrowUp', 'Tab', 'Enter']) await keyboard.press(key);
  await expect(page.getByLabel('Tool name')).toHaveValue('update_invoices_payments');
  await reach(page, page.getByLabel('Tool name'), 'ControlOrMeta+a');
  await keyboard.type('amend_payment\n');
  await expect(toolList(page)).toContainText('amend_payment');
  await reach(page, button(page, 'Fix account'), 'Enter');
  await reach(page, page.getByLabel('Value'));
  await keyboard.type('acme\n');
  await expect(button(page, 'Free account')).toBeVisible();

  await reach(page, tab('Tool'), 'ArrowRight');
  await reach(page, page.getByRole('radio', { name: 'Sample' }), 'ArrowRight');
  await reach(page, button(page, `Allow ${api.host}`), 'Enter');
  await reach(page, button(page, 'Allow'), 'Enter');
  await expect(page.getByText(`${api.host} is allowed`)).toBeVisible();
  await reach(page, button(page, 'Send live'), 'Enter');
  await reach(page, button(page, 'Send the write'), 'Enter');
  await expect(figure(page, 'MCP result')).toContainText('the real API');
  expect(api.last().url).toBe('/acme/invoices/payments/id-1');

  await reach(page, tab('Try'));
  for (const shown of [
    'What a client gets: 15 tools',
    'Where the tokens go',
    'Problems 0',
    'Accepts it all',
    'Compare presets',
  ]) {
    await keyboard.press('ArrowRight');
    await expect(page.getByRole('tabpanel')).toContainText(shown);
  }
  for (const name of ['Connect', 'Export', 'Share', 'Open']) {
    await reach(page, button(page, name), 'Enter');
    await expect(page.getByRole('dialog', { name })).toBeVisible();
    await keyboard.press('Escape');
    await expect(button(page, name)).toBeFocused();
  }
  api.close();
});

test('a row that is unticked in the Ticked view keeps the focus until the view changes', async ({ page }) => {
  const [view, box] = [page.getByLabel('Show', { exact: true }), page.getByRole('checkbox', { name: 'getPostcard' })];
  await visit(page);
  await view.selectOption('Ticked');
  await box.press('Space');
  await expect(toolCount(page)).toHaveText('4 of 5 operations');
  await expect(box).toBeFocused();
  await view.selectOption('All');
  await view.selectOption('Ticked');
  await expect(box).toBeHidden();
});
