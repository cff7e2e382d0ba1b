// The package's bin. Its chunks lie beside it, most with a V8 code cache, which spares parsing them at each start.
import { runChunks } from './chunk-loader.ts';

const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');

/** Set by the build. */
declare const ENTRY: string;

const directory = fileURLToPath(new URL('chunks/', import.meta.url));

/** By the path of its cache, for the build to save. */
export const compiled = new Map<string, InstanceType<typeof Script>>();

// V8 ignores a cache that another version of it made. Of the source it checks only the length, so names hold a hash.
runChunks(ENTRY, (name) => {
  const [filename, cachePath] = [directory + name, `${directory}${name}.cache`];
  const cachedData = existsSync(cachePath) ? readFileSync(cachePath) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  compiled.set(cachePath, script);
  return script;
});
