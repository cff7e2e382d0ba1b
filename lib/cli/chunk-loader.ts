import type { Script } from 'node:vm';

// An `import` of a built-in module would load all of its lazy parts.
const { createRequire } = process.getBuiltinModule('node:module');

/**
 * Runs a build of the CLI (see scripts/bundle-chunks.ts). Each chunk is a script that gives a CommonJS-style
 * function, and is read and compiled only when first needed. Node's own loaders can neither take a code cache
 * on Node 20 nor find a module inside another file.
 */
export function runChunks(entry: string, compile: (name: string) => Script): void {
  const requireOutside = createRequire(import.meta.url);
  const modules = new Map<string, { exports: unknown }>();

  function requireChunk(name: string): unknown {
    if (!name.startsWith('./')) return requireOutside(name);
    let module = modules.get(name);
    if (!module) {
      module = { exports: {} };
      compile(name.slice(2)).runInThisContext()(requireChunk, module, import.meta.url);
      modules.set(name, module);
    }
    return module.exports;
  }
  requireChunk(`./${entry}`);
}
