import type { Script } from 'node:vm';

// An `import` of a built-in module would load all of its lazy parts.
const { createRequire } = process.getBuiltinModule('node:module');

type Chunk = (require: (name: string) => unknown, module: object, importMetaUrl: string) => void;

/**
 * Runs a build of the CLI (see scripts/bundle-chunks.ts). A script gives CommonJS-style chunks by name,
 * and is read and compiled only when first needed. Node's own loaders can neither take a code cache
 * on Node 20 nor find a module inside another file.
 */
export function runChunks(entry: string, compile: (name: string) => Script): void {
  const requireOutside = createRequire(import.meta.url);
  const chunks: Record<string, Chunk> = {};
  const modules = new Map<string, { exports: unknown }>();

  function requireChunk(name: string): unknown {
    if (!name.startsWith('./')) return requireOutside(name);
    let module = modules.get(name);
    if (!module) {
      module = { exports: {} };
      const file = name.slice(2);
      if (!chunks[file]) Object.assign(chunks, compile(file).runInThisContext());
      chunks[file]?.(requireChunk, module, import.meta.url);
      modules.set(name, module);
    }
    return module.exports;
  }
  requireChunk(`./${entry}`);
}
