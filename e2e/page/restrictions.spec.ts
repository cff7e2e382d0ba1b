import { PETS } from '../../lib/export/export.fixture.ts';
import { decodeLink } from '../../lib/export/link.ts';
import { button, expect, settingsYaml, test, toolCount } from '../support/page.ts';
import { copyBy, dialog, expectUsableDialog, visitWith } from '../support/take-home.ts';

test('a link with stale restrictions opens whole, and nothing leaves until they are mended', async ({ page }) => {
  const stale = { exclude: ['userDelete', 'createPet'], operations: { listPets: { omit: ['debug'] } } };
  await visitWith(page, PETS, stale);
  await expect(toolCount(page)).toContainText('2');
  await button(page, 'Share').click();
  await expect(dialog(page, 'Share')).toContainText('userDelete matches no operation');
  await page.keyboard.press('Escape');

  await button(page, 'Use deleteUser').click();
  await expect(page.getByRole('alert').filter({ hasText: 'debug matches no argument' })).toBeVisible();
  await button(page, 'Remove the entry').click();
  await expect(await settingsYaml(page)).toHaveValue('exclude:\n  - deleteUser\n  - createPet');
  await expect(page.getByText('would stop a server')).toBeHidden();
});

test('a link holds no credential of the document or the settings, and the dialog says so', async ({ page }) => {
  const document = { ...PETS, servers: [{ url: 'https://me:hush@pets.example.com/v1?api_key=hush' }] };
  await visitWith(page, document, { headers: { 'X-Auth-Key': 'hush' } });
  await button(page, 'Share').click();
  await expect(dialog(page, 'Share')).toContainText('X-Auth-Key in headers looks like a credential');
  const link = await decodeLink(new URL(await copyBy(page, 'Copy link')).hash);
  expect(JSON.stringify(link)).not.toContain('hush');
  expect(link.settings.auth).toEqual({ 'X-Auth-Key': 'header:X-Auth-Key', api_key: 'query:api_key' });
  await expectUsableDialog(page);
});

test('a fixed credential stops an export and a link, and each dialog says what to do', async ({ page }) => {
  const paths = { '/a': { get: { parameters: [{ name: 'license_key', in: 'query' }] } } };
  await visitWith(page, { ...PETS, paths }, { fixed: { license_key: 'hush' } });
  for (const [name, action] of [
    ['Export', 'Download'],
    ['Share', 'Copy link'],
  ]) {
    await button(page, name).click();
    await expect(dialog(page, name).getByRole('alert')).toContainText(/This cannot be .*license_key.*under auth/);
    await expect(button(page, action)).toBeDisabled();
    await page.keyboard.press('Escape');
  }
});
