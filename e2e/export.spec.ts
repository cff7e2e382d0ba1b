import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { AWKWARD_DOCUMENT, AWKWARD_SETTINGS, PETS } from '../lib/export/export.fixture.ts';
import { decodeLink } from '../lib/export/link.ts';
import { SCENARIOS } from './behaviour/cases.ts';
import { runScenario } from './behaviour/run.ts';
import { commandOf, folderWith, runCli, startHttp } from './support/cli.ts';
import { button, editor, expect, openFiles, paste, showTab, test, toolCount, toolList } from './support/page.ts';
import {
  choose,
  copyBy,
  dialog,
  downloadBy,
  expectTitle,
  expectUsableDialog,
  unzipFolder,
  visitWith,
  watchUploads,
} from './support/take-home.ts';

const TARGETS = {
  bundle: 'Server bundle',
  mcpb: 'Claude extension',
  config: 'Settings',
  tools: 'Tool list',
  oas2mcp: 'oas2mcp',
  arion: 'Arion',
};

async function download(page, target) {
  await choose(page, TARGETS[target]);
  return downloadBy(dialog(page, 'Export').getByRole('button', { name: /^Download \S/ }));
}

async function goBack(page) {
  // The notice of an earlier draft may still be fading.
  await expect(button(page, 'Go back')).toHaveCount(1);
  await button(page, 'Go back').click();
}

const base64 = (files) =>
  Object.fromEntries(Object.entries<any>(files).map(([path, bytes]) => [path, Buffer.from(bytes).toString('base64')]));

function filesIn(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  );
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path))]));
}

for (const transport of ['stdio', 'HTTP']) {
  for (const scenario of SCENARIOS) {
    test(`a downloaded bundle, over ${transport}: ${scenario.name}`, ({ page }) =>
      runScenario(scenario, async ({ document, settings, upstream, env, headers }) => {
        await visitWith(page, document, settings);
        await button(page, 'Export').click();
        const folder = folderWith(unzipFolder(await download(page, 'bundle')));
        const [script, args] = [folder.file('server.mjs'), upstream === 'sample' ? ['--sample'] : []];
        if (transport === 'stdio') return { address: commandOf(args, { script, env, cwd: '/' }), close: folder.remove };
        const server = await startHttp(args, { script, cwd: '/' });
        return { address: { url: server.url, headers }, close: () => server.stop().then(folder.remove) };
      }));
  }
}

test.describe('in another time zone and language', () => {
  test.use({ timezoneId: 'Pacific/Chatham', locale: 'tr-TR' });

  test('every download has the bytes of `toolwright export`, and nothing is uploaded', async ({ page }) => {
    const uploads = watchUploads(page);
    await visitWith(page, AWKWARD_DOCUMENT, AWKWARD_SETTINGS);
    await button(page, 'Export').click();
    const folder = folderWith({ 'openapi.yaml': AWKWARD_DOCUMENT });
    for (const target of Object.keys(TARGETS)) {
      const out = target === 'config' ? folder.path : folder.file(target);
      const flags = ['--target', target, '--out', out, '--settings', JSON.stringify(AWKWARD_SETTINGS)];
      const [{ name, bytes }] = await Promise.all([
        download(page, target),
        runCli(['export', folder.file('openapi.yaml'), ...flags]),
      ]);
      if (name.endsWith('.zip')) expect(base64(unzipFolder({ name, bytes })), target).toEqual(base64(filesIn(out)));
      else expect(bytes.equals(readFileSync(join(out, name))), target).toBe(true);
    }
    folder.remove();
    expect(uploads).toEqual([]);
  });
});

test('no export, config or link holds a credential typed into the page', async ({ page }) => {
  const secret = 'typed-secret-4711';
  await visitWith(page, PETS);
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await page.locator('input[type=password]').fill(secret);
  await button(page, 'Export').click();
  for (const target of Object.keys(TARGETS)) {
    const { name, bytes } = await download(page, target);
    const contents = /\.(zip|mcpb)$/.test(name) ? Object.values(unzipSync(bytes)) : [bytes];
    expect(Buffer.concat(contents).includes(secret), target).toBe(false);
  }
  await page.keyboard.press('Escape');
  await button(page, 'Connect').click();
  await expect(dialog(page, 'Connect')).toContainText('Toolwright-Credential-apiKey');
  await expect(dialog(page, 'Connect')).not.toContainText(secret);
  await page.keyboard.press('Escape');
  await button(page, 'Share').click();
  expect(JSON.stringify(await decodeLink(new URL(await copyBy(page, 'Copy link')).hash))).not.toContain(secret);
});

test('a dropped bundle or config brings the work back, and the earlier draft can be had again', async ({ page }) => {
  await visitWith(page, PETS, { namespace: 'shop', exclude: ['tag:admin'] });
  await button(page, 'Export').click();
  const [bundle, config] = [await download(page, 'bundle'), await download(page, 'config')];
  await page.keyboard.press('Escape');

  await visitWith(page, PETS, { namespace: 'other' });
  await openFiles(page, { [config.name]: config.bytes });
  await button(page, 'Apply to Pet Shop API').click();
  await expect(toolList(page)).toContainText('shop_listPets');
  await expect(toolCount(page)).toContainText('2 of 3');
  await goBack(page);
  await expect(toolList(page)).toContainText('other_listPets');

  await paste(page, { ...PETS, info: { title: 'Mine' }, paths: { '/mine': { get: {} } } });
  await expectTitle(page, 'Mine');
  await openFiles(page, { [bundle.name]: bundle.bytes });
  await expect(toolList(page)).toContainText('shop_createPet');
  await goBack(page);
  await expectTitle(page, 'Mine');
});

test("a gateway's gaps and each file can be read before downloading", async ({ page }) => {
  await visitWith(page, PETS, { retries: 2 });
  await button(page, 'Export').click();
  await choose(page, '.env.example');
  await expect(dialog(page, 'Export')).toContainText('TOOLWRIGHT_CREDENTIAL_APIKEY=');
  await choose(page, 'Arion');
  await expect(dialog(page, 'Export')).toContainText(/cannot do with this API.*upstream credential.*retries/);
  await expectUsableDialog(page);
});

test('a broken document is not exported as its last good version', async ({ page }) => {
  await visitWith(page, PETS);
  await editor(page).press('ControlOrMeta+End');
  await page.keyboard.type('{');
  await button(page, 'Export').click();
  await expect(dialog(page, 'Export').getByRole('alert')).toContainText('The document has an error');
  await expect(button(page, 'Download')).toBeDisabled();
});
