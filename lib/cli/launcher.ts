// The package's bin. It runs the chunks beside it (see scripts/bundle-chunks.ts), the first with a V8 code cache.
// Node 20's own loaders take no cache, and as ES modules the same code takes 40% longer to start.

// An `import` of a built-in module would load all of its lazy parts.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');
const requireOutside = process.getBuiltinModule('node:module').createRequire(import.meta.url);

/** Set by the build. */
declare const ENTRY: string;

/** By the path of its cache, for the build to save. */
export const compiled = new Map<string, InstanceType<typeof Script>>();
/** CommonJS-style modules by name. One file may give several. */
const chunks: Record<string, (require: typeof requireChunk, module: object, importMetaUrl: string) => void> = {};
const modules = new Map<string, object>();

/** V8 ignores a cache that another version of it made. Of the source it checks only the length, so names hold a hash. */
function readChunks(name: string): void {
  const filename = fileURLToPath(new URL(`chunks/${name}`, import.meta.url));
  const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  compiled.set(`${filename}.cache`, script);
  Object.assign(chunks, script.runInThisContext());
}

/**
 * esbuild puts each export behind two getters, which every call from another chunk would pass. Functions become plain
 * properties. Any other export may be a variable that is set later, so it keeps its getter.
 */
function withPlainFunctions(exports: Record<string, unknown>): object {
  const properties = Object.getOwnPropertyDescriptors(exports);
  for (const [name, value] of Object.entries(exports)) {
    if (typeof value === 'function') properties[name] = { value, enumerable: true };
  }
  return Object.defineProperties({}, properties);
}

function requireChunk(path: string): unknown {
  if (!path.startsWith('./')) return requireOutside(path);
  const name = path.slice(2);
  if (!modules.has(name)) {
    const module = { exports: {} };
    if (!chunks[name]) readChunks(name);
    chunks[name]?.(requireChunk, module, import.meta.url);
    modules.set(name, withPlainFunctions(module.exports));
  }
  return modules.get(name);
}

requireChunk(`./${ENTRY}`);
