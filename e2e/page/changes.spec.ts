import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { stringify } from 'yaml';
import { folderWith } from '../support/cli.ts';
import { namesAt } from '../support/clients.ts';
import {
  button,
  chooseTool,
  editor,
  expect,
  expectStored,
  openFiles,
  openFolder,
  paste,
  showTab,
  test,
  toolCount,
  toolList,
  visit,
} from '../support/page.ts';
import { startSite } from '../support/site.ts';
import { createEndpoint } from '../support/take-home.ts';
import { certificateFor, startTls } from '../support/tls.ts';

const query = (name: string) => [{ name, in: 'query', schema: { type: 'string' } }];
const PATHS = {
  '/books': { get: { operationId: 'listBooks', parameters: query('branch') }, post: { operationId: 'addBook' } },
  '/books/{id}': {
    parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }],
    get: { operationId: 'getBook' },
    delete: { operationId: 'pulpBook' },
  },
  '/members': { get: { operationId: 'listMembers' } },
  '/hours': { get: { operationId: 'getHours' } },
};
const library = (version: string, paths = {}) => ({
  openapi: '3.1.0',
  info: { title: 'Library', version },
  servers: [{ url: 'https://library.example.com' }],
  paths: { ...PATHS, ...paths },
});
const ADDED = { '/members/ban': { post: { operationId: 'banMembers' } }, '/news': { get: { operationId: 'getNews' } } };
const [FIRST, SECOND] = [library('1'), library('2', ADDED)];
const config = (settings: object) => JSON.stringify({ version: 1, sources: [{ document: 'api.json', ...settings }] });

const box = (page: Page, name: string) => toolList(page).getByRole('checkbox', { name, exact: true });
const review = (page: Page) => page.getByRole('region', { name: 'Review of the changes' });
const listed = (page: Page, name: string) => review(page).getByRole('list', { name, exact: true });
const marks = (page: Page) => toolList(page).getByText(/^(new|changed)$/);

async function curate(page: Page, settings: object = { exclude: ['pulpBook'] }): Promise<void> {
  await visit(page);
  await openFiles(page, { 'api.json': JSON.stringify(FIRST), 'toolwright.yaml': config(settings) });
  await expect(toolCount(page)).toHaveText('5 of 6 operations');
}

test('an untick that is still being applied when a new version is pasted is kept', async ({ page }) => {
  await visit(page);
  await paste(page, FIRST);
  await expect(toolCount(page)).toContainText('6');
  // A busy worker answers late.
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...message) {
      setTimeout(() => postMessage.apply(this, message), 500);
    };
  });
  await box(page, 'pulpBook').uncheck();
  await paste(page, SECOND);
  await expect(listed(page, 'Waiting for you')).toContainText(/banMembers.*getNews/s);
  await expect(toolCount(page)).toHaveText('5 of 8 operations');
  await expect(box(page, 'pulpBook')).not.toBeChecked();
});

test('new operations wait through a reload and an update of the endpoint, until they are accepted', async ({
  page,
}) => {
  await curate(page);
  await button(page, 'Connect').click();
  await page.getByRole('radio', { name: 'Sample' }).check();
  const { url } = await createEndpoint(page);
  const served = await namesAt(url);
  await page.keyboard.press('Escape');

  await paste(page, SECOND);
  await expect(listed(page, 'Waiting for you')).toContainText(/banMembers.*getNews/s);
  await expect(review(page)).toContainText(/Tools\s*5\s*7\s*Tokens\s*\d+\s*\d+/);
  await expect(toolCount(page)).toHaveText('5 of 8 operations');
  await expect(button(page, 'Undo')).toBeDisabled();
  await button(page, 'Update endpoint').click();
  await expect(button(page, 'Update endpoint')).toBeHidden();
  expect(await namesAt(url)).toEqual(served);

  await page.reload();
  await expect(marks(page)).toHaveText(['new', 'new']);
  await button(page, 'Accept getNews').click();
  await expect(marks(page)).toHaveCount(1);
  await button(page, 'Undo').click();
  await expect(marks(page)).toHaveCount(2);
  await expect(box(page, 'getNews')).not.toBeChecked();
  await button(page, 'Accept all 2').click();
  await expect(toolCount(page)).toHaveText('7 of 8 operations');
  await expect(marks(page)).toHaveCount(0);
  await button(page, 'Update endpoint').click();
  await expect.poll(() => namesAt(url)).toEqual([...served, 'banMembers', 'getNews']);

  await button(page, 'Previous version').click();
  await expect(toolCount(page)).toHaveText('5 of 6 operations');
  await expect(page.getByRole('tab', { name: 'Changes' })).toBeHidden();
});

test('stale settings move to their successors or are dropped, and a lost value never shows as fixed', async ({
  page,
}) => {
  await curate(page, {
    exclude: ['pulpBook'],
    writes: ['getHours'],
    operations: { listBooks: { fixed: { branch: 'north' } } },
  });
  await paste(
    page,
    library('2', {
      '/books': { ...PATHS['/books'], get: { operationId: 'listBooks', parameters: query('branchId') } },
      '/books/{id}': { ...PATHS['/books/{id}'], delete: { operationId: 'recycleBook' } },
      '/hours': undefined,
    }),
  );
  await expect(listed(page, 'Lost a restriction')).toContainText(/recycleBook.*listBooks/s);
  await expect(toolCount(page)).toHaveText('3 of 5 operations');
  await chooseTool(page, 'listBooks');
  const args = page.getByRole('list', { name: 'Arguments' });
  await expect(args).toContainText('branchId');
  await expect(args).not.toContainText('north');

  await button(page, 'Review the changes').click();
  await button(page, 'Move to recycleBook').click();
  await expect(listed(page, 'Lost a restriction')).not.toContainText('recycleBook');
  await button(page, 'Move to branchId').click();
  await expect(box(page, 'listBooks')).toBeChecked();
  await button(page, 'Drop getHours').press('Enter');
  await expect(review(page)).toBeFocused();
  await expect(review(page)).not.toContainText(/no longer appl|Lost a restriction/);
  await expect(box(page, 'recycleBook')).not.toBeChecked();
  await chooseTool(page, 'listBooks');
  await expect(args).toContainText('branchId = "north"');
});

test('a second version before the review loses nothing, however each comes in', async ({ page }) => {
  await curate(page);
  await editor(page).press('ControlOrMeta+a');
  await page.keyboard.press('Backspace');
  await paste(page, SECOND);
  await expect(toolCount(page)).toHaveText('5 of 8 operations');

  // One of the waiting operations is gone again, and the folder's config knows of none of them.
  const third = library('3', { ...ADDED, '/news': undefined, '/fines': { put: { operationId: 'setFines' } } });
  const folder = folderWith({ 'api.json': third, 'toolwright.yaml': config({ exclude: ['pulpBook'] }) });
  await openFolder(page, folder.path);
  await expect(listed(page, 'Waiting for you')).toContainText(/setFines.*banMembers/s);
  await expect(review(page)).toContainText(/Version\s*1\s*3/);
  await expect(review(page)).not.toContainText('no longer appl');
  await expect(toolCount(page)).toHaveText('5 of 8 operations');
  folder.remove();

  await page.getByLabel('Show', { exact: true }).selectOption('To review');
  await expect(toolList(page).getByRole('checkbox')).toHaveCount(3);
  await box(page, 'setFines').check();
  await button(page, 'Finish, leaving out 1 tool').click();
  await expect(marks(page)).toHaveCount(0);
  await openFiles(page, { 'api.json': JSON.stringify({ ...third, info: { title: 'Library', version: '4' } }) });
  await expect(review(page)).toContainText(/Version\s*3\s*4.*Nothing changes/s);
  await expect(toolCount(page)).toHaveText('6 of 8 operations');
});

test('ticking many at once lifts no restriction, and accepts no write that Reads only hides', async ({ page }) => {
  await curate(page, { exclude: ['pulpBook'], fixed: { branch: 'north' } });
  const books = { ...PATHS['/books'], get: { operationId: 'listBooks', parameters: query('branchId') } };
  await paste(page, library('2', { ...ADDED, '/books': books }));
  await expect(toolCount(page)).toHaveText('4 of 8 operations');
  await button(page, 'Reads only').click();
  await toolList(page).getByRole('checkbox', { name: /^Tag / }).check();
  await expect(box(page, 'getNews')).toBeChecked();
  await button(page, 'Tick all').click();
  await button(page, 'Reads only').click();
  await expect(toolCount(page)).toHaveText('6 of 8 operations');
  await expect(box(page, 'banMembers')).not.toBeChecked();
  await expect(box(page, 'listBooks')).not.toBeChecked();

  // The notice under Settings moves an entry as the review does.
  await showTab(page, 'Settings');
  await button(page, 'Use branchId').click();
  await expect(box(page, 'listBooks')).toBeChecked();
});

test('a paste that spares the first line is a new version too, compared with the old as it now is', async ({
  page,
}) => {
  await visit(page);
  await paste(page, stringify(FIRST));
  await box(page, 'pulpBook').uncheck();
  await expect(toolCount(page)).toHaveText('5 of 6 operations');
  await page.evaluate((text) => navigator.clipboard.writeText(text), stringify(SECOND).replace(/.*\n/, ''));
  for (const key of ['ControlOrMeta+Home', 'ArrowDown', 'ControlOrMeta+Shift+End', 'ControlOrMeta+v'])
    await editor(page).press(key);
  await expect(review(page)).toContainText(/Tools\s*5\s*7/);
  await expect(toolCount(page)).toHaveText('5 of 8 operations');

  await button(page, 'Previous version').click();
  await expect(toolCount(page)).toHaveText('5 of 6 operations');
  await box(page, 'getHours').uncheck();
  await expect(toolCount(page)).toHaveText('4 of 6 operations');
  await button(page, 'Open').click();
  await button(page, 'Versions and backup of Library').click();
  await page.getByRole('list', { name: 'Versions of Library' }).getByRole('button', { name: /v2/ }).click();
  await showTab(page, 'Changes');
  await expect(review(page)).toContainText(/Tools\s*4\s*7/);
});

test('a served tool keeps its name until a new one of that name is accepted, and says so', async ({ page }) => {
  await curate(page);
  await paste(page, library('2', { '/hours/today': { post: { operationId: 'getHours' } } }));
  await expect(review(page)).toContainText('becomes getHours_get if you accept');
  await expect(box(page, 'getHours')).toBeChecked();
  await button(page, 'Accept getHours_post').click();
  await expect(review(page)).toContainText('renamed from getHours');
  await expect(box(page, 'getHours_get')).toBeChecked();
});

test('a fixed field that the body no longer declares says so', async ({ page }) => {
  const withField = (name: string) => {
    const schema = { type: 'object', properties: { title: { type: 'string' }, [name]: { type: 'string' } } };
    const post = { operationId: 'addBook', requestBody: { content: { 'application/json': { schema } } } };
    return JSON.stringify(library(name, { '/books': { ...PATHS['/books'], post } }));
  };
  await visit(page);
  const settings = { operations: { addBook: { fixed: { 'body.shelf': 'A' } } } };
  await openFiles(page, { 'api.json': withField('shelf'), 'toolwright.yaml': config(settings) });
  await expect(toolCount(page)).toHaveText('6 of 6 operations');
  await openFiles(page, { 'api.json': withField('shelfId') });
  await listed(page, 'Lost a restriction').getByRole('button', { name: 'addBook', exact: true }).click();
  await expect(page.getByRole('list', { name: 'Arguments' })).toContainText(/shelf = "A"\s*sent, but not declared/);
});

test('after a version that cannot be read, every tool waits', async ({ page }) => {
  await curate(page);
  await editor(page).press('ControlOrMeta+End');
  await page.keyboard.type('[oops');
  await expectStored(page, '[oops');
  await paste(page, SECOND);
  await expect(review(page)).toContainText('There is nothing to compare with');
  await expect(toolCount(page)).toHaveText('0 of 8 operations');
  await button(page, 'Accept all 7').click();
  await expect(toolCount(page)).toHaveText('7 of 8 operations');
});

test.describe(() => {
  test.use({ ignoreHTTPSErrors: true, expectedErrors: /CORS|ERR_FAILED|ERR_CONNECTION/ });

  test('Check for changes asks the address that was given, wherever that now leads', async ({ page }) => {
    const routes = { '/cors/latest': '/cors/1.json', '/cors/1.json': FIRST, '/cors/2.json': SECOND };
    const host = await startTls(await certificateFor('127.0.0.1'), routes);
    await visit(page);
    await expect(button(page, 'Check for changes')).toBeHidden();
    await button(page, 'Open').click();
    await page.getByLabel('Document URL').fill(`${host.origin}/cors/latest`);
    await button(page, 'Fetch').click();
    await box(page, 'pulpBook').uncheck();
    await button(page, 'Check for changes').click();
    await expect(page.getByText('has not changed')).toBeVisible();

    routes['/cors/latest'] = '/cors/2.json';
    await expectStored(page, 'DELETE /books/{id}"]');
    await page.reload();
    await button(page, 'Check for changes').click();
    await expect(listed(page, 'Waiting for you')).toContainText('banMembers');
    await expect(toolCount(page)).toHaveText('5 of 8 operations');

    host.close();
    await button(page, 'Check for changes').click();
    await expect(page.getByText(`could not read ${host.host}`)).toBeVisible();
    await showTab(page, 'Tool');
    await showTab(page, 'Changes');
    await expect(listed(page, 'Waiting for you')).toContainText('banMembers');
  });

  test('Check for changes goes through the server if the document did, and says when that is down', async ({
    page,
  }) => {
    const certificate = await certificateFor('127.0.0.1');
    const host = await startTls(certificate, { '/api.json': FIRST });
    const trusted = folderWith({ 'ca.pem': certificate.cert });
    const site = await startSite({
      NODE_EXTRA_CA_CERTS: join(trusted.path, 'ca.pem'),
      TOOLWRIGHT_ALLOW_HOSTS: '127.0.0.1',
    });
    await visit(page, site.address);
    await button(page, 'Open').click();
    await page.getByLabel('Document URL').fill(`${host.origin}/api.json`);
    await button(page, 'Fetch').click();
    await button(page, 'Fetch through the server').click();
    await box(page, 'pulpBook').uncheck();
    await button(page, 'Check for changes').click();
    await expect(page.getByText('has not changed')).toBeVisible();

    host.routes['/api.json'] = SECOND;
    await button(page, 'Check for changes').click();
    await expect(listed(page, 'Waiting for you')).toContainText('banMembers');
    await expect(page.getByText('has not changed')).toBeHidden();

    await site.stop();
    await button(page, 'Check for changes').click();
    await expect(button(page, 'Other ways')).toBeVisible();
    await expect(toolCount(page)).toHaveText('5 of 8 operations');
    trusted.remove();
    host.close();
  });
});
