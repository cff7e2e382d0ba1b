// What real clients send to their model: Claude Code, Codex and Gemini CLI, started from our exported configs.
//
// To add a case, give clients/shop.ts the operation that you need. Then call `converse` with a `bundle` or a `server`
// and the model's steps, and assert on what it returns. A client takes seconds to start and a step takes almost none,
// so add a step to a conversation where you can. To run some cases, after `npm run build:cli`:
//
//   bash e2e/clients/isolated.sh node --import tsx --test --test-name-pattern=codex e2e/clients.check.ts

import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { CLIENTS, converse } from './clients/programs.ts';
import { API_KEY, shopDocument, startShop } from './clients/shop.ts';
import { folderWith, runCli } from './support/cli.ts';

const shop = await startShop();
const folder = folderWith({ 'shop.json': shopDocument(shop.origin) });
const DOCUMENT = folder.file('shop.json');
after(() => {
  shop.close();
  folder.remove();
});

/** Codex passes a variable to a process under its own name only, so it needs the second. */
const env = { TOOLWRIGHT_CREDENTIAL_SHOP_KEY: API_KEY, TOOLWRIGHT_CREDENTIAL_KEY: API_KEY };

/** An exported bundle, which the client starts. */
async function bundle(settings = {}) {
  const out = folder.file(crypto.randomUUID());
  const options = ['--target', 'bundle', '--out', out, '--settings', JSON.stringify(settings)];
  const { code, stderr } = await runCli(['export', DOCUMENT, ...options]);
  assert.equal(code, 0, stderr);
  return { exported: [DOCUMENT, '--server-path', out], env };
}

describe('real clients', { concurrency: 2 }, () => {
  for (const client of CLIENTS) {
    test(`${client} lists and calls the tools of a bundle`, async () => {
      const { tools, results } = await converse(client, { ...(await bundle()), steps: [{ tool: 'list_orders' }] });
      assert.equal(tools.length, 5);
      assert.match(results[0], /"orders":\[\{"id":1\}/);
    });
  }
});
