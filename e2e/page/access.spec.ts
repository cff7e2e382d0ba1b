import AxeBuilder from '@axe-core/playwright';
import type { Page } from '@playwright/test';
import { button, expect, figure, openExample, showTab, test, toolList, visit } from '../support/page.ts';

/** Each tab, and text that it shows once it has loaded. */
const TABS = {
  Tool: 'MCP result',
  Try: 'Send sample',
  'tools/list': 'inputSchema',
  Context: 'o200k',
  Checks: 'Skipped',
  Clients: 'Windsurf',
  Settings: 'maxResultChars',
};
const DIALOGS = ['Open', 'Share', 'Export', 'Connect'];

async function everyScreen(page: Page, check: (screen: string) => Promise<void>): Promise<void> {
  for (const [name, text] of Object.entries(TABS)) {
    await showTab(page, name);
    await expect(page.getByRole('tabpanel')).toContainText(text);
    if (name === 'Try') {
      await button(page, 'Send sample').click();
      await expect(figure(page, 'MCP result')).toBeVisible();
      await page.getByRole('radio', { name: 'Live' }).check();
    }
    await check(name);
  }
  for (const name of DIALOGS) {
    await button(page, name).click();
    await expect(page.getByRole('dialog', { name })).toBeVisible();
    await check(name);
    await page.keyboard.press('Escape');
  }
}

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await visit(page);
    await openExample(page, 'Field notes');
    await toolList(page).getByText('createNote', { exact: true }).click();
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    await everyScreen(page, async (screen) => {
      // The rest of the page is the same on every screen, so it is checked on the first.
      const scope = screen === 'Tool' ? 'html' : DIALOGS.includes(screen) ? '[role=dialog]' : '[role=tabpanel]';
      const { violations } = await new AxeBuilder({ page })
        .include(scope)
        .setLegacyMode()
        .options({ resultTypes: ['violations'] })
        .analyze();
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      expect
        .soft(
          serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`),
          screen,
        )
        .toEqual([]);
    });
  });
}

test('at 390 px everything can be reached, and nothing is cut off', async ({ page }) => {
  const fits = async (screen: string) => {
    const cut = await page
      .locator('button, input, select, textarea')
      .evaluateAll((controls) =>
        controls
          .filter((control) => control.getBoundingClientRect().right > innerWidth + 1)
          .map(({ outerHTML }) => outerHTML),
      );
    expect.soft(cut, screen).toEqual([]);
  };
  await page.setViewportSize({ width: 390, height: 780 });
  await visit(page);
  await fits('Tools');
  await button(page, 'Document').click();
  await expect(page.getByRole('textbox', { name: 'OpenAPI document' })).toBeInViewport();
  await fits('Document');
  await button(page, 'Tools').click();
  await toolList(page).getByText('createLighthouse').click();
  await everyScreen(page, fits);
});
