import { byteLength, isObject, listOf, objectOf } from '../../base/json.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { NOTES_KEY } from '../../mapping/output-schema.ts';
import type { Schema } from '../../schema/keywords.ts';
import { resolverFor } from '../../schema/references.ts';
import { type Fitted, isShortened } from '../shorten/cut.ts';
import { MAX_PAYLOAD_BYTES, type TextBody, WORST_BYTES_PER_CHARACTER } from './fit-message.ts';

type Structured = Record<string, unknown>;

/** Protocol versions up to 2025-11-25 take only an object as `structuredContent`. */
export function asStructured(value: unknown): Structured {
  return isObject(value) ? value : { result: value };
}

const CLOSING_KEYWORDS = [
  'unevaluatedProperties',
  'patternProperties',
  'propertyNames',
  'maxProperties',
  'const',
  'enum',
  'not',
  'if',
  'dependentSchemas',
];

/** Whether a value that fits the schema is sure to fit it with the notes as one more field. */
function admitsNotes(root: Schema): boolean {
  const resolve = resolverFor(root);
  const schemas = new Set([root]);
  for (const schema of schemas) {
    const isDeclared = NOTES_KEY in objectOf(schema.properties);
    if (!isDeclared && (schema.additionalProperties ?? true) !== true) return false;
    if (CLOSING_KEYWORDS.some((keyword) => keyword in schema)) return false;
    if (typeof schema.$ref === 'string') schemas.add(objectOf(resolve(schema.$ref)));
    for (const branch of [schema.allOf, schema.anyOf, schema.oneOf].flatMap(listOf)) schemas.add(objectOf(branch));
  }
  return true;
}

/**
 * Claude Code and Codex show their model `structuredContent` in place of the text, so it repeats the status and notes.
 * They go first, where no client cuts. A client throws away a result that its `outputSchema` refuses.
 */
export function withNotes(structured: Structured, notes: string | undefined, schema?: Schema): Structured {
  if (!notes || (schema && !admitsNotes(schema))) return structured;
  return Object.assign({ [NOTES_KEY]: notes, ...structured }, { [NOTES_KEY]: notes });
}

export function outputSchemaOf(tool: Tool): Schema | undefined {
  return tool.catalog.settings.outputSchema ? tool.definition().outputSchema : undefined;
}

/** A body's value, unless that and `textBytes` are too much for one message, and the bytes that it leaves for the text. */
export function structuredOf(body: TextBody, textBytes: () => number) {
  if (body.kind !== 'json') return { maxBytes: MAX_PAYLOAD_BYTES };
  const structured = asStructured(body.value);
  const isSmall = body.text.length * WORST_BYTES_PER_CHARACTER < MAX_PAYLOAD_BYTES;
  if (isSmall) return { structured, maxBytes: MAX_PAYLOAD_BYTES };
  const maxBytes = MAX_PAYLOAD_BYTES - byteLength(structured);
  return maxBytes >= textBytes() ? { structured, maxBytes } : { maxBytes: MAX_PAYLOAD_BYTES };
}

/** Where nothing demands it, only a whole body is sent twice. */
export function optionalStructured(body: TextBody, fitted: Fitted) {
  return isShortened(fitted) ? undefined : structuredOf(body, () => byteLength(fitted.text)).structured;
}
