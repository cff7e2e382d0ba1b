// Builds the CLI into dist/ (or --out DIR), and the runtime of exported bundles into public/runtime/.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { deflateRawSync } from 'node:zlib';
import { build } from 'esbuild';
import { bundleChunks } from './bundle-chunks.ts';
import { NODE_BUNDLE } from './bundle-import.ts';
import { thirdPartyLicences } from './third-party-licences.ts';
import { writeCodeCaches } from './warm-cli.ts';

const LICENCES = 'THIRD-PARTY-LICENSES.txt';
const PACK_FROM_CHARS = 1_000_000;
const SHEBANG = '#!/usr/bin/env node';

async function bundleLauncher(launcher: string, entry: string): Promise<string> {
  const { outputFiles } = await build({
    ...NODE_BUNDLE,
    entryPoints: [launcher],
    format: 'esm',
    minify: false,
    define: { ENTRY: JSON.stringify(entry) },
  });
  return outputFiles.map((file) => file.text).join('');
}

/** A running server or test may be reading the old file. */
function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, text, { mode: text.startsWith(SHEBANG) ? 0o755 : 0o644 });
  renameSync(`${path}.${process.pid}`, path);
}

async function buildCli(out: string): Promise<void> {
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const { entry, scripts, inputs } = await bundleChunks('lib/cli/main.ts', {
    external: Object.keys(dependencies),
    startWith: ['lib/cli/serve-command.ts'],
  });
  const [bin, chunks] = [join(out, 'toolwright.mjs'), join(out, 'chunks')];
  for (const [name, script] of scripts) replaceFile(join(chunks, name), script);
  replaceFile(bin, `${SHEBANG}\n${await bundleLauncher('lib/cli/launcher.ts', entry)}`);
  replaceFile(join(out, LICENCES), thirdPartyLicences(inputs));
  for (const file of readdirSync(chunks)) {
    if (/\.(js|cache)$/.test(file) && !scripts.has(file)) rmSync(join(chunks, file), { force: true });
  }
  await writeCodeCaches(bin);
}

/** Every start reads the whole file, so code mode's WebAssembly is packed. All other code stays readable. */
function expressionOf(script: string): string {
  if (script.length < PACK_FROM_CHARS) return JSON.stringify(script);
  const packed = deflateRawSync(script, { level: 9 }).toString('base64');
  return `String(process.getBuiltinModule('node:zlib').inflateRawSync(Buffer.from('${packed}', 'base64')))`;
}

async function buildRuntime(out: string): Promise<void> {
  const { entry, scripts, inputs } = await bundleChunks('lib/cli/runtime-main.ts');
  const stray = inputs.find((input) => /^lib\/(export|hosting)\/|\.node$/.test(input));
  if (stray) throw new Error(`The runtime must not hold ${stray}.`);
  const lines = [
    SHEBANG,
    `// Toolwright's MCP server. Run it with --help; ${LICENCES} lists what it bundles.`,
    'const CHUNKS = {',
    ...[...scripts].map(([name, script]) => `${JSON.stringify(name)}: () => ${expressionOf(script)},`),
    '};',
    await bundleLauncher('lib/cli/runtime-launcher.ts', entry),
  ];
  replaceFile(join(out, 'server.mjs'), lines.join('\n'));
  replaceFile(join(out, LICENCES), thirdPartyLicences(inputs));
}

const { values } = parseArgs({ options: { out: { type: 'string', default: 'dist' } } });
await Promise.all([buildCli(resolve(values.out)), buildRuntime('public/runtime')]);
