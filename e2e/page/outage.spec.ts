import type { Problem } from '../../lib/hosting/api-types.ts';
import { button, chooseTool, expect, figure, openExample, showTab, test, toolCount, visit } from '../support/page.ts';
import { copyBy, downloadBy, expectTitle } from '../support/take-home.ts';

const OUTAGE: Problem = { title: 'Unavailable', status: 503, code: 'unavailable', detail: 'The database is away.' };

test.use({ expectedErrors: /503/ });

test('while the API answers 503 the page says so, and all that needs no server works', async ({ page, context }) => {
  await context.route(/\/(api|mcp)\//, (route) =>
    route.fulfill({ status: 503, contentType: 'application/problem+json', body: JSON.stringify(OUTAGE) }),
  );
  await page.goto('/s/someStoredLink00000000');
  await expect(page.getByRole('dialog')).toContainText(OUTAGE.detail);
  await button(page, 'Go to my draft').click();
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await button(page, 'Send live').click();
  await expect(page.getByRole('tabpanel')).toContainText(OUTAGE.detail);
  await button(page, 'Connect').click();
  await button(page, 'Create endpoint').click();
  await expect(page.getByRole('dialog')).toContainText(OUTAGE.detail);
  await page.keyboard.press('Escape');

  await openExample(page, 'Field notes');
  await page.getByRole('checkbox', { name: 'deleteNote' }).uncheck();
  await expect(toolCount(page)).toHaveText('5 of 6 operations');
  await chooseTool(page, 'listNotebooks');
  await button(page, 'Send sample').click();
  await expect(figure(page, 'MCP result')).toContainText('HTTP 200');
  await button(page, 'Export').click();
  expect((await downloadBy(button(page, 'Download field-notes-mcp.zip'))).bytes.subarray(0, 2).toString()).toBe('PK');
  await page.keyboard.press('Escape');
  await button(page, 'Share').click();
  const link = await copyBy(page, 'Copy link');
  await page.goto('about:blank');
  await visit(page, link);
  await expectTitle(page, 'Field notes');
  await expect(toolCount(page)).toHaveText('5 of 6 operations');
});
