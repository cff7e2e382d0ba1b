// Builds the CLI into dist/ (or --out DIR), and the runtime of exported bundles into public/runtime/.
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { bundleChunks } from './bundle-chunks.ts';
import { NODE_BUNDLE } from './bundle-import.ts';
import { bundleRuntime } from './bundle-runtime.ts';
import { LICENCES, thirdPartyLicences } from './third-party-licences.ts';
import { writeCodeCaches } from './warm-cli.ts';

const SHEBANG = '#!/usr/bin/env node';

async function bundleLauncher(entry: string): Promise<string> {
  const { outputFiles } = await build({
    ...NODE_BUNDLE,
    entryPoints: ['lib/cli/launcher.ts'],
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
  const { entry, scripts, inputs } = await bundleChunks('lib/cli/main.ts', {
    // Every other dependency is bundled. These hold native code or read their own files.
    external: ['libsql', 'next', 'pg'],
    startWith: ['lib/cli/serve-command.ts', 'lib/cli/parse-arguments.ts'],
  });
  const [bin, chunks] = [join(out, 'toolwright.mjs'), join(out, 'chunks')];
  for (const [name, script] of scripts) replaceFile(join(chunks, name), script);
  replaceFile(bin, `${SHEBANG}\n${await bundleLauncher(entry)}`);
  replaceFile(join(out, LICENCES), thirdPartyLicences(inputs));
  for (const file of readdirSync(chunks)) {
    if (/\.(js|cache)$/.test(file) && !scripts.has(file)) rmSync(join(chunks, file), { force: true });
  }
  await writeCodeCaches(bin);
}

async function buildRuntime(out: string): Promise<void> {
  const { text, inputs } = await bundleRuntime();
  replaceFile(join(out, 'server.mjs'), text);
  replaceFile(join(out, LICENCES), thirdPartyLicences(inputs));
}

const { values } = parseArgs({ options: { out: { type: 'string', default: 'dist' } } });
await Promise.all([buildCli(resolve(values.out)), buildRuntime('public/runtime')]);
