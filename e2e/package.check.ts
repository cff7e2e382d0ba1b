import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { PETS } from '../lib/export/export.fixture.ts';
import { commandOf, folderWith, runCli, startCli } from './support/cli.ts';
import { connect, toolNames } from './support/clients.ts';

const NAMES = ['listPets', 'createPet', 'deleteUser'];

function npm(cwd: string, ...args: string[]): string {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: '1' };
  return execFileSync('npm', [...args, '--no-audit', '--no-fund', '--loglevel=error'], { cwd, env, encoding: 'utf8' });
}

/** What to install. The git URL gives the last commit. */
const SOURCES = {
  tarball: (folder: string) => `./${npm('.', 'pack', '--pack-destination', folder).trim().split('\n').at(-1)}`,
  'git URL': () => `git+${pathToFileURL(resolve('.'))}`,
};

/** The example of docs/library.md, and a line that must not compile. */
const [, EXAMPLE] = /```ts\n(.*?)```/s.exec(readFileSync('docs/library.md', 'utf8'));
const MISUSE = "// @ts-expect-error\nconst misuse = () => convert(loaded, { preset: 'none' });\n";

for (const name of Object.keys(SOURCES))
  describe(`the package, installed from a ${name}`, () => {
    const folder = folderWith({ 'package.json': { private: true, type: 'module' }, 'openapi.yaml': PETS });
    const launch = { script: folder.file('node_modules/.bin/toolwright'), cwd: folder.path };
    const installed = () => readdirSync(folder.file('node_modules/toolwright'), { recursive: true }).sort();
    before(() => npm(folder.path, 'install', SOURCES[name](folder.path)));
    after(folder.remove);

    async function namesAt(address) {
      const client = await connect(address);
      expect((await client.callTool({ name: 'listPets', arguments: {} })).isError).toBeFalsy();
      return toolNames(client).finally(() => client.close());
    }

    it('has a bin with examples in its help', () => {
      expect(execFileSync(launch.script, ['--help'], { encoding: 'utf8' })).toMatch(/Examples.*toolwright export /s);
    });

    it('serves a document, and exports a bundle that does', async () => {
      expect(await namesAt(commandOf(['serve', 'openapi.yaml', '--sample'], launch))).toEqual(NAMES);
      expect((await runCli(['export', 'openapi.yaml', '--target', 'bundle', '--out', 'out'], launch)).code).toBe(0);
      expect(await namesAt(commandOf(['--sample'], { script: folder.file('out/server.mjs') }))).toEqual(NAMES);
    });

    it("runs the playground, with its data in the user's directory", async () => {
      const files = installed();
      const playground = startCli(['playground', '--port', '0'], { ...launch, env: { HOME: folder.file('home') } });
      try {
        const [, origin] = await playground.waitFor(/Toolwright is at (http:\/\/[^/]+)/);
        const page = await (await fetch(origin)).text();
        const assets = page.match(/\/_next\/static\/[^"\\]+/g);
        for (const path of new Set([...assets, '/runtime/server.mjs', '/s/none'])) {
          expect([path, (await fetch(origin + path)).status]).toEqual([path, 200]);
        }
        const body = JSON.stringify({ document: PETS, upstream: 'sample' });
        const created = await fetch(`${origin}/api/endpoints`, {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body,
        });
        expect(await namesAt({ url: (await created.json()).url })).toEqual(NAMES);
      } finally {
        await playground.stop();
      }
      expect(existsSync(folder.file('home'))).toBe(true);
      expect(installed()).toEqual(files);
    });

    it("has a typed library, with which the manual's example compiles and runs", async () => {
      folder.write('example.ts', EXAMPLE + MISUSE);
      const options = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--skipLibCheck'];
      execFileSync(process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...options, 'example.ts'], {
        cwd: folder.path,
        stdio: 'inherit',
      });
      expect(await namesAt(commandOf([], { script: folder.file('example.js'), cwd: folder.path }))).toEqual([
        'listPets',
      ]);
    });
  });
