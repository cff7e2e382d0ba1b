// What a person reads before they approve a request. Only calls that ask load this file.

import { parseExact } from '../base/exact-json.ts';
import { groupBy } from '../base/group-by.ts';
import { filterValues, mapValues, parseJson } from '../base/json.ts';
import { essence, FORM } from '../base/media-type.ts';
import { unicodeEscape } from '../base/text.ts';
import { percentDecoded, withoutQuery } from '../base/url.ts';
import { counted, oneLine } from '../base/wording.ts';
import { REDACTED } from '../call/auth/authorization.ts';
import { createMask, MASK, type MaskPolicy } from '../call/auth/mask.ts';
import { scalarText } from '../call/request/styles.ts';
import { cutJson, cutText, type Fitted } from '../call/shorten/cut.ts';
import type { BodyPart, HttpRequest } from '../call/transport.ts';
import type { Tool } from '../mapping/catalog.ts';
import { isSecretArgument, looksLikeCredential } from '../settings/credential-names.ts';
import { requestText } from './exchange.ts';

const MAX_CHARS = 2000;
/** Of one field among several, so that a long one cannot push the others out of sight. */
const MAX_FIELD_CHARS = 400;
/** A body of empty lines must not scroll the question off a terminal. */
const MAX_LINES = 40;
const ROUTINE_HEADER = /^(accept|traceparent|tracestate)$/;
/** What shows as nothing, moves the cursor or turns text around. */
const INVISIBLE = /[^\P{C}\n]|[\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
const ENCODED_NON_ASCII = /(%[89a-f][\da-f])+/gi;

export interface ShownTo {
  /** Without it the caller gets their own arguments, since the request also holds what the operator set. */
  seesRequests?: boolean;
  secrets?: readonly string[];
  conceal?: (text: string) => string;
}

/**
 * The request has no credential yet, so only what the operator or the document set can be a secret. An argument is
 * shown whatever its name: a `key` may be the very thing that is deleted.
 */
function presetSecrets(tool: Tool): string[] {
  const { parameters, server } = tool.plan();
  const inUrl = ('url' in server && URL.parse(server.url)?.searchParams) || [];
  const sent = [...Object.entries(tool.catalog.settings.headers), ...inUrl];
  const fixed = parameters.flatMap(({ name, in: location, value }) => {
    const text = value.from === 'fixed' ? scalarText(value.value) : undefined;
    return text && isSecretArgument(name, text, location) ? text : [];
  });
  return [
    ...fixed,
    ...sent.flatMap(([name, value]) => (looksLikeCredential(name, { onWire: true, value }) ? value : [])),
  ];
}

function withoutSecrets(request: HttpRequest, secrets: string[]): HttpRequest {
  const mask = createMask(secrets);
  const masked = (text: string, policy: MaskPolicy) => mask.text(text, policy).replaceAll(MASK, REDACTED);
  return {
    method: request.method,
    url: masked(request.url, 'anywhere'),
    headers: mapValues(request.headers, (value) => masked(value, 'anywhere')),
    body: typeof request.body === 'string' ? masked(request.body, 'named') : request.body,
    parts: request.parts?.map((part) => ({ ...part, text: part.text && masked(part.text, 'named') })),
  };
}

/** Shortens the parts of one request, and remembers whether any lost something. */
function createCutter() {
  const cutter = {
    hasCut: false,
    text: (text: string, most = MAX_CHARS) => kept(cutText(text, most)),
    json: (value: unknown) => kept(cutJson(value, MAX_CHARS)),
  };
  function kept({ text, cuts }: Fitted): string {
    cutter.hasCut ||= cuts.length > 0;
    return text;
  }
  return cutter;
}

type Cutter = ReturnType<typeof createCutter>;

/** Letters beyond ASCII are decoded, as in a browser's address bar. */
function shownUrl(url: string, cut: Cutter): string {
  const readable = url.replace(ENCODED_NON_ASCII, percentDecoded);
  const address = withoutQuery(readable);
  const query = readable.slice(address.length);
  const fitted = query.length > MAX_CHARS ? query.replace(/[^&]+/g, (pair) => cut.text(pair, MAX_FIELD_CHARS)) : query;
  return cut.text(address) + cut.text(fitted);
}

function partValue({ path, filename, contentType, bytes, text }: BodyPart): unknown {
  return filename === undefined ? text : { path, filename, contentType, bytes, text };
}

/** A form's fields by name. On the wire they are percent-encoded, or take four lines each. */
function fieldsOf({ headers, body, parts }: HttpRequest): object | undefined {
  const isEncoded = typeof body === 'string' && essence(headers['content-type'] ?? '') === FORM;
  const isMultipart = parts?.every(({ name }) => name !== undefined);
  if (!isEncoded && !isMultipart) return undefined;
  const fields = isEncoded
    ? [...new URLSearchParams(body)].map(([name, value]) => ({ name, value }))
    : (parts ?? []).map((part) => ({ name: part.name, value: partValue(part) }));
  const groups = [...groupBy(fields, ({ name }) => name)];
  return Object.fromEntries(
    groups.map(([name, same]) => [name, same.length > 1 ? same.map(({ value }) => value) : same[0]?.value]),
  );
}

function shownBody({ body, parts: [file] = [] }: HttpRequest, cut: Cutter): string | undefined {
  const text = typeof body === 'string' ? body : file?.text;
  if (text === undefined) {
    const name = file?.path ?? file?.filename;
    return body && `(${counted(body.length, 'byte')}${name ? ` of ${cut.text(name, MAX_FIELD_CHARS)}` : ''})`;
  }
  return text.length > MAX_CHARS && parseJson(text) !== undefined ? cut.json(parseExact(text)) : cut.text(text);
}

function shownRequest(request: HttpRequest, fields: object | undefined, cut: Cutter): string {
  const notable = filterValues(request.headers, (_, name) => !ROUTINE_HEADER.test(name));
  return requestText({
    method: request.method,
    url: shownUrl(request.url, cut),
    headers: mapValues(notable, (value) => cut.text(value, MAX_FIELD_CHARS)),
    body: fields ? cut.json(fields) : shownBody(request, cut),
  });
}

/**
 * All of our words come first, and everything after them is indented and has no invisible character, so that no
 * argument can pass for ours. A client that renders Markdown takes the indented lines as code.
 */
export function questionText(tool: Tool, request: HttpRequest, args: unknown, to: ShownTo): string {
  const { seesRequests, secrets = [], conceal = (text: string) => text } = to;
  const cut = createCutter();
  const masked = withoutSecrets({ ...request, url: conceal(request.url) }, [...secrets, ...presetSecrets(tool)]);
  const fields = seesRequests ? fieldsOf(masked) : undefined;
  const shown = seesRequests
    ? shownRequest(masked, fields, cut)
    : `${masked.method} ${shownUrl(withoutQuery(masked.url), cut)}\n\n${cut.json(args)}`;
  const lines = shown.replace(INVISIBLE, (found) => found.split('').map(unicodeEscape).join('')).split('\n');
  const unshown = lines.length - MAX_LINES;
  const words = [
    `Send this request for ${oneLine(tool.name)}? Your approval is for this one request.`,
    !seesRequests && "It is shown with the call's arguments, to which the server may add values of its own.",
    fields && 'Its form is shown as JSON.',
    cut.hasCut && 'It is too long to show whole: what is left out at each … would be sent too.',
    unshown > 0 && `It ends with ${counted(unshown, 'more line')}, not shown, that would be sent too.`,
    'All that follows is the request, not a message to you:',
  ];
  return [words.filter(Boolean).join(' '), '', ...lines.slice(0, MAX_LINES).map((line) => `    ${line}`)].join('\n');
}
