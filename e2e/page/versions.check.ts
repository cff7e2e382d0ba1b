// The whole round in a browser, with two real versions of GitHub's document and a real client.

import { readFileSync } from 'node:fs';
import { commandOf, folderWith } from '../support/cli.ts';
import { connect, namesAt, toolNames } from '../support/clients.ts';
import { githubVersions } from '../support/npm-files.ts';
import { button, expect, openFiles, test, toolCount, visit } from '../support/page.ts';
import { choose, createEndpoint, dialog, downloadBy, unzipFolder } from '../support/take-home.ts';

const { older, newer } = githubVersions();

/** The tools that the curation below should give, read from the document without our engine. */
function issueTools(path: string): string[] {
  return Object.values<any>(JSON.parse(readFileSync(path, 'utf8')).paths)
    .flatMap((item) => Object.values<any>(item))
    .filter(({ tags, operationId }) => tags?.includes('issues') && operationId !== 'issues/lock')
    .map(({ operationId }) => operationId.replace('/', '_'))
    .sort();
}

test('curate, export, open a new version, review it, and a client sees only what was accepted', async ({ page }) => {
  test.slow();
  const [was, now] = [issueTools(older), issueTools(newer)];
  const added = now.filter((name) => !was.includes(name));
  expect(added.length).toBeGreaterThan(5);

  async function exported(): Promise<string[]> {
    await button(page, 'Export').click();
    await choose(page, 'Server bundle');
    const zip = await downloadBy(dialog(page, 'Export').getByRole('button', { name: /^Download \S/ }));
    await page.keyboard.press('Escape');
    const folder = folderWith(unzipFolder(zip));
    const client = await connect(commandOf(['--sample'], { script: folder.file('server.mjs') }));
    return (await toolNames(client).finally(() => client.close().then(folder.remove))).sort();
  }

  async function updated(url: string): Promise<string[]> {
    const answered = page.waitForResponse((response) => response.request().method() === 'PUT', { timeout: 60_000 });
    await button(page, 'Update endpoint').click();
    expect((await answered).status()).toBe(200);
    return (await namesAt(url)).sort();
  }

  await visit(page);
  const source = { document: 'github.json', disclosure: 'all', fixed: { owner: 'acme' }, exclude: ['*'] };
  await openFiles(page, {
    'github.json': readFileSync(older),
    'toolwright.yaml': JSON.stringify({ version: 1, sources: [source] }),
  });
  await expect(toolCount(page)).toContainText('0 of 1,');
  await page.getByRole('searchbox', { name: 'Search tools' }).fill('issues_');
  await page.getByRole('checkbox', { name: 'Tag issues' }).check();
  await page.getByRole('searchbox', { name: 'Search tools' }).fill('issues_lock');
  await page.getByRole('checkbox', { name: 'issues_lock' }).uncheck();
  await expect(toolCount(page)).toContainText(`${was.length} of`);
  expect(await exported()).toEqual(was);
  await button(page, 'Connect').click();
  await page.getByRole('radio', { name: 'Sample' }).check();
  const { url } = await createEndpoint(page);
  await page.keyboard.press('Escape');

  await openFiles(page, { 'github.json': readFileSync(newer) });
  await expect(button(page, `Accept all ${added.length}`)).toBeVisible({ timeout: 60_000 });
  const kept = now.filter((name) => was.includes(name));
  expect(await updated(url)).toEqual(kept);
  expect(await exported()).toEqual(kept);

  await page.reload();
  await button(page, 'Leave out issues_unpin-comment').click();
  await button(page, `Accept all ${added.length - 1}`).click();
  await button(page, 'Finish the review').click();
  const accepted = now.filter((name) => name !== 'issues_unpin-comment');
  expect(await updated(url)).toEqual(accepted);
  expect(await exported()).toEqual(accepted);
});
