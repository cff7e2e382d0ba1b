import { readFileSync } from 'node:fs';
import { once } from '../mapping/once.ts';
import {
  PREPARED_VERSION,
  type PreparedFile,
  type PreparedTools,
  preparedFrom,
  preparedPath,
} from '../mapping/prepared.ts';
import type { Settings } from '../settings/schema.ts';

function readCurrent(path: string, parts: string[]): PreparedFile['tools'] {
  try {
    const { version, digest, tools }: PreparedFile = JSON.parse(readFileSync(path, 'utf8'));
    // Imported here, since most starts have no such file and need no crypto.
    const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
    for (const part of parts) hash.update(part);
    return version === PREPARED_VERSION && digest === hash.digest('hex') ? [...tools] : [];
  } catch {
    // The file only saves time: without it, each tool is mapped as usual.
    return [];
  }
}

/** The definitions that an export left beside the document, read when the first is asked for. */
export function preparedBeside(documentPath: string, documentText: string, settings: Settings): PreparedTools {
  const byName = once(() => {
    const tools = readCurrent(preparedPath(documentPath), preparedFrom(documentText, settings));
    return new Map(tools.map((tool) => [tool.name, tool]));
  });
  return (name) => byName().get(name);
}
