import { readFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import type { Locator, Page } from '@playwright/test';
import { unzipSync } from 'fflate';
import { encodeLink } from '../../lib/export/link.ts';
import { button, expect, toolCount } from './page.ts';

export const dialog = (page: Page, name: string) => page.getByRole('dialog', { name, exact: true });
export const choose = (page: Page, name: string) => page.getByRole('dialog').getByRole('tab', { name }).click();

/** Opens the page on a document with these settings. */
export async function visitWith(page: Page, document: any, settings = {}): Promise<void> {
  const fragment = await encodeLink({ source: { text: JSON.stringify(document, null, 2) }, settings, view: {} });
  await page.goto('about:blank');
  await page.goto(`/#${fragment}`);
  await expectTitle(page, document.info.title);
  await expect(toolCount(page)).toContainText('operation');
}

export function expectTitle(page: Page, title: string): Promise<void> {
  return expect(page.locator('header').first()).toContainText(title);
}

/** In the open Connect dialog. Gives the server's answer once its URL is shown. */
export async function createEndpoint(page: Page, name = 'Create endpoint') {
  const answered = page.waitForResponse('**/api/endpoints');
  await button(page, name).click();
  const created = await (await answered).json();
  await expect(page.getByLabel('Endpoint URL')).toHaveValue(created.url);
  return created;
}

export async function downloadBy(control: Locator): Promise<{ name: string; bytes: Buffer }> {
  const [download] = await Promise.all([control.page().waitForEvent('download'), control.click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** The files of a downloaded zip, which must all be in one folder of the zip's name. */
export function unzipFolder({ name, bytes }: { name: string; bytes: Buffer }): Record<string, Uint8Array> {
  const folder = name.replace(/\.zip$/, '/');
  const files = Object.entries(unzipSync(bytes));
  expect(files.map(([path]) => path).filter((path) => !path.startsWith(folder))).toEqual([]);
  return Object.fromEntries(files.map(([path, content]) => [path.slice(folder.length), content]));
}

export async function copyBy(page: Page, name: string): Promise<string> {
  await button(page, name).click();
  await expect(button(page, 'Copied').first()).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Collects the requests that could take a document out of the browser. */
export function watchUploads(page: Page): string[] {
  const uploads: string[] = [];
  page.context().on('request', (request) => {
    if (!['GET', 'HEAD'].includes(request.method()))
      uploads.push(`${request.method()} ${new URL(request.url()).pathname}`);
  });
  return uploads;
}

/** The open dialog has no serious accessibility fault in either theme, and fits a phone. */
export async function expectUsableDialog(page: Page): Promise<void> {
  for (const [colorScheme, width] of [
    ['dark', 390],
    ['light', 1440],
  ] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize({ width, height: 900 });
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    const { violations } = await new AxeBuilder({ page }).include('[role=dialog]').setLegacyMode().analyze();
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`)).toEqual([]);
    const outside = (controls: Element[]) =>
      controls.filter((at) => at.getBoundingClientRect().right > innerWidth).length;
    expect(await page.getByRole('dialog').locator('button, input').evaluateAll(outside)).toBe(0);
  }
}
