// Builds lib/index.ts, with its types, into dist/library/.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { bundleImport, NODE_BUNDLE } from './bundle-import.ts';

const outdir = 'dist/library';

rmSync(outdir, { recursive: true, force: true });
await build({
  ...NODE_BUNDLE,
  entryPoints: ['lib/index.ts'],
  outdir,
  format: 'esm',
  splitting: true,
  minify: false,
  write: true,
  // The user's own copy of the MCP SDK, so that their transports fit our servers.
  external: Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).peerDependencies),
  // Bundled CommonJS packages require Node's modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  plugins: [bundleImport],
});
const types = ['--project', 'tsconfig.library.json', '--outDir', `${outdir}/types`];
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...types], { stdio: 'inherit' });
