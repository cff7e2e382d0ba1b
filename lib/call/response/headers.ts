// Which of a response's headers a caller may see, and which of those a result shows.

import { objectOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { someOf } from '../../base/wording.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { responsesOf } from '../../mapping/operations.ts';
import { looksLikeCredential } from '../../settings/credential-names.ts';
import type { ResponseOutcome } from '../outcome.ts';

/** Headers that a model needs for its next step. */
const NEXT_STEP =
  /^(link|location|etag|retry-after|www-authenticate|(operation-location|azure-asyncoperation)|x-total(-count|-pages)?|(x-)?next-(page|cursor|token)|x-ms-continuation)$/;
/** The answer to HEAD or OPTIONS is its headers. */
const DESCRIBING = /^(allow|content-type|content-length|last-modified)$/;
/** Documents declare these too, but they are for browsers and caches. */
const FOR_BROWSERS =
  /^(access-control-.*|cache-control|connection|content-(encoding|length|security-policy|type)|date|expires|keep-alive|pragma|referrer-policy|server|strict-transport-security|transfer-encoding|vary|via|x-(content-type-options|frame-options|powered-by|xss-protection))$/;
const SESSION = /cookie|authenticat|authoriz|[cx]srf/;

const LONGEST_HEADER = 8000;
/** Some APIs declare twenty headers on every response. */
const DECLARED_CHARS = 500;

/** The headers that any of the operation's responses declares, without those that carry a credential of the API. */
const declaredHeaders = oncePer(({ catalog, operation }: Tool): Set<string> => {
  const responses = responsesOf(catalog.document, operation, /^(?!x-)/);
  const names = responses.flatMap(({ value }) =>
    Object.keys(objectOf(value.headers)).map((name) => name.toLowerCase()),
  );
  if (names.length === 0) return new Set();
  const carriers = catalog.schemes().map((scheme) => (scheme.type === 'apiKey' ? scheme.parameter.toLowerCase() : ''));
  return new Set(names.filter((name) => !FOR_BROWSERS.test(name) && !SESSION.test(name) && !carriers.includes(name)));
});

/** The only headers that a caller may see. Any other, such as Set-Cookie, can let it act as the server's account. */
export function isPublicHeader(tool: Tool, name: string, value: string): boolean {
  if (NEXT_STEP.test(name) || DESCRIBING.test(name)) return true;
  return declaredHeaders(tool).has(name) && !looksLikeCredential(name, { onWire: true, value });
}

/** A header is shown whole or not at all, since half of a link or a tag would pass for the whole. */
export function headerLines({ headers, request }: ResponseOutcome, tool: Tool, maxChars: number): string[] {
  const describes = request.method === 'HEAD' || request.method === 'OPTIONS';
  const needed: string[] = [];
  const declared: string[] = [];
  const tooLong: string[] = [];
  let left = maxChars;
  let declaredLeft = Math.min(DECLARED_CHARS, maxChars / 2);
  const showsMore = tool.catalog.settings.rules.resultHeaders === 'declared';
  for (const [name, value] of Object.entries(headers)) {
    const isNeeded = describes || (NEXT_STEP.test(name) && (showsMore || name !== 'etag'));
    if (!isNeeded && !(showsMore && declaredHeaders(tool).has(name))) continue;
    const title = name === 'etag' ? 'ETag' : name.replace(/\b\w/g, (first) => first.toUpperCase());
    const line = `${title}: ${value}`;
    if (line.length > Math.min(left, isNeeded ? LONGEST_HEADER : declaredLeft)) {
      tooLong.push(title);
      continue;
    }
    left -= line.length + 1;
    if (!isNeeded) declaredLeft -= line.length + 1;
    (isNeeded ? needed : declared).push(line);
  }
  const omitted = tooLong.length > 0 ? [`Headers left out for their length: ${someOf(tooLong)}.`] : [];
  return [...needed, ...declared, ...omitted];
}
