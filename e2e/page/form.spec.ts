import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Page } from '@playwright/test';
import { folderWith } from '../support/cli.ts';
import { type Loopback, type Seen, startLoopback } from '../support/loopback.ts';
import { test as base, button, chooseTool, expect, figure, paste, showTab, visit } from '../support/page.ts';
import { comparable } from '../support/same-request.ts';

const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
const optional = (schema: object) => ({ anyOf: [schema, { type: 'null' }] });
const post = (operationId: string, type: string, schema: object) => ({
  post: { operationId, requestBody: { required: true, content: { [type]: { schema } } } },
});

/** As FastAPI writes a document. */
function ringingDocument(origin: string, ring: object = optional(string)) {
  const parameters = [
    { name: 'site', in: 'query', schema: optional(string) },
    { name: 'years', in: 'query', schema: optional({ type: 'array', items: integer }) },
    { name: 'code', in: 'query', schema: string },
  ];
  const properties = {
    ring,
    age: optional({ $ref: '#/components/schemas/Age' }),
    wing: { type: ['number', 'null'] },
    fee: { anyOf: [{ type: 'number' }, string] },
    counts: { type: 'object', additionalProperties: optional(integer) },
    extra: { type: 'object' },
  };
  const degrees = (title: string) => ({ type: 'number', title });
  const sighting = {
    type: 'object',
    properties: {
      place: { type: 'array', prefixItems: [degrees('North'), degrees('East')], items: false },
      wind: { oneOf: ['Calm', 'Gale'].map((title, force) => ({ const: force, title })) },
      ringer: { oneOf: [string, integer] },
      species: { anyOf: [string, { ...string, enum: ['tern', 'skua'] }] },
      nest: { type: 'object', properties: { eggs: integer } },
    },
  };
  const photo = { type: 'string', contentMediaType: 'application/octet-stream' };
  const upload = { type: 'object', properties: { photo: optional(photo), caption: optional(string) } };
  return {
    openapi: '3.1.0',
    info: { title: 'Ringing', version: '1' },
    servers: [{ url: origin }],
    paths: {
      '/birds': {
        get: { operationId: 'listBirds', parameters },
        ...post('addBird', 'application/json', { type: 'object', properties }),
      },
      '/sightings': post('addSighting', 'application/json', sighting),
      '/photos': post('addPhoto', 'multipart/form-data', upload),
      '/table': post('importTable', 'text/csv', string),
    },
    components: { schemas: { Age: { type: 'string', enum: ['chick', 'adult'] } } },
  };
}

const json = (page: Page) => page.getByRole('textbox', { name: 'Arguments as JSON' });
const field = (page: Page, name: string) => page.getByRole('tabpanel').getByLabel(name, { exact: true });

/** The page, on the Try tab and ready to call a recording API. */
const test = base.extend<{ api: Loopback }>({
  async api({ page, site }, use) {
    const api = await startLoopback();
    await visit(page, site.address);
    await paste(page, ringingDocument(api.origin));
    await chooseTool(page, 'listBirds');
    await showTab(page, 'Try');
    await page.getByRole('radio', { name: 'Live' }).check();
    await button(page, `Allow ${api.host}`).click();
    await button(page, 'Allow').click();
    await expect(page.getByText(`${api.host} is allowed`)).toBeVisible();
    await use(api);
    api.close();
  },
});

/** What the API gets when `act` is done, which by default is sending a write. */
async function received(page: Page, api: Loopback, act?: () => Promise<void>): Promise<Seen> {
  const before = api.seen.length;
  await (act
    ? act()
    : button(page, 'Send live')
        .click()
        .then(() => button(page, 'Send the write').click()));
  await expect.poll(() => api.seen.length).toBe(before + 1);
  await expect(button(page, 'Send live')).toBeEnabled();
  return api.last();
}

async function pasteInto(page: Page, name: string, text: string): Promise<void> {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await field(page, name).clear();
  await page.keyboard.press('ControlOrMeta+v');
}

test('an optional parameter is one input, Enter sends, and a blank item is left out', async ({ page, api }) => {
  await field(page, 'site').fill('dunes');
  await field(page, 'site').clear();
  await pasteInto(page, 'site', 'marsh\n');
  await button(page, 'Add years').click();
  for (const year of ['2019', '', '2021']) {
    await button(page, 'Add an item to years').click();
    await page.keyboard.type(year);
  }
  await field(page, 'code').fill('DN');
  const { url } = await received(page, api, () => page.keyboard.press('Enter'));
  expect(url).toBe('/birds?site=marsh&years=2019&years=2021&code=DN');
});

test('a body keeps its nulls, digits and keys, and nothing is sent while it is half typed', async ({ page, api }) => {
  await chooseTool(page, 'addBird');
  await json(page).fill('{"body":{"wing":1}}');
  await button(page, 'Send ring as null').click();
  await field(page, 'age').selectOption('adult');
  await field(page, 'fee').pressSequentially('12.50');
  await button(page, 'Add extra').click();
  await button(page, 'Add a key to extra').click();
  await page.keyboard.type('id');
  await field(page, 'id').fill('9007199254740993');
  await button(page, 'Add counts').click();
  await button(page, 'Add a key to counts').click();
  await expect(field(page, 'the new key')).toHaveValue('');
  await field(page, 'the new key').fill('3');
  await expect(button(page, 'Send live')).toBeDisabled();
  await page.getByLabel('Key', { exact: true }).first().fill('eggs');

  await field(page, 'wing').fill('1e');
  await page.keyboard.press('Enter');
  await expect(page.getByText('body.wing: This is not a number.')).toBeVisible();
  await expect(page.getByRole('dialog')).toBeHidden();
  await field(page, 'wing').fill('0.1234567890123456789');

  const good = await json(page).inputValue();
  await json(page).fill(good.slice(0, -1));
  await showTab(page, 'Tool');
  await showTab(page, 'Try');
  await expect(json(page)).toHaveValue(good.slice(0, -1));
  await expect(button(page, 'Send live')).toBeDisabled();
  await json(page).fill(good);

  await page.getByLabel('Key', { exact: true }).first().fill('chicks');
  await page.keyboard.press('Enter');
  const { body } = await received(page, api, () => button(page, 'Send the write').click());
  expect(String(body)).toBe(
    '{"wing":0.1234567890123456789,"ring":null,"age":"adult","fee":"12.50","extra":{"id":9007199254740993},"counts":{"chicks":3}}',
  );
});

test('the form has a control for tuples, named and listed values, a number among text, and any null', async ({
  page,
  api,
}) => {
  await chooseTool(page, 'addSighting');
  await json(page).fill('{"body":{"nest":null}}');
  await button(page, 'Send nest as null').click();
  await button(page, 'Add place').press('Enter');
  await expect(field(page, 'North')).toBeFocused();
  await expect(button(page, 'Add an item to place')).toBeHidden();
  await button(page, 'Remove East').press('Enter');
  await expect(button(page, 'Add an item to place')).toBeFocused();
  await button(page, 'Remove place').press('Enter');
  await expect(button(page, 'Add place')).toBeFocused();
  await page.keyboard.press('Enter');
  await page.keyboard.type('54');
  await field(page, 'East').fill('8');

  await field(page, 'wind').selectOption({ label: '1 (Gale)' });
  await field(page, 'ringer').fill('7');
  await expect(button(page, 'Send ringer as text')).toHaveAttribute('aria-pressed', 'true');
  await button(page, 'Send ringer as text').click();
  await field(page, 'Listed values of species').selectOption({ label: 'skua' });
  expect(String((await received(page, api)).body)).toBe('{"place":[54,8],"wind":1,"ringer":7,"species":"skua"}');

  await page.setViewportSize({ width: 1280, height: 500 });
  await button(page, 'Reset').click();
  await field(page, 'wind').focus();
  for (let presses = 0; presses < 4; presses++) {
    await page.keyboard.press('Tab');
    const [focused, send] = await Promise.all(
      [page.locator(':focus'), button(page, 'Send live')].map((each) => each.boundingBox()),
    );
    expect(focused.y + focused.height).toBeLessThan(send.y);
  }
});

test('a corrected file goes with its new bytes, and the copied curl line sends the same', async ({ page, api }) => {
  const folder = folderWith();
  const path = join(folder.path, 'tern.png');
  await chooseTool(page, 'addPhoto');
  await json(page).fill('{"body":{}}');
  await field(page, 'caption').fill(`@it's $(a tern)`);
  for (const size of [300, 400]) {
    writeFileSync(path, Buffer.alloc(size, size));
    await field(page, 'photo').setInputFiles(path);
    await expect(page.getByText(`tern.png · ${size} B`)).toBeVisible();
    // With a value left in it, a browser's file dialog would report no change for the same path.
    await expect(field(page, 'photo')).toHaveValue('');
  }
  await button(page, 'Send live').click();
  await expect(page.getByRole('dialog')).toContainText('"base64": "(file 1, 400 B)"');
  const sent = await received(page, api, () => button(page, 'Send the write').click());
  const parts = await new Response(sent.body, { headers: sent.headers as any }).formData();
  expect(Buffer.from(await (parts.get('photo') as File).arrayBuffer())).toEqual(Buffer.alloc(400, 400));
  await expect(figure(page, 'HTTP request')).toContainText(/name="caption".*a tern.*\(400 bytes of tern.png\)/s);

  await button(page, 'Copy as curl').click();
  await expect(button(page, 'Copied')).toBeVisible();
  const curl = await page.evaluate(() => navigator.clipboard.readText());
  const again = await received(page, api, async () => {
    await promisify(execFile)('sh', ['-c', curl], { cwd: folder.path, env: { PATH: process.env.PATH } });
  });
  expect(comparable(again)).toEqual(comparable(sent));
  folder.remove();
});

test('a text body keeps pasted and typed line breaks', async ({ page, api }) => {
  await chooseTool(page, 'importTable');
  await pasteInto(page, 'body', 'ring,age\nA1,chick');
  await page.keyboard.type('\nB2,adult\n');
  expect(String((await received(page, api)).body)).toBe('ring,age\nA1,chick\nB2,adult\n');
});

test('typed arguments outlast an edit to the schema, and call_write_tool follows the operation', async ({
  page,
  api,
}) => {
  await chooseTool(page, 'addBird');
  await json(page).fill('{"body":{}}');
  await field(page, 'ring').fill('42');
  await paste(page, ringingDocument(api.origin, { ...integer, description: 'Digits only.' }));
  await button(page, 'Finish the review').click();
  await showTab(page, 'Try');
  await expect(page.getByRole('tabpanel').getByText('Digits only.')).toBeVisible();
  await expect(field(page, 'ring')).toHaveValue('42');
  await page.getByRole('radio', { name: 'Live' }).check();
  expect(String((await received(page, api)).body)).toBe('{"ring":42}');

  await button(page, 'search mode').click();
  await page.getByLabel('Tool to call').selectOption('call_write_tool');
  await field(page, 'ring').fill('7');
  expect(String((await received(page, api)).body)).toBe('{"ring":7}');
  await chooseTool(page, 'importTable');
  await expect(page.getByLabel('Tool to call')).toHaveValue('importTable');
  await page.getByLabel('Tool to call').selectOption('call_write_tool');
  await field(page, 'body').fill('a,b');
  const { url, body } = await received(page, api);
  expect([url, String(body)]).toEqual(['/table', 'a,b']);
});

test('a very long pasted body stays out of the text area, and is sent whole', async ({ page, api }) => {
  const table = 'ring,bird,place\n'.repeat(40_000);
  await chooseTool(page, 'importTable');
  await page.evaluate((text) => navigator.clipboard.writeText(text), table);
  await field(page, 'body').fill('');
  await page.keyboard.press('ControlOrMeta+v');
  await expect(page.getByRole('figure', { name: 'Too long to edit here' })).toBeVisible();
  expect(String((await received(page, api)).body)).toBe(table);
  await button(page, 'Clear').first().click();
  await expect(field(page, 'body')).toHaveValue('');
});

test('a sample answers with the example that a reference points to', async ({ page }) => {
  const examples = { one: { value: { $ref: '#/components/examples/tern' } } };
  const responses = { 200: { description: 'A bird', content: { 'application/json': { examples } } } };
  await visit(page);
  await paste(page, {
    ...ringingDocument('https://ringing.example.com'),
    paths: { '/bird': { get: { operationId: 'getBird', responses } } },
    components: { examples: { tern: { value: { species: 'Tern' } } } },
  });
  await chooseTool(page, 'getBird');
  await showTab(page, 'Try');
  await button(page, 'Send sample').click();
  await expect(figure(page, 'MCP result')).toContainText('{"species":"Tern"}');
});
