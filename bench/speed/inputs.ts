import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type JsonObject, objectOf } from '../../lib/base/json.ts';
import { DOCUMENTS, installed } from '../documents.ts';

export const COMPARED = { Petstore: DOCUMENTS.petstore, Stripe: DOCUMENTS.stripe, GitHub: DOCUMENTS.github };

/** A call that needs no credential, by words of its operation's description. */
export const PETSTORE_CALL = { about: 'Other values will generated exceptions', args: { orderId: 1 } };
export const GITHUB_CALL = { about: 'Get the content of a gitignore template', args: { name: 'Node' } };

// Under node_modules, so that the servers that a peer generates find their imports.
mkdirSync(installed('.cache'), { recursive: true });
const scratch = mkdtempSync(installed('.cache/speed-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export function scratchFolder(): string {
  return mkdtempSync(join(scratch, 'run-'));
}

export function scratchFile(name: string, text: string): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  return path;
}

export function readJson(path: string): JsonObject {
  return JSON.parse(readFileSync(path, 'utf8'));
}

/** A document with each path and schema many times over; each copy refers to its own schemas. */
export function multiplied(path: string, times: number): string {
  const document = readJson(path);
  const owner = document.swagger ? document : objectOf(document.components);
  const section = document.swagger ? 'definitions' : 'schemas';
  const repeat = (map: unknown, rename: (key: string, copy: number) => string) => {
    const text = JSON.stringify(map);
    const copies = Array.from({ length: times }, (_, copy) => {
      const renamed = text.replace(/("operationId":"|"#\/(?:definitions|components\/schemas)\/)/g, `$1v${copy}`);
      return Object.entries(JSON.parse(renamed) as JsonObject).map(([key, value]) => [rename(key, copy), value]);
    });
    return Object.fromEntries(copies.flat());
  };
  document.paths = repeat(document.paths, (key, copy) => `/v${copy}${key}`);
  // The originals stay, for the other components that refer to them.
  owner[section] = { ...objectOf(owner[section]), ...repeat(owner[section], (key, copy) => `v${copy}${key}`) };
  return scratchFile('openapi.json', JSON.stringify(document));
}
