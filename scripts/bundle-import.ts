import { dirname, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';

export const BUNDLE_SUFFIX = '?bundle';

/** One self-contained CommonJS script, which `new Worker(text, { eval: true })` can run. */
export async function bundleAsText(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    format: 'cjs',
    minify: true,
    write: false,
    logLevel: 'error',
    plugins: [bundleImport],
  });
  return outputFiles.map((file) => file.text).join('');
}

/** Makes `import text from './x.ts?bundle'` work, so that a one-file server can carry its workers. */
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
