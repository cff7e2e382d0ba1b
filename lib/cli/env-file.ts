import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { isPlaceholder } from '../call/credential-names.ts';
import { decodeText } from '../document/decode.ts';

/** Fills in the variables that have no real value: MCP clients pass unset ones on as placeholders. */
export function loadEnvFile(path: string, env: NodeJS.ProcessEnv): void {
  if (!existsSync(path)) return;
  for (const [name, value] of Object.entries(parseEnv(decodeText(readFileSync(path))))) {
    if (isPlaceholder(env[name] ?? '')) env[name] = value;
  }
}
