import type { Diagnostic } from './document.ts';
import { isObject, type Json, objectOf } from './json.ts';
import { checkSize } from './limits.ts';
import { countKeys, survey } from './survey.ts';
import type { ReadOptions } from './syntax/read.ts';

export interface Parsed {
  value: Json;
  diagnostics: Diagnostic[];
  needsBundling: boolean;
}

/** Reads JSON or YAML as people save and paste it. YAML aliases share their nodes. Throws DocumentError. */
export async function parseText(text: string, options: Pick<ReadOptions, 'isText'> = {}): Promise<Parsed> {
  checkSize(text.length);
  const clean = options.isText ? undefined : parseCleanJson(text);
  if (clean) return clean;
  const { readValue } = await import('./syntax/read.ts');
  const { value, diagnostics } = await readValue(text, options);
  return { value, diagnostics, needsBundling: survey(value).needsBundling };
}

/** Gives up wherever JSON.parse would lose something or could not say where the fault is. */
function parseCleanJson(text: string): Parsed | undefined {
  try {
    const value: Json = JSON.parse(text);
    const { keys, needsBundling } = survey(value);
    const mayRespellVersion = isObject(value) && typeof objectOf(value.info).version === 'number';
    return keys === countKeys(text) && !mayRespellVersion ? { value, diagnostics: [], needsBundling } : undefined;
  } catch {
    return undefined;
  }
}
