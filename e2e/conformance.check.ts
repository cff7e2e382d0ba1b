import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { after, test } from 'node:test';
import { EXCLUDED_CHECKS, EXCLUDED_SCENARIOS } from './conformance/exclusions.ts';
import { startFixtureApi } from './conformance/fixture-api.ts';
import { folderWith, startHttp } from './support/cli.ts';
import { startPlayground } from './support/playground.ts';
import { condaInstall } from './support/service.ts';

const SUITE_VERSION = '0.2.0-alpha.12';
const PROTOCOLS = ['2025-06-18', '2025-11-25', '2026-07-28'];

/** The suite needs Node 22. The servers under test stay on this Node. */
function installNode(): string {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  return join(condaInstall('node', 'nodejs=22'), 'node');
}

function installSuite(): string {
  const prefix = resolve(`.cache/conformance-${SUITE_VERSION}`);
  const script = join(prefix, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
  const suite = `@modelcontextprotocol/conformance@${SUITE_VERSION}`;
  if (!existsSync(script))
    execFileSync('npm', ['install', '--prefix', prefix, '--ignore-scripts', '--no-audit', suite]);
  return script;
}

const [node, suite] = [installNode(), installSuite()];
const listing = execFileSync(node, [suite, 'list', '--server'], { encoding: 'utf8' });
const scenarios = [...listing.matchAll(/^ {2}- (\S+) \[(.*)\]$/gm)]
  .map(([, name, versions]) => ({ name, protocols: PROTOCOLS.filter((protocol) => versions.includes(protocol)) }))
  .filter(({ name }) => !EXCLUDED_SCENARIOS.some(([pattern]) => pattern.test(name)));
assert.ok(scenarios.length > 10, `Too few scenarios were listed:\n${listing}`);

/** The exit code says only that some check failed, so the saved checks are read instead. */
async function checksOf(url: string, scenario: string, protocol: string): Promise<any[]> {
  const out = folderWith();
  const args = [suite, 'server', '--url', url, '--scenario', scenario, '--spec-version', protocol, '-o', out.path];
  await new Promise((done) => execFile(node, args, done));
  const checks = readdirSync(out.path).flatMap((run) =>
    JSON.parse(readFileSync(out.file(`${run}/checks.json`), 'utf8')),
  );
  out.remove();
  return checks;
}

const api = await startFixtureApi();
const folder = folderWith({ 'openapi.json': api.document });
const standalone = await startHttp(['serve', folder.file('openapi.json')]);
const playground = await startPlayground({ TOOLWRIGHT_ALLOW_HOSTS: api.host });
const targets = { hosted: (await playground.endpoint(api.document)).url, 'serve --http': standalone.url };
after(async () => {
  await Promise.all([standalone.stop(), playground.stop()]);
  api.close();
  folder.remove();
});

for (const { name, protocols } of scenarios) {
  for (const [target, url] of Object.entries(targets)) {
    test(`${target}: ${name} (${protocols.join(', ')})`, async () => {
      assert.notDeepEqual(protocols, [], 'A new scenario needs a protocol or an exclusion.');
      const runs = await Promise.all(protocols.map((protocol) => checksOf(url, name, protocol)));
      for (const checks of runs) {
        const faults = checks.filter(({ id, status }) => /FAILURE|WARNING/.test(status) && !(id in EXCLUDED_CHECKS));
        assert.deepEqual(
          faults.map(({ id, errorMessage }) => `${id}: ${errorMessage}`),
          [],
        );
        assert.ok(
          checks.some(({ id, status }) => status === 'SUCCESS' || id in EXCLUDED_CHECKS),
          `Nothing was checked: ${JSON.stringify(checks)}`,
        );
      }
    });
  }
}
