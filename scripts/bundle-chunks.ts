import { basename } from 'node:path';
import { build, type Metafile, transform } from 'esbuild';
import { bundleImport, NODE_BUNDLE } from './bundle-import.ts';

export interface Chunks {
  entry: string;
  /** Scripts by file name. A name holds the hash of its content. */
  scripts: Map<string, string>;
  inputs: string[];
}

/** Splits a program at each `await import()`, into the chunks that lib/cli/chunk-loader.ts runs. */
export async function bundleChunks(entry: string, external: string[] = []): Promise<Chunks> {
  const { outputFiles, metafile } = await build({
    ...NODE_BUNDLE,
    entryPoints: [entry],
    external,
    format: 'esm',
    splitting: true,
    outdir: 'chunks',
    entryNames: '[name]-[hash]',
    legalComments: 'none',
    plugins: [bundleImport],
  });
  refuseLazyCommonJs(metafile);
  const scripts = outputFiles.map(async ({ path, text }) => [basename(path), await asScript(text)] as const);
  const [entryPath = ''] = Object.entries(metafile.outputs).find(([, output]) => output.entryPoint === entry) ?? [];
  return {
    entry: basename(entryPath),
    scripts: new Map(await Promise.all(scripts)),
    inputs: Object.keys(metafile.inputs),
  };
}

/** A script from a code cache cannot use `import()`, so that becomes `require` too. */
async function asScript(module: string): Promise<string> {
  const { code } = await transform(module, {
    format: 'cjs',
    target: NODE_BUNDLE.target,
    minifyWhitespace: NODE_BUNDLE.minify,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'importMetaUrl' },
  });
  return `(function(require,module,importMetaUrl){"use strict";${code}})`;
}

/** As a chunk of its own, such a package would have a default export and none of its named ones. */
function refuseLazyCommonJs({ inputs, outputs }: Metafile): void {
  for (const { entryPoint = '' } of Object.values(outputs)) {
    if (inputs[entryPoint]?.format === 'cjs') {
      throw new Error(`${entryPoint} is CommonJS. Import it statically in a module of ours, and load that lazily.`);
    }
  }
}
