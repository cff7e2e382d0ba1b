import { readFileSync } from 'node:fs';
import { addPurge, renameTenant, SHOP_SETTINGS, SHOP_TOOLS, shop } from '../../lib/mapping/lock/shop.fixture.ts';
import { commandOf, folderWith, runCli } from '../support/cli.ts';
import { connect, toolNames } from '../support/clients.ts';
import { button, expect, openFiles, test, visit } from '../support/page.ts';
import { choose, dialog, downloadBy, unzipFolder } from '../support/take-home.ts';

test("a config's lock holds on the page, and the bundle from there is updated on the command line", async ({
  page,
}) => {
  await visit(page);
  await openFiles(page, {
    'shop.json': JSON.stringify(shop(renameTenant)),
    'toolwright.yaml': JSON.stringify({ version: 1, sources: [{ document: 'shop.json', ...SHOP_SETTINGS }] }),
    'toolwright.lock': readFileSync('lib/mapping/lock/fixtures/toolwright-v1.lock'),
  });
  await expect(page.getByText('toolwright.lock has not accepted them')).toContainText('listOrders');
  await button(page, 'Export').click();
  await choose(page, 'Server bundle');
  const zip = await downloadBy(dialog(page, 'Export').getByRole('button', { name: /^Download \S/ }));

  const next = shop((paths) => [addPurge, renameTenant].map((change) => change(paths)));
  const folder = folderWith({ ...unzipFolder(zip), 'next.json': JSON.stringify(next) });
  async function servedAfterUpdate(...flags: string[]) {
    expect(await runCli(['update', '.', 'next.json', ...flags], { cwd: folder.path })).toMatchObject({ code: 0 });
    const client = await connect(commandOf(['--sample'], { script: folder.file('server.mjs') }));
    return toolNames(client).finally(() => client.close());
  }
  expect(await servedAfterUpdate()).toEqual(SHOP_TOOLS.slice(1));
  expect(await servedAfterUpdate('--accept')).toEqual([...SHOP_TOOLS.slice(1), 'purgeOrders']);
  await folder.remove();
});
