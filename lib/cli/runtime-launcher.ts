// The start of an exported bundle's server.mjs. Its chunks are text within the file, so that unused ones are not parsed.
import { runChunks } from './chunk-loader.ts';

const { Script } = process.getBuiltinModule('node:vm');

/** Set by the build. */
declare const ENTRY: string;
declare const CHUNKS: Record<string, () => string>;

runChunks(ENTRY, (name) => new Script(CHUNKS[name]?.() as string, { filename: name }));
