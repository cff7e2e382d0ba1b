import { readFileSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { PETS } from '../lib/export/export.fixture.ts';
import { folderWith, runCli } from './support/cli.ts';
import { connect, namesAt, toolNames } from './support/clients.ts';
import { startLoopback } from './support/loopback.ts';
import { button, expect, expectStored, test, toolCount, toolList, visit } from './support/page.ts';
import {
  choose,
  copyBy,
  dialog,
  downloadBy,
  expectUsableDialog,
  visitWith,
  watchUploads,
} from './support/take-home.ts';

const CLIENTS = {
  'claude-desktop': 'Claude Desktop',
  'claude-code': 'Claude Code',
  cursor: 'Cursor',
  vscode: 'VS Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  windsurf: 'Windsurf',
};

test('an endpoint is made on a click, follows edits at the same URL, is remembered, and can be deleted', async ({
  page,
}) => {
  const uploads = watchUploads(page);
  await visitWith(page, PETS);
  await button(page, 'Connect').click();
  await page.getByRole('radio', { name: 'Sample' }).check();
  await expect(dialog(page, 'Connect')).toContainText('This uploads the document');
  expect(uploads).toEqual([]);
  await button(page, 'Create endpoint').click();
  const url = await page.getByLabel('Endpoint URL').inputValue();
  expect(await copyBy(page, 'Copy command')).toContain(url);
  expect(await namesAt(url)).toEqual(['listPets', 'createPet', 'deleteUser']);

  await page.keyboard.press('Escape');
  await toolList(page).getByRole('checkbox', { name: 'deleteUser' }).click();
  await expect(toolCount(page)).toContainText('2 of 3');
  await button(page, 'Connect').click();
  await expect(button(page, 'Update endpoint')).toBeVisible();
  await expectUsableDialog(page);
  await button(page, 'Update endpoint').click();
  await expect(button(page, 'Update endpoint')).toBeHidden();
  expect(await namesAt(url)).toEqual(['listPets', 'createPet']);

  await visit(page);
  await button(page, 'Connect').click();
  await choose(page, 'Your endpoints');
  await button(page, 'Delete Pet Shop API').click();
  await button(page, 'Delete for everyone').click();
  await expect(button(page, 'Create endpoint')).toBeVisible();
  await expect(namesAt(url)).rejects.toThrow();
});

test("a live endpoint reaches an API on this machine once it is allowed, with the config's credential header", async ({
  page,
  site,
}) => {
  const api = await startLoopback();
  await visit(page, site.address);
  await visitWith(page, PETS, { baseUrl: api.origin });
  await button(page, 'Connect').click();
  await choose(page, 'Windsurf');
  await button(page, 'Create endpoint').click();
  await button(page, `Allow ${api.host}`).click();
  await button(page, 'Allow').click();
  await expect(button(page, `Allow ${api.host}`)).toBeHidden();
  const config = (await copyBy(page, 'Copy config')).replace('${env:TOOLWRIGHT_CREDENTIAL_PET_SHOP_APIKEY}', 'my-key');
  const { url, headers } = JSON.parse(config).mcpServers['pet-shop'];
  const client = await connect({ url, headers });
  await client.callTool({ name: 'listPets', arguments: {} });
  expect(api.last().headers['x-api-key']).toBe('my-key');
  await client.close();
  api.close();
});

test("each client's config for a bundle has the bytes of `toolwright export`", async ({ page }) => {
  const serverPath = "C:\\Users\\José O'Neil\\pets";
  const folder = folderWith({ 'openapi.json': PETS });
  const uploads = watchUploads(page);
  await visitWith(page, PETS);
  await button(page, 'Connect').click();
  await page.getByRole('radio', { name: 'Bundle' }).check();
  await page.getByLabel('Path to server.mjs').fill(serverPath);
  for (const [target, label] of Object.entries(CLIENTS)) {
    const { stdout } = await runCli([
      'export',
      folder.file('openapi.json'),
      '--target',
      target,
      '--out',
      folder.path,
      '--server-path',
      serverPath,
    ]);
    await choose(page, label);
    const { bytes } = await downloadBy(button(page, `Save ${stdout.trim().slice(folder.path.length + 1)}`));
    expect(bytes.toString()).toBe(readFileSync(stdout.trim(), 'utf8'));
    await expect(button(page, `Add to ${label}`)).toHaveCount(target === 'cursor' || target === 'vscode' ? 1 : 0);
  }
  folder.remove();
  expect(uploads).toEqual([]);
});

test('a path to the bundle as a terminal copies it starts the server, and is remembered', async ({ page }) => {
  await visitWith(page, PETS);
  await button(page, 'Connect').click();
  await choose(page, 'Windsurf');
  await page.getByRole('radio', { name: 'Bundle' }).check();
  const files = Object.entries(unzipSync((await downloadBy(button(page, 'Download bundle'))).bytes));
  const folder = folderWith(Object.fromEntries(files.map(([path, bytes]) => [`my files/${path}`, bytes])));
  const escaped = folder.file('my\\ files/pet-shop-mcp/server.mjs');
  await page.getByLabel('Path to server.mjs').fill(escaped);
  await expectStored(page, 'Pet Shop API');

  await visit(page);
  await button(page, 'Connect').click();
  await page.getByRole('radio', { name: 'Bundle' }).check();
  await expect(page.getByLabel('Path to server.mjs')).toHaveValue(escaped);
  const { args } = JSON.parse(await copyBy(page, 'Copy config')).mcpServers['pet-shop'];
  const client = await connect({ command: process.execPath, args });
  expect(await toolNames(client)).toEqual(['listPets', 'createPet', 'deleteUser']);
  await client.close();
  folder.remove();
});

test('Claude Desktop is offered the extension first, by keyboard too', async ({ page }) => {
  await visitWith(page, PETS);
  await button(page, 'Connect').press('Enter');
  await expect(page.getByRole('tab', { name: 'Claude Code' })).toBeFocused();
  await page.keyboard.press('ArrowDown');
  const { name, bytes } = await downloadBy(button(page, 'Download extension'));
  expect([name, Object.keys(unzipSync(bytes))]).toEqual([
    'pet-shop.mcpb',
    expect.arrayContaining(['manifest.json', 'server.mjs']),
  ]);
  await page.keyboard.press('Escape');
  await expect(button(page, 'Connect')).toBeFocused();
});

test("a server of one's own gets its token from a variable", async ({ page }) => {
  await visitWith(page, PETS);
  await button(page, 'Connect').click();
  await page.getByRole('radio', { name: 'Your server' }).check();
  await page.getByLabel('URL of the server').fill('https://pets.example.com/mcp');
  await expect(dialog(page, 'Connect')).toContainText('"Authorization": "Bearer ${TOOLWRIGHT_TOKEN_PET_SHOP:-}"');
  await expectUsableDialog(page);
  await page.getByLabel('Variable that holds its token').fill('');
  await expect(dialog(page, 'Connect')).not.toContainText('Authorization');
});

test('a document that keeps changing is served from its URL, unless that may hold a secret', async ({ page }) => {
  await visitWith(page, PETS, { readOnly: true });
  await button(page, 'Connect').click();
  await page.getByRole('radio', { name: 'From a URL' }).check();
  await page.getByLabel('URL of the document').fill('https://pets.example.com/spec?key=1');
  await expect(dialog(page, 'Connect').getByRole('alert')).toContainText('no query or password');
  await page.getByLabel('URL of the document').fill('https://pets.example.com/spec');
  await expect(dialog(page, 'Connect')).toContainText('npm install -g ./toolwright-');
  expect(await copyBy(page, 'Copy command')).toMatch(/"serve","https:\/\/pets.example.com\/spec",.*readOnly/);
});

test('a live endpoint warns when the document names no server', async ({ page }) => {
  await visitWith(page, { ...PETS, servers: [] });
  await button(page, 'Connect').click();
  await expect(page.getByText('There is no server to call')).toBeVisible();
  await dialog(page, 'Connect').getByRole('radio', { name: 'Sample' }).click();
  await expect(page.getByText('There is no server to call')).toBeHidden();
});
