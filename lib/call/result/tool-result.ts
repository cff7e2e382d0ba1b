import { toBase64 } from '@exodus/bytes/base64.js';
import statuses from 'statuses';
import { exactValue, jsonBody } from '../../base/exact-json.ts';
import { byteLength } from '../../base/json.ts';
import { once } from '../../base/once.ts';
import { clip } from '../../base/text.ts';
import { withoutQuery } from '../../base/url.ts';
import type { Catalog, Schema, Tool } from '../../mapping/catalog.ts';
import { CLIENTS } from '../../settings/clients.ts';
import {
  type ContentBlock,
  type Outcome,
  REFUSED_BY_DOCUMENT_KEY,
  type ResponseBody,
  type ResponseOutcome,
  succeeded,
  type ToolResult,
} from '../outcome.ts';
import { headerLines } from '../response/headers.ts';
import { cutJson, cutText, type Fitted, isShortened, sizeOf } from '../shorten/cut.ts';
import { shapeJson } from '../shorten/drop-detail.ts';
import { WRITE_KEY } from '../write-status.ts';
import { type Asked, askedNames, cutNotes, lengthNotes, pagingNotes, shortenedNotes } from './next-steps.ts';
import { asStructured, withNotes } from './structured.ts';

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

const NOTES_BYTES = 3000;

/** A client that counts bytes keeps fewer characters of most languages, unless the operator has asked for more. */
export function maxBodyBytes({ client, maxResultChars }: Catalog['settings']): number {
  const { countsBytes, maxResultChars: limit = 0 } = client === 'any' ? {} : CLIENTS[client];
  return countsBytes && maxResultChars <= limit ? Math.max(limit - NOTES_BYTES, maxResultChars) : MAX_PAYLOAD_BYTES;
}

type Shorten = (value: unknown, maxChars: number) => Fitted;

/** With less, a body would be all marks. Notes give way first. */
const LEAST_BODY_CHARS = 100;
/** The share of a result that notes, and that headers among them, may take. */
const NOTES_SHARE = 0.75;
const HEADERS_SHARE = 0.3;
/** A first guess at the notes on a cut. */
const CUT_NOTES_CHARS = 800;

interface Message {
  body: TextBody;
  maxChars: number;
  maxBytes: number;
  shorten: Shorten;
  /** All that goes before the body, which depends on what it lost. */
  notesOn: (fitted: Fitted) => string[];
  prefix?: string;
}

/** Fits the notes and the body together into the one block of a result. */
function fitMessage({ body, maxChars, maxBytes, shorten, notesOn, prefix = '' }: Message) {
  const whole: Fitted = { text: body.kind === 'empty' ? '' : body.text, cuts: [] };
  const value = once(() => (body.kind === 'json' ? exactValue(body) : undefined));
  const fitTo = (room: number) => (body.kind === 'json' ? shorten(value(), room) : cutText(whole.text, room));
  const mostNotes = Math.min(maxChars * NOTES_SHARE, maxChars - prefix.length - LEAST_BODY_CHARS - 2);
  const headOn = (fitted: Fitted) => clip(headText(notesOn(fitted)), Math.floor(mostNotes));
  const roomAfter = (head: string) => maxChars - prefix.length - (head ? head.length + 2 : 0);

  let [fitted, head] = [whole, headOn(whole)];
  let room = roomAfter(head);
  // Without its indentation, JSON may fit whole.
  const fitsCompact = () => body.kind === 'json' && sizeOf(body.value, room) <= room;
  if (whole.text.length > room && !fitsCompact()) room -= Math.min(CUT_NOTES_CHARS, Math.floor(room / 4));
  for (;;) {
    if (fitted.text.length > room) {
      fitted = fitTo(room);
      head = headOn(fitted);
    }
    const { length } = fitted.text;
    const bytes = length * WORST_BYTES_PER_CHARACTER < maxBytes ? 0 : byteLength(fitted.text);
    if (bytes > maxBytes) room = Math.floor(((length * maxBytes) / bytes) * 0.95);
    else if (length > roomAfter(head)) room = roomAfter(head);
    else return { fitted, block: notedBlock(head ? [head] : [], prefix + fitted.text) };
  }
}

/** A body's value, unless that and `textBytes` are too much for one message, and the bytes that it leaves for the text. */
function structuredOf(body: TextBody, textBytes: () => number) {
  if (body.kind !== 'json') return { maxBytes: MAX_PAYLOAD_BYTES };
  const structured = asStructured(body.value);
  const isSmall = body.text.length * WORST_BYTES_PER_CHARACTER < MAX_PAYLOAD_BYTES;
  if (isSmall) return { structured, maxBytes: MAX_PAYLOAD_BYTES };
  const maxBytes = MAX_PAYLOAD_BYTES - byteLength(structured);
  return maxBytes >= textBytes() ? { structured, maxBytes } : { maxBytes: MAX_PAYLOAD_BYTES };
}

/** Where nothing demands it, only a whole body is sent twice. */
function optionalStructured(body: TextBody, fitted: Fitted) {
  return isShortened(fitted) ? undefined : structuredOf(body, () => byteLength(fitted.text)).structured;
}

function statusText(status: number): string {
  return `${status} ${statuses.message[status] ?? ''}`.trimEnd();
}

/** The status as the preset shows it: a line of its own, the start of the body's text, or not at all. */
function statusParts(
  { status, body }: ResponseOutcome,
  tool: Tool,
  hasNotes: boolean,
): { lines: string[]; prefix: string } {
  const { resultText } = tool.catalog.settings.rules;
  if (resultText === 'status-and-body') return { lines: [`HTTP ${statusText(status)}`], prefix: '' };
  if (resultText === 'body-or-status' && status >= 300) return { lines: [], prefix: `${statusText(status)}: ` };
  // Some model APIs refuse an empty text block.
  if (body.kind === 'empty') return { lines: [], prefix: statusText(status) };
  // A note such as a 202's Location means little without its status.
  return { lines: hasNotes && status !== 200 ? [`HTTP ${statusText(status)}`] : [], prefix: '' };
}

function mismatchNote({ status }: ResponseOutcome, reason: string): string {
  // The write's own note says what a 303 shows.
  const verdict = status === 303 ? '' : `The call succeeded (HTTP ${status}), so do not repeat it. `;
  return `${verdict}Its response does not fit the tool's outputSchema: ${reason}`;
}

function responseNotes(outcome: ResponseOutcome, tool: Tool): string[] {
  const { notes, savedAs } = outcome;
  const headers = headerLines(outcome, tool, tool.catalog.settings.maxResultChars * HEADERS_SHARE);
  return [...notes, ...headers, ...(savedAs ? [`The whole body is saved as ${savedAs}`] : [])];
}

function textResult(outcome: ResponseOutcome, body: TextBody, tool: Tool, asked: Asked): ToolResult {
  const { maxResultChars: maxChars, structuredContent } = tool.catalog.settings;
  const failed = !succeeded(outcome);
  const schema = outputSchemaOf(tool);
  const demanded = schema && !failed && !outcome.nonconformance ? structuredOf(body, () => 10_000) : undefined;
  const isTooLarge = demanded && !demanded.structured;
  const mismatch = outcome.nonconformance ?? (isTooLarge ? 'it is too large for one message.' : undefined);
  const notes = [...(mismatch ? [mismatchNote(outcome, mismatch)] : []), ...responseNotes(outcome, tool)];
  const { lines, prefix } = statusParts(outcome, tool, notes.length > 0);
  const paging = pagingNotes(outcome, tool, asked);
  const { fitted, block } = fitMessage({
    body,
    maxChars,
    maxBytes: Math.min(demanded?.maxBytes ?? MAX_PAYLOAD_BYTES, maxBodyBytes(tool.catalog.settings)),
    prefix,
    shorten: (value, room) => shapeJson(value, room, askedNames(outcome)),
    notesOn: (shown) => [
      ...lines,
      ...notes,
      ...(isShortened(shown) ? shortenedNotes(outcome, tool, asked, shown, maxChars) : paging),
    ],
  });
  const result = { content: [block], isError: failed || mismatch !== undefined };
  const isWanted = !schema && structuredContent && outcome.write !== 'unknown';
  const structured = isWanted ? optionalStructured(body, fitted) : demanded?.structured;
  if (!structured) return result;
  const repeated = [...notes, ...lengthNotes(outcome, tool, asked, fitted, maxChars), ...paging];
  const isPlain = outcome.status === 200 && repeated.length === 0;
  const head = isPlain ? undefined : headText([`HTTP ${statusText(outcome.status)}`, ...repeated]);
  return { ...result, structuredContent: withNotes(structured, head, schema) };
}

function binaryBlock(bytes: Uint8Array, mimeType: string, uri: string): ContentBlock {
  const data = toBase64(bytes);
  if (mimeType.startsWith('image/')) return { type: 'image', data, mimeType };
  if (mimeType.startsWith('audio/')) return { type: 'audio', data, mimeType };
  return { type: 'resource', resource: { uri, mimeType, blob: data } };
}

/** Clients give a model these as pictures or sound, which costs far less than their base64 would as text. */
const MEDIA = /^(image\/(png|jpeg|gif|webp)|audio\/.*)$/;
const MAX_MEDIA_CHARS = 1_000_000;

/** Whether a body that is no JSON is too large for a result. */
export function isLargeDownload(body: ResponseBody, tool: Tool): boolean {
  const { maxResultChars } = tool.catalog.settings;
  if (body.kind !== 'binary') return body.kind === 'text' && body.text.length > maxResultChars;
  return (body.bytes.length * 4) / 3 > Math.max(maxResultChars, MEDIA.test(body.mediaType) ? MAX_MEDIA_CHARS : 0);
}

function missingBodyNote({ incomplete, write, request }: ResponseOutcome, url: string): string {
  const problem = `The body is ${incomplete ? 'incomplete' : 'too large for a result'}.`;
  const saving = incomplete ? '' : ' A server that was started with --files DIR saves such files.';
  if (write) return `${problem} Do not repeat this write to get it; tell the user.${saving}`;
  const query = request.url.includes('?') ? " with this call's query" : '';
  return `${problem} Tell the user that it is at ${url}${query}${saving && `\n${saving.trim()}`}`;
}

function binaryResult(outcome: ResponseOutcome, bytes: Uint8Array, mediaType: string, tool: Tool): ToolResult {
  const { status, request, incomplete, nonconformance, savedAs } = outcome;
  const url = withoutQuery(request.url).slice(0, 8000);
  const size = `${incomplete ? 'at least ' : ''}${bytes.length} bytes`;
  const fits = !incomplete && !isLargeDownload(outcome.body, tool);
  const notes = responseNotes(outcome, tool);
  if (!fits && !savedAs) notes.push(missingBodyNote(outcome, url));
  if (nonconformance) notes.push(mismatchNote(outcome, nonconformance));
  return {
    content: [
      textBlock(headText([`HTTP ${statusText(status)}, ${mediaType}, ${size}`, ...notes])),
      ...(fits ? [binaryBlock(bytes, mediaType, url)] : []),
    ],
    isError: !succeeded(outcome) || nonconformance !== undefined,
  };
}

function responseResult(outcome: ResponseOutcome, tool: Tool, asked: Asked): ToolResult {
  const { body } = outcome;
  if (body.kind === 'binary') return binaryResult(outcome, body.bytes, body.mediaType, tool);
  return textResult(outcome, body, tool, asked);
}

export function toToolResult(outcome: Outcome, tool: Tool, asked: Asked = { args: {}, via: 'list' }): ToolResult {
  const result = outcome.kind === 'response' ? responseResult(outcome, tool, asked) : errorResult(outcome.message);
  if (outcome.kind === 'refused' && outcome.byDocument) result._meta = { [REFUSED_BY_DOCUMENT_KEY]: tool.name };
  if (outcome.write) result._meta = { ...result._meta, [WRITE_KEY]: outcome.write };
  return result;
}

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
