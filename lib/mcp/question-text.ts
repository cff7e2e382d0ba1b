// What a person reads before they approve a request. Only calls that ask load this file.

import { parseExact } from '../base/exact-json.ts';
import { filterValues, mapValues, parseJson } from '../base/json.ts';
import { essence, FORM } from '../base/media-type.ts';
import { unicodeEscape } from '../base/text.ts';
import { withoutQuery } from '../base/url.ts';
import { counted, oneLine } from '../base/wording.ts';
import { redacted } from '../call/auth/authorization.ts';
import { cutJson, cutText, type Fitted } from '../call/shorten/cut.ts';
import type { HttpRequest } from '../call/transport.ts';
import type { Tool } from '../mapping/catalog.ts';
import { requestText } from './exchange.ts';

const MAX_CHARS = 2000;
/** Of one field among several, so that a long one cannot push the others out of sight. */
const MAX_FIELD_CHARS = 400;
/** A body of empty lines must not scroll the question off a terminal. */
const MAX_LINES = 40;
const ROUTINE_HEADER = /^(accept|traceparent|tracestate)$/;
/** What shows as nothing, moves the cursor or turns text around. */
const INVISIBLE = /[^\P{C}\n]|[\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

export interface ShownTo {
  /** Without it the caller gets their own arguments, since the request also holds what the operator set. */
  seesRequests?: boolean;
  secrets?: readonly string[];
  conceal?: (text: string) => string;
}

/** Shortens the parts of one request, and remembers whether any lost something. */
function createCutter() {
  const cutter = {
    hasCut: false,
    text: (text: string, most = MAX_CHARS) => kept(cutText(text, most)),
    json: (value: unknown) => kept(cutJson(value, MAX_CHARS)),
    /** A query or a form. */
    pairs(text: string): string {
      if (text.length <= MAX_CHARS) return text;
      return cutter.text(text.replace(/[^&]+/g, (pair) => cutter.text(pair, MAX_FIELD_CHARS)));
    },
  };
  function kept({ text, cuts }: Fitted): string {
    cutter.hasCut ||= cuts.length > 0;
    return text;
  }
  return cutter;
}

type Cutter = ReturnType<typeof createCutter>;

function shownBody(body: string, type: string, cut: Cutter): string {
  if (body.length <= MAX_CHARS) return body;
  if (essence(type) === FORM) return cut.pairs(body);
  return parseJson(body) === undefined ? cut.text(body) : cut.json(parseExact(body));
}

function shownRequest({ method, url, headers, body, parts }: HttpRequest, cut: Cutter): string {
  const field = (text: string) => cut.text(text, MAX_FIELD_CHARS);
  const address = withoutQuery(url);
  const notable = filterValues(headers, (_, name) => !ROUTINE_HEADER.test(name));
  const head = {
    method,
    url: cut.text(address) + cut.pairs(url.slice(address.length)),
    headers: mapValues(notable, field),
  };
  if (typeof body === 'string')
    return requestText({ ...head, body: shownBody(body, headers['content-type'] ?? '', cut) });
  const shortParts = parts?.map((part) => ({
    ...part,
    headers: part.headers?.map(field),
    filename: part.filename && field(part.filename),
    text: part.text && field(part.text),
  }));
  return requestText({ ...head, bodyLength: body?.length, parts: shortParts });
}

/**
 * All of our words come first, and everything after them is indented and has no invisible character, so that no
 * argument can pass for ours. A client that renders Markdown takes the indented lines as code.
 */
export function questionText(tool: Tool, request: HttpRequest, args: unknown, to: ShownTo): string {
  const { seesRequests, secrets = [], conceal = (text: string) => text } = to;
  const cut = createCutter();
  const masked = redacted({ ...request, url: conceal(request.url) }, { placements: [], secrets: [...secrets] });
  const shown = seesRequests
    ? shownRequest(masked, cut)
    : `${masked.method} ${cut.text(withoutQuery(masked.url))}\n\n${cut.json(args)}`;
  const lines = shown.replace(INVISIBLE, (found) => found.split('').map(unicodeEscape).join('')).split('\n');
  const unshown = lines.length - MAX_LINES;
  const words = [
    `Send this request for ${oneLine(tool.name)}? Your approval is for this one request.`,
    !seesRequests && "It is shown with the call's arguments, to which the server may add values of its own.",
    cut.hasCut && 'It is too long to show whole: what is left out at each … would be sent too.',
    unshown > 0 && `It ends with ${counted(unshown, 'more line')}, not shown, that would be sent too.`,
    'All that follows is the request, not a message to you:',
  ];
  return [words.filter(Boolean).join(' '), '', ...lines.slice(0, MAX_LINES).map((line) => `    ${line}`)].join('\n');
}
