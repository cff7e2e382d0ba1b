import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build, type Plugin } from 'esbuild';

export const BUNDLE_SUFFIX = '?bundle';

/** What all of our Node bundles share. */
export const NODE_BUNDLE = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  minify: true,
  // A package's ES modules can be trimmed to what is used, and jsonc-parser's UMD build cannot be bundled at all.
  mainFields: ['module', 'main'],
  write: false,
  metafile: true,
  logLevel: 'error',
  alias: { '@modelcontextprotocol/server/_shims': fileURLToPath(new URL('sdk-shims.ts', import.meta.url)) },
} satisfies BuildOptions;

/** The files inside each script that was bundled as text, by its entry: the outer metafile does not show them. */
export const textInputs = new Map<string, string[]>();

/** One self-contained CommonJS script, which `new Worker(text, { eval: true })` can run. */
export async function bundleAsText(entry: string): Promise<string> {
  const { outputFiles, metafile } = await build({
    ...NODE_BUNDLE,
    entryPoints: [entry],
    format: 'cjs',
    plugins: [bundleImport],
  });
  textInputs.set(entry, Object.keys(metafile.inputs));
  return outputFiles.map((file) => file.text).join('');
}

/** Makes `import text from './x.ts?bundle'` work, so that the CLI and the library carry their workers. */
export const bundleImport: Plugin = {
  name: 'bundle-import',
  setup(builder) {
    builder.onResolve({ filter: /\?bundle$/ }, ({ path, importer }) => ({
      path: resolve(dirname(importer), path.slice(0, -BUNDLE_SUFFIX.length)),
      namespace: 'bundle',
    }));
    builder.onLoad({ filter: /./, namespace: 'bundle' }, async ({ path }) => ({
      contents: await bundleAsText(path),
      loader: 'text',
    }));
  },
};
