import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { deflateRawSync } from 'node:zlib';
import { build, type Plugin } from 'esbuild';
import { NODE_BUNDLE } from './bundle-import.ts';
import { LICENCES } from './third-party-licences.ts';
import { unusedImports } from './unused-imports.ts';

const HEADER = `#!/usr/bin/env node
// Toolwright's MCP server. Run it with --help. ${LICENCES} lists the packages that it holds.
//
// Each module follows a comment with its path: lib/ is Toolwright's and node_modules/ is a package's. A module runs
// when it is first imported. The program starts at the end of this file.
//
// Code mode runs a model's scripts inside QuickJS, in a worker thread that is this same file. QuickJS's WebAssembly
// is packed, as data (see unpackQuickJs), and PRELUDE is source text because QuickJS runs it, not Node.
const importMetaUrl = import.meta.url;
const require = process.getBuiltinModule('node:module').createRequire(importMetaUrl);`;

/** The server starts itself as its worker (see lib/cli/runtime-launcher.ts), so it carries no copy as text. */
const selfAsWorker: Plugin = {
  name: 'self-as-worker',
  setup(builder) {
    builder.onResolve({ filter: /\/script-worker\.ts\?bundle$/ }, () => ({ path: 'this-file', namespace: 'worker' }));
    builder.onLoad({ filter: /./, namespace: 'worker' }, () => ({
      contents: 'export default new URL(import.meta.url);',
    }));
  },
};

/** esbuild leaves other characters in comments and regular expressions. With one, V8 holds two bytes for each. */
function asAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Emscripten's call that decodes the WebAssembly from a template literal, one character to a byte. */
const EMBEDDED_WASM = /\w+\((`\\0asm[^`\\]*(?:\\.[^`\\]*)*`)\)/s;

/** As it comes, the WebAssembly is 820 kB of escapes that every start would have to scan. */
const packedWasm: Plugin = {
  name: 'packed-wasm',
  setup(builder) {
    builder.onLoad({ filter: /quickjs-singlefile.*emscripten-module/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const [call, literal] = EMBEDDED_WASM.exec(source) ?? [];
      if (!call || !literal) throw new Error(`${path} no longer embeds its WebAssembly as expected.`);
      const packed = deflateRawSync(Buffer.from(runInNewContext(literal), 'latin1'), { level: 9 }).toString('base64');
      const unpack = `
        //! Data, not JavaScript: the WebAssembly of this package, deflated and in base64.
        function unpackQuickJs() {
          return process.getBuiltinModule('node:zlib').inflateRawSync(Buffer.from('${packed}', 'base64'));
        }`;
      return { contents: source.replace(call, 'unpackQuickJs()') + unpack };
    });
  },
};

/** An exported bundle's `server.mjs`. People hand it their keys, so it is plain code that they can read. */
export async function bundleRuntime(): Promise<{ text: string; inputs: string[] }> {
  const { outputFiles, metafile } = await build({
    ...NODE_BUNDLE,
    entryPoints: ['lib/cli/runtime-launcher.ts'],
    minify: false,
    legalComments: 'inline',
    // `import` statements would move to the top, and load every built-in module that any part uses at each start.
    format: 'cjs',
    define: { 'import.meta.url': 'importMetaUrl' },
    banner: { js: HEADER },
    plugins: [selfAsWorker, unusedImports, packedWasm],
  });
  const inputs = Object.keys(metafile.inputs);
  const stray = inputs.find((input) => /^lib\/(export|hosting)\/|\.node$/.test(input));
  if (stray) throw new Error(`The runtime must not hold ${stray}.`);
  return { text: asAscii(outputFiles.map((file) => file.text).join('')), inputs };
}
