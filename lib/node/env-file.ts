import { readFileSync } from 'node:fs';
import { parse as parseEnv } from 'dotenv';
import { messageOf } from '../base/errors.ts';
import { isPlaceholder } from '../call/credential-names.ts';
import { decodeText } from '../document/decode.ts';

/** Fills in the variables that have no real value: MCP clients pass unset ones on as placeholders. */
export function loadEnvFile(path: string, env: NodeJS.ProcessEnv): void {
  try {
    for (const [name, value] of Object.entries(parse(decodeText(readFileSync(path))))) {
      if (isPlaceholder(env[name])) env[name] = value;
    }
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${messageOf(error)}`, { cause: error });
  }
}

function parse(text: string): object {
  // dotenv would take the rest for a comment and Docker would not, and a cut password is hard to spot.
  const cut = /^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*(?:[^\s"'`#][^#\r\n]*)?(?<![ \t])#/m.exec(text);
  if (cut) throw new Error(`The value of ${cut[1]} holds a #. Put the value in quotes.`);
  // Node 20's own parseEnv loses the variable after an indented comment.
  return parseEnv(text);
}
