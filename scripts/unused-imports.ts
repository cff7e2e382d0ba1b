import type { Plugin } from 'esbuild';

/** By package, what it imports for features that we do not use. */
const UNUSED: Record<string, RegExp> = {
  // For commands that are programs of their own.
  commander: /^node:child_process$/,
  // Code mode only strips types.
  sucrase: /\/(CJSImport\w+|(Flow|JestHoist|React\w+)Transformer|computeSourceMap|Options)$/,
};

/** Leaves those out, so that no start loads them and no reader of `server.mjs` has to. */
export const unusedImports: Plugin = {
  name: 'unused-imports',
  setup(builder) {
    for (const [name, filter] of Object.entries(UNUSED)) {
      builder.onResolve({ filter }, ({ importer }) =>
        importer.replaceAll('\\', '/').includes(`node_modules/${name}/`)
          ? { path: name, namespace: 'unused' }
          : undefined,
      );
    }
    builder.onLoad({ filter: /./, namespace: 'unused' }, () => ({
      contents: 'export default undefined; export function validateOptions() {}',
    }));
  },
};
