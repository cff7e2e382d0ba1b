import type { ResponseOutcome } from '../outcome.ts';
import type { Fitted } from './cut.ts';

/** Headers that a model needs for its next step. */
const NEXT_STEP_HEADER =
  /^(link|location|retry-after|www-authenticate|(operation-location|azure-asyncoperation)|x-total(-count|-pages)?|(x-)?next-(page|cursor|token)|x-ms-continuation)$/;
/** The answer to HEAD or OPTIONS is its headers. */
const DESCRIBING_HEADER = /^(allow|content-type|content-length|etag|last-modified)$/;
const LONGEST_HEADER = 8000;
const LISTED_CUTS = 5;

/** The only headers that a caller may see. Any other, such as Set-Cookie, can let it act as the server's account. */
export function isPublicHeader(name: string): boolean {
  return NEXT_STEP_HEADER.test(name) || DESCRIBING_HEADER.test(name);
}

function headerLines({ headers, request }: ResponseOutcome): string[] {
  const describes = request.method === 'HEAD' || request.method === 'OPTIONS';
  return Object.keys(headers)
    .filter((name) => NEXT_STEP_HEADER.test(name) || (describes && DESCRIBING_HEADER.test(name)))
    .map(
      (name) => `${name.replace(/\b\w/g, (first) => first.toUpperCase())}: ${headers[name]?.slice(0, LONGEST_HEADER)}`,
    );
}

/** What follows a response's body: the headers for paging, and advice. */
export function responseNotes(outcome: ResponseOutcome): string[] {
  return [...headerLines(outcome), ...outcome.notes];
}

/** `advice` replaces the next step for a response. */
export function cutNotes({ cuts, lostItems }: Fitted, limit: number, advice?: string): string[] {
  if (cuts.length === 0) return [];
  const more = cuts.length > LISTED_CUTS ? `; and ${cuts.length - LISTED_CUTS} more cuts` : '';
  const nextStep =
    advice ??
    (lostItems ? 'A cursor or next link continues after the whole list, past the items left out. ' : '') +
      'To get the rest, ask for less at a time (a smaller page, a filter, fewer fields) or raise `maxResultChars`.';
  return [`Cut to ${limit} characters: ${cuts.slice(0, LISTED_CUTS).join('; ')}${more}. ${nextStep}`];
}
