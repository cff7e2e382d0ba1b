import { type Json, objectOf } from '../base/json.ts';
import { type Diagnostic, DocumentError } from './document.ts';
import { checkSize } from './limits.ts';
import { countKeys, type Survey, survey } from './survey.ts';
import type { BuildOptions } from './syntax/value-builder.ts';

export interface Parsed extends Survey {
  value: Json;
  diagnostics: Diagnostic[];
}

/** Reads JSON or YAML as people save and paste it. YAML aliases share their nodes. Throws DocumentError. */
export async function parseText(text: string, options: Pick<BuildOptions, 'isText'> = {}): Promise<Parsed> {
  checkSize(text.length);
  const clean = options.isText ? undefined : parseCleanJson(text);
  if (clean) return clean;
  const { readValue } = await import('./syntax/read.ts');
  const { value, diagnostics } = await readValue(text, options);
  return { value, diagnostics, ...survey(value) };
}

/** The fast path. Returns undefined where JSON.parse would lose a repeated key or a version's spelling, or fails. */
function parseCleanJson(text: string): Parsed | undefined {
  try {
    const value: Json = JSON.parse(text);
    const found = survey(value);
    const mayRespellVersion = typeof objectOf(objectOf(value).info).version === 'number';
    return found.keys === countKeys(text) && !mayRespellVersion ? { value, diagnostics: [], ...found } : undefined;
  } catch (error) {
    if (error instanceof DocumentError && error.code === 'too-large') throw error;
    return undefined;
  }
}
