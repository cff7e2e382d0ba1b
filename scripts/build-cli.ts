// Builds the CLI into dist/ (or --out DIR), and the runtime of exported bundles into public/runtime/.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { type BuildOptions, build } from 'esbuild';
import { bundleImport, NODE_BUNDLE } from './bundle-import.ts';
import { thirdPartyLicences } from './third-party-licences.ts';
import { writeCodeCache } from './warm-cli.ts';

const LICENCES = 'THIRD-PARTY-LICENSES.txt';
const SHEBANG = '#!/usr/bin/env node';

async function bundle(entry: string, options: BuildOptions) {
  const { outputFiles, metafile } = await build({
    ...options,
    ...NODE_BUNDLE,
    entryPoints: [entry],
    legalComments: 'none',
    plugins: [bundleImport],
  });
  return { text: outputFiles.map((file) => file.text).join(''), inputs: Object.keys(metafile.inputs) };
}

/** One function of `require` and the bin's URL. A cached script cannot use `import()`, so that becomes `require`. */
async function bundleAsFunction(entry: string, external: string[] = []) {
  const { text, inputs } = await bundle(entry, {
    format: 'cjs',
    external,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'importMetaUrl' },
  });
  return { text: `(function(require,importMetaUrl){"use strict";${text}})`, inputs };
}

/** A running server or test may be reading the old file. */
function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, text, { mode: text.startsWith(SHEBANG) ? 0o755 : 0o644 });
  renameSync(`${path}.${process.pid}`, path);
}

async function buildCli(out: string): Promise<void> {
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const cli = await bundleAsFunction('lib/cli/main.ts', Object.keys(dependencies));
  const name = `cli-${createHash('sha256').update(cli.text).digest('hex').slice(0, 12)}.js`;
  const launcher = await bundle('lib/cli/launcher.ts', { format: 'esm', define: { CLI_FILE: JSON.stringify(name) } });
  replaceFile(join(out, name), cli.text);
  replaceFile(join(out, 'toolwright.mjs'), `${SHEBANG}\n${launcher.text}`);
  replaceFile(join(out, LICENCES), thirdPartyLicences(cli.inputs));
  for (const file of readdirSync(out)) {
    if (file.startsWith('cli-') && file !== name) rmSync(join(out, file), { force: true });
  }
  await writeCodeCache(join(out, 'toolwright.mjs'));
}

async function buildRuntime(out: string): Promise<void> {
  const { text, inputs } = await bundleAsFunction('lib/cli/runtime-main.ts');
  const stray = inputs.find((input) => /^lib\/(export|hosting)\/|\.node$/.test(input));
  if (stray) throw new Error(`The runtime must not hold ${stray}.`);
  const start = "(process.getBuiltinModule('node:module').createRequire(import.meta.url),import.meta.url);";
  const heading = `// Toolwright's MCP server. Run it with --help; see ${LICENCES} for what it bundles.`;
  replaceFile(join(out, 'server.mjs'), `${SHEBANG}\n${heading}\n${text}${start}\n`);
  replaceFile(join(out, LICENCES), thirdPartyLicences(inputs));
}

const { values } = parseArgs({ options: { out: { type: 'string', default: 'dist' } } });
await Promise.all([buildCli(resolve(values.out)), buildRuntime('public/runtime')]);
