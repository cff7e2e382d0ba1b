import { toBase64 } from '@exodus/bytes/base64.js';
import statuses from 'statuses';
import { withoutQuery } from '../../base/url.ts';
import type { Tool } from '../../mapping/catalog.ts';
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
import { isShortened } from '../shorten/cut.ts';
import { shortenJson } from '../shorten/drop-detail.ts';
import { WRITE_KEY } from '../write-status.ts';
import { errorResult, headText, textBlock } from './blocks.ts';
import { fitMessage, MAX_PAYLOAD_BYTES, maxBodyBytes, type TextBody } from './fit-message.ts';
import { lengthNotes, type ModelCall, pagingNotes, selectedNames, shortenedNotes } from './next-steps.ts';
import { optionalStructured, outputSchemaOf, structuredOf, withNotes } from './structured.ts';

const HEADERS_SHARE = 0.3;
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
  const headers = headerLines(outcome, tool, tool.catalog.settings.maxResultChars * HEADERS_SHARE);
  return [...outcome.notes, ...headers];
}

function textResult(outcome: ResponseOutcome, body: TextBody, tool: Tool, modelCall: ModelCall): ToolResult {
  const { maxResultChars: maxChars, structuredContent } = tool.catalog.settings;
  const failed = !succeeded(outcome);
  const schema = outputSchemaOf(tool);
  const demanded = schema && !failed && !outcome.nonconformance ? structuredOf(body, () => 10_000) : undefined;
  const isTooLarge = demanded && !demanded.structured;
  const mismatch = outcome.nonconformance ?? (isTooLarge ? 'it is too large for one message.' : undefined);
  const notes = [...(mismatch ? [mismatchNote(outcome, mismatch)] : []), ...responseNotes(outcome, tool)];
  const { lines, prefix } = statusParts(outcome, tool, notes.length > 0);
  const paging = pagingNotes(outcome, tool, modelCall);
  const { fitted, block } = fitMessage({
    body,
    maxChars,
    maxBytes: Math.min(demanded?.maxBytes ?? MAX_PAYLOAD_BYTES, maxBodyBytes(tool.catalog.settings)),
    prefix,
    shorten: (value, room) => shortenJson(value, room, selectedNames(outcome)),
    notesOn: (shown) => [
      ...lines,
      ...notes,
      ...(isShortened(shown) ? shortenedNotes(outcome, tool, modelCall, shown, maxChars) : paging),
    ],
  });
  const result = { content: [block], isError: failed || mismatch !== undefined };
  const isWanted = !schema && structuredContent && outcome.write !== 'unknown';
  const structured = isWanted ? optionalStructured(body, fitted) : demanded?.structured;
  if (!structured) return result;
  const repeated = [...notes, ...lengthNotes(outcome, tool, modelCall, fitted, maxChars), ...paging];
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

function responseResult(outcome: ResponseOutcome, tool: Tool, modelCall: ModelCall): ToolResult {
  const { body } = outcome;
  if (body.kind === 'binary') return binaryResult(outcome, body.bytes, body.mediaType, tool);
  return textResult(outcome, body, tool, modelCall);
}

export function toToolResult(
  outcome: Outcome,
  tool: Tool,
  modelCall: ModelCall = { args: {}, via: 'list' },
): ToolResult {
  const result = outcome.kind === 'response' ? responseResult(outcome, tool, modelCall) : errorResult(outcome.message);
  if (outcome.kind === 'refused' && outcome.byDocument) result._meta = { [REFUSED_BY_DOCUMENT_KEY]: tool.name };
  if (outcome.write) result._meta = { ...result._meta, [WRITE_KEY]: outcome.write };
  return result;
}
