// Makes docs/screenshot.png from the built playground: npm run screenshot
import { chromium } from '@playwright/test';
import { browserOptions } from '../e2e/support/browser.ts';
import { startSite } from '../e2e/support/site.ts';

const site = await startSite();
const browser = await chromium.launch(browserOptions());
try {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 860 },
    deviceScaleFactor: 2,
    colorScheme: 'light',
  });
  await page.goto(site.origin);
  await page.getByRole('button', { name: /^getLighthouse/ }).click();
  await page.getByRole('figure', { name: 'MCP result' }).getByText('Gull Rock').waitFor();
  await page.locator('.cm-activeLine', { hasText: 'get:' }).waitFor();
  await page.getByRole('button', { name: /\d tokens in the tools/ }).waitFor();
  await page.waitForLoadState('networkidle');
  await page.mouse.move(0, 0);
  await page.screenshot({ path: 'docs/screenshot.png' });
} finally {
  await browser.close();
  await site.stop();
}
