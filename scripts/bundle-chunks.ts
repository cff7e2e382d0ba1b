import { basename } from 'node:path';
import { build, type Metafile, transform } from 'esbuild';
import { bundleImport, NODE_BUNDLE } from './bundle-import.ts';
import { unusedImports } from './unused-imports.ts';

export interface Chunks {
  entry: string;
  /** Scripts by file name. A name holds the hash of its content. */
  scripts: Map<string, string>;
  inputs: string[];
}

interface ChunkOptions {
  external?: string[];
  /** Lazy modules that nearly every start loads. */
  startWith?: string[];
}

/** Splits a program at each `await import()`, into the chunks that lib/cli/launcher.ts runs. */
export async function bundleChunks(
  entry: string,
  { external = [], startWith = [] }: ChunkOptions = {},
): Promise<Chunks> {
  const { outputFiles, metafile } = await build({
    ...NODE_BUNDLE,
    entryPoints: [entry],
    external,
    format: 'esm',
    splitting: true,
    outdir: 'chunks',
    entryNames: '[name]-[hash]',
    legalComments: 'none',
    plugins: [bundleImport, unusedImports],
  });
  refuseLazyCommonJs(metafile);
  const converting = outputFiles.map(async ({ path, text }) => [basename(path), await asFunction(text)] as const);
  const functions = new Map(await Promise.all(converting));
  const scriptOf = (names: string[]) => `({${names.map((name) => `"${name}":${functions.get(name)}`).join(',\n')}})`;

  // Dozens of small files would each cost a read and a compile, so all that a start needs is one script.
  const start = staticImports(metafile, [entry, ...startWith]);
  const [first = ''] = start;
  const lazy = [...functions.keys()].filter((name) => !start.includes(name));
  const scripts = new Map([[first, scriptOf(start)], ...lazy.map((name) => [name, scriptOf([name])] as const)]);
  return { entry: first, scripts, inputs: Object.keys(metafile.inputs) };
}

/** The chunks of these source files, in their order, and then all that those import at once. */
function staticImports({ outputs }: Metafile, sources: string[]): string[] {
  const paths = new Set(
    sources.flatMap((source) => Object.keys(outputs).filter((path) => outputs[path]?.entryPoint === source)),
  );
  for (const path of paths) {
    for (const { path: next, kind, external } of outputs[path]?.imports ?? []) {
      if (kind === 'import-statement' && !external) paths.add(next);
    }
  }
  return [...paths].map((path) => basename(path));
}

/** A script from a code cache cannot use `import()`, so that becomes `require` too. */
async function asFunction(module: string): Promise<string> {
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
