import { toBase64 } from '@exodus/bytes/base64.js';
import statuses from 'statuses';
import { exactValue, jsonBody } from '../base/exact-json.ts';
import { byteLength } from '../base/json.ts';
import { withoutQuery } from '../base/url.ts';
import type { Schema, Tool } from '../mapping/catalog.ts';
import {
  type ContentBlock,
  type Outcome,
  REFUSED_BY_DOCUMENT_KEY,
  type ResponseBody,
  type ResponseOutcome,
  succeeded,
  type ToolResult,
} from './outcome.ts';
import { cutNotes, type Fitted, fitJson, fitText } from './response/cut.ts';
import { asStructured, withNotes } from './response/structured.ts';
import { WRITE_KEY } from './write-status.ts';

/** Headers that a model needs for its next step. */
const NEXT_STEP_HEADER =
  /^(link|location|retry-after|www-authenticate|(operation-location|azure-asyncoperation)|x-total(-count|-pages)?|(x-)?next-(page|cursor|token)|x-ms-continuation)$/;
/** The answer to HEAD or OPTIONS is its headers. */
const DESCRIBING_HEADER = /^(allow|content-type|content-length|etag|last-modified)$/;
const LONGEST_HEADER = 8000;

/** The only headers that a caller may see. Any other, such as Set-Cookie, can let it act as the server's account. */
export function isPublicHeader(name: string): boolean {
  return NEXT_STEP_HEADER.test(name) || DESCRIBING_HEADER.test(name);
}

/** What goes before a response's body: the headers for paging, and advice. */
function responseNotes({ headers, request, notes }: ResponseOutcome): string[] {
  const describes = request.method === 'HEAD' || request.method === 'OPTIONS';
  const capitalized = (name: string) => name.replace(/\b\w/g, (first) => first.toUpperCase());
  const lines = Object.entries(headers)
    .filter(([name]) => describes || NEXT_STEP_HEADER.test(name))
    .map(([name, value]) => `${capitalized(name)}: ${value.slice(0, LONGEST_HEADER)}`);
  return [...lines, ...notes];
}

type TextBody = Exclude<ResponseBody, { kind: 'binary' }>;

/** stdio clients hang up on a message of 10 MiB. This leaves room within 8 MiB for the notes and the envelope. */
const MAX_PAYLOAD_BYTES = 8 * 1024 * 1024 - 192 * 1024;
/** A control character takes six bytes in JSON, and `1e20` takes five times its length once parsed and printed. */
const WORST_BYTES_PER_CHARACTER = 12;

export function textBlock(text: string): ContentBlock {
  return { type: 'text', text };
}

export function errorResult(text: string): ToolResult {
  return { content: [textBlock(text)], isError: true };
}

/**
 * One block, with the notes first and then a blank line, as in HTTP. Clients cut a long text at its end or in its
 * middle, join blocks with nothing between, or drop the second, so only the start of the first is sure to be read.
 */
export function notedBlock(notes: string[], text: string): ContentBlock {
  return textBlock(notes.length ? `${headText(notes)}\n\n${text}` : text);
}

/** The first blank line ends the notes, so none may hold one. */
function headText(notes: string[]): string {
  return notes.join('\n').replace(/\n{2,}/g, '\n');
}

export function outputSchemaOf(tool: Tool): Schema | undefined {
  return tool.catalog.settings.outputSchema ? tool.definition().outputSchema : undefined;
}

function fitBody(body: TextBody, maxChars: number): Fitted {
  if (body.kind === 'empty') return { text: '', cuts: [] };
  if (body.kind === 'text' || body.text.length <= maxChars) return fitText(body.text, maxChars);
  return fitJson(exactValue(body), maxChars);
}

/** Fits a body's text, and its parsed value if that is `wanted` or `demanded`, into one message. */
function fitMessage(body: TextBody, maxChars: number, structure: 'none' | 'wanted' | 'demanded') {
  let limit = maxChars;
  let fitted = fitBody(body, limit);
  const keepsValue = structure === 'demanded' || (structure === 'wanted' && fitted.cuts.length === 0);
  let structured = body.kind === 'json' && keepsValue ? asStructured(body.value) : undefined;
  if (body.kind === 'empty' || body.text.length * WORST_BYTES_PER_CHARACTER < MAX_PAYLOAD_BYTES) {
    return { fitted, limit, structured };
  }
  const valueBytes = structured ? byteLength(structured) : 0;
  const leastText = structure === 'demanded' ? 10_000 : byteLength(fitted.text);
  if (valueBytes + leastText > MAX_PAYLOAD_BYTES) structured = undefined;
  const room = MAX_PAYLOAD_BYTES - (structured ? valueBytes : 0);
  for (let bytes = byteLength(fitted.text); bytes > room; bytes = byteLength(fitted.text)) {
    limit = Math.floor(((fitted.text.length * room) / bytes) * 0.95);
    fitted = fitBody(body, limit);
  }
  return { fitted, limit, structured };
}

function statusText(status: number): string {
  return `${status} ${statuses.message[status] ?? ''}`.trimEnd();
}

/** The status as the preset shows it: a line of its own, the start of the body's text, or not at all. */
function statusParts({ status, body }: ResponseOutcome, tool: Tool): { lines: string[]; prefix: string } {
  const { resultText } = tool.catalog.settings.rules;
  if (resultText === 'status-and-body') return { lines: [`HTTP ${statusText(status)}`], prefix: '' };
  if (resultText === 'body-or-status' && status >= 300) return { lines: [], prefix: `${statusText(status)}: ` };
  // Some model APIs refuse an empty text block.
  return { lines: [], prefix: body.kind === 'empty' ? statusText(status) : '' };
}

function mismatchNote({ status }: ResponseOutcome, reason: string): string {
  // The write's own note says what a 303 shows.
  const verdict = status === 303 ? '' : `The call succeeded (HTTP ${status}), so do not repeat it. `;
  return `${verdict}Its response does not fit the tool's outputSchema: ${reason}`;
}

/** Room for the note on a cut. */
const CUT_NOTE_CHARS = 400;

function textResult(outcome: ResponseOutcome, body: TextBody, tool: Tool): ToolResult {
  const { maxResultChars, structuredContent } = tool.catalog.settings;
  const failed = !succeeded(outcome);
  const schema = outputSchemaOf(tool);
  const demanded = schema && !failed && !outcome.nonconformance;
  const wanted = !schema && structuredContent && outcome.write !== 'unknown';
  const { lines, prefix } = statusParts(outcome, tool);
  const notes = responseNotes(outcome);
  const structure = demanded ? 'demanded' : wanted ? 'wanted' : 'none';
  const left = maxResultChars - prefix.length - headText([...lines, ...notes]).length - 2;
  const room = body.kind === 'empty' || body.text.length <= left ? left : Math.max(left - CUT_NOTE_CHARS, 100);
  const { fitted, structured } = fitMessage(body, room, structure);
  const mismatch = outcome.nonconformance ?? (demanded && !structured ? 'it is too large for one message.' : undefined);
  if (mismatch) notes.push(mismatchNote(outcome, mismatch));
  const isPlain = outcome.status === 200 && notes.length === 0;
  const head = isPlain ? undefined : headText([`HTTP ${statusText(outcome.status)}`, ...notes]);
  return {
    content: [notedBlock([...lines, ...notes, ...cutNotes(fitted, maxResultChars)], prefix + fitted.text)],
    ...(structured && { structuredContent: withNotes(structured, head, schema) }),
    isError: failed || mismatch !== undefined,
  };
}

function binaryBlock(bytes: Uint8Array, mimeType: string, uri: string): ContentBlock {
  const data = toBase64(bytes);
  if (mimeType.startsWith('image/')) return { type: 'image', data, mimeType };
  if (mimeType.startsWith('audio/')) return { type: 'audio', data, mimeType };
  return { type: 'resource', resource: { uri, mimeType, blob: data } };
}

function binaryResult(outcome: ResponseOutcome, bytes: Uint8Array, mediaType: string): ToolResult {
  const { status, request, incomplete, nonconformance } = outcome;
  const url = withoutQuery(request.url).slice(0, 8000);
  const size = `${incomplete ? 'at least ' : ''}${bytes.length} bytes`;
  const fits = !incomplete && (bytes.length * 4) / 3 <= MAX_PAYLOAD_BYTES;
  const notes = responseNotes(outcome);
  if (!fits) notes.push(`The body is ${incomplete ? 'incomplete' : 'too large for a result'}. It is at ${url}`);
  if (nonconformance) notes.push(mismatchNote(outcome, nonconformance));
  return {
    content: [
      textBlock(headText([`HTTP ${statusText(status)}, ${mediaType}, ${size}`, ...notes])),
      ...(fits ? [binaryBlock(bytes, mediaType, url)] : []),
    ],
    isError: !succeeded(outcome) || nonconformance !== undefined,
  };
}

function responseResult(outcome: ResponseOutcome, tool: Tool): ToolResult {
  const { body } = outcome;
  return body.kind === 'binary' ? binaryResult(outcome, body.bytes, body.mediaType) : textResult(outcome, body, tool);
}

export function toToolResult(outcome: Outcome, tool: Tool): ToolResult {
  const result = outcome.kind === 'response' ? responseResult(outcome, tool) : errorResult(outcome.message);
  if (outcome.kind === 'refused' && outcome.byDocument) result._meta = { [REFUSED_BY_DOCUMENT_KEY]: tool.name };
  if (outcome.write) result._meta = { ...result._meta, [WRITE_KEY]: outcome.write };
  return result;
}

export interface ValueOptions {
  maxChars: number;
  /** Whether a value that is whole is also sent as `structuredContent`. */
  structuredContent?: boolean;
  /** How to get what is cut. */
  advice?: string;
  notes?: string[];
}

/** A computed value as a result, within the same limits as a response. */
export function valueResult(
  value: unknown,
  { maxChars, structuredContent, advice, notes = [] }: ValueOptions,
): ToolResult {
  const body = jsonBody(value ?? null);
  const head = headText(notes);
  const left = maxChars - (head ? head.length + 2 : 0);
  const room = body.text.length <= left ? left : Math.max(left - CUT_NOTE_CHARS, 100);
  const { fitted, structured } = fitMessage(body, room, structuredContent ? 'wanted' : 'none');
  return {
    content: [notedBlock([...cutNotes(fitted, maxChars, advice), ...notes], fitted.text)],
    ...(structured && { structuredContent: withNotes(structured, head) }),
  };
}
