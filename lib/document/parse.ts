import { type Diagnostic, DocumentError } from './document.ts';
import type { Json } from './json.ts';

export async function parseText(text: string): Promise<{ value: Json; diagnostics: Diagnostic[] }> {
  try {
    return { value: JSON.parse(text), diagnostics: [] };
  } catch {
    const { parseDocument } = await import('yaml');
    const parsed = parseDocument(text, { merge: true, uniqueKeys: false, schema: 'core' });
    const [error] = parsed.errors;
    const at = error?.linePos?.[0];
    if (error) throw new DocumentError('syntax', error.message, at && { line: at.line, column: at.col });
    return { value: parsed.toJS({ maxAliasCount: 10_000 }), diagnostics: [] };
  }
}
