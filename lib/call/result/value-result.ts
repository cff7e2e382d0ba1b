import { jsonBody } from '../../base/exact-json.ts';
import type { ToolResult } from '../outcome.ts';
import { cutJson, type Fitted } from '../shorten/cut.ts';
import { headText } from './blocks.ts';
import { fitMessage, MAX_PAYLOAD_BYTES, type Shorten } from './fit-message.ts';
import { cutNotes } from './next-steps.ts';
import { optionalStructured, withNotes } from './structured.ts';

export interface ValueOptions {
  maxChars: number;
  maxBytes?: number;
  /** Whether a value that is whole is also sent as `structuredContent`. */
  structuredContent?: boolean;
  /** How to get what is cut. */
  advice: string;
  notes?: string[];
  /** By default a value keeps its start, as suits a schema, where an empty value has a meaning. */
  shorten?: Shorten;
}

/** A computed value as a result, within the same limits as a response. */
export function valueResult(value: unknown, options: ValueOptions): ToolResult {
  const { maxChars, maxBytes = MAX_PAYLOAD_BYTES, structuredContent, advice, notes = [], shorten = cutJson } = options;
  const body = jsonBody(value ?? null);
  const notesOn = (shown: Fitted) => [...notes, ...cutNotes(shown, maxChars, advice)];
  const { fitted, block } = fitMessage({ body, maxChars, maxBytes, shorten, notesOn });
  const structured = structuredContent && optionalStructured(body, fitted);
  return { content: [block], ...(structured && { structuredContent: withNotes(structured, headText(notes)) }) };
}
