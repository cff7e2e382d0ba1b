import type { Page } from '@playwright/test';
import { DEMO_KEY } from '../../lib/samples/demo/origin.ts';
import { notesDocument } from '../behaviour/notes-api.ts';
import { startLoopback } from '../support/loopback.ts';
import { button, chooseTool, expect, figure, openExample, paste, showTab, test, visit } from '../support/page.ts';

const json = (page: Page) => page.getByRole('textbox', { name: 'Arguments as JSON' });
const field = (page: Page, name: string) => page.getByRole('tabpanel').getByLabel(name, { exact: true });
const expectArguments = (page: Page, value: object) =>
  expect.poll(async () => JSON.parse(await json(page).inputValue())).toEqual(value);

test('the form sends only what was touched, and takes unions, lists, recursion and files', async ({ page }) => {
  await visit(page);
  await openExample(page, 'Field notes');
  await chooseTool(page, 'createNote');
  await showTab(page, 'Try');
  await json(page).fill('{"notebookId":"n","body":{"title":"T","blocks":[]}}');
  await button(page, 'Add an item to blocks').click();
  await field(page, 'Kind of item 1').selectOption({ label: 'Sighting' });
  await field(page, 'species').fill('Dunlin');
  await field(page, 'count').fill('12');
  await expectArguments(page, {
    notebookId: 'n',
    body: { title: 'T', blocks: [{ kind: 'Sighting', species: 'Dunlin', count: 12 }] },
  });
  await field(page, 'count').fill('');
  await field(page, 'starred').selectOption('false');
  await page.getByLabel('Status to answer with').selectOption('409');
  await button(page, 'Send sample').click();
  await expect(figure(page, 'MCP result')).toContainText('This notebook is archived.');
  await expect(page.getByText('409 · write refused')).toBeVisible();
  const sent = JSON.parse((await figure(page, 'HTTP request').innerText()).split('\n\n')[1]);
  expect(sent).toEqual({ title: 'T', starred: false, blocks: [{ kind: 'Sighting', species: 'Dunlin' }] });

  await chooseTool(page, 'createNotebook');
  await expectArguments(page, { body: { name: 'Coast path' } });
  await field(page, 'name').fill('Top');
  await button(page, 'Add children').click();
  await button(page, 'Add an item to children').click();
  await field(page, 'name').last().fill('Inner');
  await expectArguments(page, { body: { name: 'Top', children: [{ name: 'Inner' }] } });
  await button(page, 'Remove children').click();
  await expectArguments(page, { body: { name: 'Top' } });

  await chooseTool(page, 'attachFile');
  await field(page, 'file').setInputFiles({ name: 'call.txt', mimeType: 'text/plain', buffer: Buffer.from('cur-lee') });
  await expect(json(page)).toHaveValue(/"base64": "\(file 1, 7 B\)",\s+"filename": "call.txt"/);
  await button(page, 'Send sample').click();
  await expect(figure(page, 'HTTP request')).toContainText('multipart/form-data');
});

test('the demo API answers live, with its key masked and never stored', async ({ page }) => {
  await visit(page);
  await chooseTool(page, 'readLogbook');
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await expect(page.getByText('This uploads the document')).toBeVisible();
  await button(page, 'Send live').click();
  await expect(figure(page, 'MCP result')).toContainText('HTTP 401');
  await page.getByLabel('keeperKey').fill(DEMO_KEY);
  await button(page, 'Replay').click();
  await expect(figure(page, 'MCP result')).toContainText('HTTP 200');
  await button(page, 'Copy as curl').click();
  await expect(button(page, 'Copied')).toBeVisible();
  const curl = await page.evaluate(() => navigator.clipboard.readText());
  expect(curl).toMatch(/^curl .*gull-rock\/logbook.*x-keeper-key/s);
  const stored = await page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));
  expect(curl + stored).not.toContain(DEMO_KEY);

  await chooseTool(page, 'getPostcard');
  await expect(page.getByRole('heading', { name: 'getPostcard' })).toBeVisible();
  await button(page, 'Send live').click();
  await expect(figure(page, 'MCP result').getByRole('img')).not.toHaveJSProperty('naturalWidth', 0);
});

test('without the launch token a local API is refused, and a credential does not follow a new server', async ({
  page,
}) => {
  const api = await startLoopback();
  await visit(page);
  await paste(page, notesDocument(api.origin));
  await chooseTool(page, 'getAccount');
  await showTab(page, 'Try');
  await page.getByRole('radio', { name: 'Live' }).check();
  await page.getByLabel('apiKey').fill('a-secret');
  await button(page, 'Send live').click();
  await expect(figure(page, 'MCP result')).toContainText(`--allow-host ${api.host}`);
  await expect(page.getByRole('tabpanel')).toContainText('That button is there for whoever started this server');
  await expect(button(page, `Allow ${api.host}`)).toHaveCount(0);
  expect(api.seen).toEqual([]);
  await page.getByLabel('Base URL').fill('https://elsewhere.example.com');
  await page.getByLabel('Base URL').blur();
  await expect(page.getByLabel('apiKey')).toHaveValue('');

  await chooseTool(page, 'listNotes');
  await button(page, 'Bearer token').click();
  await expect(page.getByLabel('token: Token')).toBeVisible();
  api.close();
});

test('search mode and code mode run in the browser', async ({ page }) => {
  await visit(page);
  await chooseTool(page, 'getLighthouse');
  await showTab(page, 'Try');
  await button(page, 'search mode').click();
  await field(page, 'query').fill('logbook');
  await button(page, 'Send sample').click();
  await expect(figure(page, 'MCP result')).toContainText('readLogbook(');
  await button(page, 'code mode').click();
  await field(page, 'code').fill("const { height } = await tools.getLighthouse({ id: 'x' });\nreturn height * 1000;");
  await button(page, 'Send sample').click();
  await expect(figure(page, 'MCP result')).toContainText('31000');
  await expect(figure(page, 'HTTP request')).toContainText('/lighthouses/x');
});

test('numbers that are typed into the JSON view go out with every digit', async ({ page }) => {
  const body = '{"n":1.234567890123456789,"open":[123456789012345678901,"123456789012345678901"]}';
  const schema = { type: 'object', properties: { n: { type: 'number' } } };
  const post = { operationId: 'save', requestBody: { content: { 'application/json': { schema } } } };
  await visit(page);
  await paste(
    page,
    JSON.stringify({ openapi: '3.1.0', info: { title: 'N', version: '1' }, paths: { '/n': { post } } }),
  );
  await chooseTool(page, 'save');
  await showTab(page, 'Try');
  await json(page).fill(`{"body":${body}}`);
  await button(page, 'Send sample').click();
  await expect(figure(page, 'HTTP request')).toContainText(/"n": ?1.234567890123456789,/);
  await expect(figure(page, 'HTTP request')).toContainText(/\[\s*123456789012345678901,\s*"123456789012345678901"/);
});

test('a call that only the document refuses can be let through', async ({ page }) => {
  await visit(page);
  await chooseTool(page, 'listLighthouses');
  await showTab(page, 'Try');
  await json(page).fill('{"rack":"a"}');
  await button(page, 'Send sample').click();
  await expect(figure(page, 'MCP result')).toContainText('`rack`: no such argument');
  await button(page, 'Stop checking this tool').click();
  await expect(button(page, 'Check it again')).toBeVisible();
  await expectArguments(page, { rack: 'a' });
  await button(page, 'Send sample').click();
  await expect(figure(page, 'HTTP request')).toContainText('?rack=a');

  await chooseTool(page, 'readLogbook');
  await json(page).fill(JSON.stringify({ ...JSON.parse(await json(page).inputValue()), fields: 'id' }));
  await button(page, 'Send sample').click();
  await button(page, 'Add a fixed parameter').click();
  await expect(page.getByRole('dialog').getByLabel('Name')).toHaveValue('fields');
  await expect(page.getByRole('dialog').getByLabel('Value')).toHaveValue('id');
  await button(page, 'Fix').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(page.getByText('fields is now always sent')).toBeVisible();
  await expect(json(page)).not.toHaveValue(/fields/);
  await button(page, 'Send sample').click();
  await expect(figure(page, 'HTTP request')).toContainText('fields=id');
});
