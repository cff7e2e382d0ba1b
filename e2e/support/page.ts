import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test as base, expect, type Page } from '@playwright/test';
import { type Site, startSite } from './site.ts';

export { expect };

/** In a stock Firefox, Playwright's `fill` assigns to `value`, which React takes for its own change and ignores. */
function fillByEditing(): void {
  const insert = (text: string) => void document.execCommand('insertText', false, text);
  Object.defineProperty(window, '__pw_bidiInsertText', { get: () => insert, set() {} });
}

/** Each worker has one playground, as `baseURL`. Any console error fails a test, unless `expectedErrors` matches it. */
export const test = base.extend<{ expectedErrors: RegExp | undefined; quietConsole: undefined }, { site: Site }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const site = await startSite();
      await use(site);
      await site.stop();
    },
    { scope: 'worker' },
  ],
  async context({ context, browserName }, use) {
    if (browserName === 'firefox') await context.addInitScript(fillByEditing);
    await use(context);
  },
  baseURL: ({ site }, use) => use(site.origin),
  expectedErrors: [undefined, { option: true }],
  quietConsole: [
    async ({ context, expectedErrors }, use) => {
      const errors: string[] = [];
      context.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
      context.on('weberror', (event) => errors.push(String(event.error())));
      await use(undefined);
      expect(errors.filter((text) => !expectedErrors?.test(text))).toEqual([]);
    },
    { auto: true },
  ],
});

/** For a test that stops the server, or needs one that nobody else has used. It may call loopback. */
export const testWithOwnSite = test.extend<{ ownSite: Site }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  ownSite: async ({}, use) => {
    const site = await startSite({ TOOLWRIGHT_ALLOW_HOSTS: '127.0.0.1' });
    await use(site);
    await site.stop();
  },
  baseURL: ({ ownSite }, use) => use(ownSite.origin),
});

export const toolCount = (page: Page) => page.getByRole('status', { name: 'Tool count' });
export const toolList = (page: Page) => page.getByRole('list', { name: 'Tools by tag' });
export const editor = (page: Page) => page.getByRole('textbox', { name: 'OpenAPI document' });
export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
export const figure = (page: Page, name: string) => page.getByRole('figure', { name, exact: true });
export const showTab = (page: Page, name: string) => page.getByRole('tab', { name, exact: true }).click();

/** Opens the page and waits for its first preview. */
export async function visit(page: Page, address = '/'): Promise<void> {
  await page.goto(address);
  await expect(toolCount(page)).toContainText('operations');
}

/** Pastes over the whole editor, through the real clipboard. An object is pasted as indented JSON. */
export async function paste(page: Page, document: string | object): Promise<void> {
  const text = typeof document === 'string' ? document : JSON.stringify(document, null, 2);
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await editor(page).focus();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.press('ControlOrMeta+v');
}

export async function openFiles(page: Page, files: Record<string, string | Uint8Array>): Promise<void> {
  await button(page, 'Open').click();
  const entries = Object.entries(files).map(([name, content]) => ({
    name,
    mimeType: '',
    buffer: Buffer.from(content),
  }));
  await page.getByLabel('Files', { exact: true }).setInputFiles(entries);
}

export async function openFolder(page: Page, folder: string): Promise<void> {
  await button(page, 'Open').click();
  const input = page.getByLabel('Folder', { exact: true });
  if (page.context().browser()?.browserType().name() !== 'firefox') return input.setInputFiles(folder);
  // WebDriver BiDi cannot choose a folder, so the input gets the files that Firefox's picker would give it.
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => ({ path: `${basename(folder)}/${path}`, bytes: [...readFileSync(join(folder, path))] }));
  await input.evaluate((element: HTMLInputElement, files) => {
    const transfer = new DataTransfer();
    for (const { path, bytes } of files) {
      const file = new File([new Uint8Array(bytes)], path.replace(/.*\//, ''));
      transfer.items.add(Object.defineProperty(file, 'webkitRelativePath', { value: path }));
    }
    element.files = transfer.files;
    element.dispatchEvent(new Event('change', { bubbles: true }));
  }, files);
}

export async function openExample(page: Page, name: string): Promise<void> {
  await button(page, 'Open').click();
  await page.getByRole('list', { name: 'Examples' }).getByRole('button', { name }).click();
}

export function chooseTool(page: Page, name: string): Promise<void> {
  return toolList(page)
    .getByRole('button')
    .filter({ has: page.getByText(name, { exact: true }) })
    .click();
}

export async function settingsYaml(page: Page) {
  await showTab(page, 'Settings');
  await page.getByRole('radio', { name: 'YAML' }).check();
  return page.getByRole('textbox', { name: 'Settings as YAML' });
}

/** Waits until some stored record holds this text. */
export async function expectStored(page: Page, text: string): Promise<void> {
  const stored = async () => JSON.stringify(await page.context().storageState({ indexedDB: true }));
  await expect.poll(stored).toContain(text);
}
