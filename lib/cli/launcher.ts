// The package's bin. It runs the bundled CLI from V8's code cache, which spares parsing and compiling at each start.
// An `import` of a built-in module would load all of its lazy parts, so they are asked for directly.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');

/** Set by the build. It holds a hash, since V8 checks no more of a cache's source than its length. */
declare const CLI_FILE: string;

const filename = fileURLToPath(new URL(CLI_FILE, import.meta.url));
export const cachePath = `${filename}.cache`;

// V8 ignores a cache that another version of it made.
export const script = new Script(readFileSync(filename, 'utf8'), {
  filename,
  cachedData: existsSync(cachePath) ? readFileSync(cachePath) : undefined,
});
script.runInThisContext()(createRequire(import.meta.url), import.meta.url);
