import { closestName } from '../../base/closest-name.ts';
import { oncePer } from '../../base/once.ts';
import type { Catalog, SecurityScheme } from '../../mapping/catalog.ts';
import { declaredSchemes } from '../../mapping/security/schemes.ts';
import { acceptedParts, credentialHeader, credentialParts, isPlaceholder } from '../credential-names.ts';
import type { CredentialLookup, CredentialPart } from '../outcome.ts';

/** Only a header with one of these words is looked at. */
const MAYBE_CREDENTIAL = /tool.?w?right|credential/;
const LISTED_HEADERS = 10;

export interface ServerSide {
  /** The server's own credentials, for a caller that offers none. */
  fallback?: CredentialLookup;
  /** Which sources a header, in lower case, has ever meant. Absent when there is only one. */
  meaningOf?: (header: string) => 'this' | 'others' | 'both' | undefined;
  /** The headers, in lower case, that the operator passes on to some API. */
  forwarded?: ReadonlySet<string>;
  /** The request's header names in lower case, where those cost less than iterating its `Headers`. */
  headerNames?: string[];
  /** The token that let the caller in, which no API may get. */
  serverToken?: string;
}

/** The headers, in lower case, that can carry one part of a credential. The one with the namespace comes first. */
function headersFor(scheme: string, part: CredentialPart, namespace: string | undefined): string[] {
  return [...new Set([namespace, undefined])].map((name) => credentialHeader(scheme, part, name).toLowerCase());
}

function slotsOf(schemes: SecurityScheme[], namespace: string | undefined) {
  const slots = schemes.flatMap((scheme) => acceptedParts(scheme).map((part) => ({ scheme: scheme.name, part })));
  return new Map(slots.flatMap((slot) => headersFor(slot.scheme, slot.part, namespace).map((name) => [name, slot])));
}

/** Each header that a source's tools use, in lower case, with the scheme and part that it carries. */
export const credentialHeadersOf = oncePer((catalog: Catalog) =>
  slotsOf(catalog.schemes(), catalog.settings.namespace),
);

/** Proxies add headers of their own, such as `X-Credential-Identifier`, so that word alone is no misspelling. */
function isMisspelt(header: string, catalog: Catalog): boolean {
  if (/tool.?w?right/.test(header)) return true;
  const right = [...credentialHeadersOf(catalog).keys()];
  return right.some((name) => header.endsWith(name.replace('toolwright-', ''))) || !!closestName(header, right);
}

function isDeclared(header: string, { document, settings }: Catalog): boolean {
  const schemes = [...declaredSchemes(document).values()].filter((scheme) => scheme !== undefined);
  return slotsOf(schemes, settings.namespace).has(header);
}

/**
 * The credentials of one HTTP request for one source. A caller that offers any is never given the server's, which
 * belong to another account. An empty header offers nothing.
 */
export function callerCredentials(headers: Headers, catalog: Catalog, server: ServerSide = {}): CredentialLookup {
  const { fallback, meaningOf, forwarded, serverToken } = server;
  const { namespace } = catalog.settings;
  const isShared = (header: string) => meaningOf?.(header.toLowerCase()) === 'both';
  const nameOf = (scheme: string, part: CredentialPart) =>
    credentialHeader(scheme, part, isShared(credentialHeader(scheme, part)) ? namespace : undefined);
  const hint = (scheme: string, part: CredentialPart) => `the request header ${nameOf(scheme, part)}`;

  const usable = new Map<string, string>();
  const problems: string[] = [];
  const leftovers: string[] = [];
  for (const header of server.headerNames ?? headers.keys()) {
    const value = MAYBE_CREDENTIAL.test(header) && headers.get(header);
    if (!value) continue;
    const slot = credentialHeadersOf(catalog).get(header);
    if (!slot) {
      if (meaningOf?.(header) === 'others' || forwarded?.has(header) || !isMisspelt(header, catalog)) continue;
      const right = catalog.schemes().flatMap((one) => credentialParts(one).map((part) => nameOf(one.name, part)));
      const problem = `The request header ${header} names no credential of these tools. Send ${right.slice(0, LISTED_HEADERS).join(' or ')}.`;
      (isPlaceholder(value) || isDeclared(header, catalog) ? leftovers : problems).push(problem);
      continue;
    }
    const right = nameOf(slot.scheme, slot.part);
    if (isPlaceholder(value)) {
      leftovers.push(`The request header ${header} holds a placeholder. Put the credential in ${right}, or remove it.`);
    } else if (serverToken && value.includes(serverToken)) {
      problems.push(`The token for this server is never passed on. Put the API's own credential in ${right}.`);
    } else if (!isShared(header)) {
      usable.set(header, value);
    } else if (isShared(right)) {
      problems.push(`The request header ${header} could mean two APIs. The server must give each its own namespace.`);
    } else if (isPlaceholder(headers.get(right))) {
      problems.push(`The request header ${header} could mean two APIs. Send ${right}.`);
    }
  }
  // A client's config has a header for each way to sign in, even one that no tool uses now. A person fills in one.
  const problem = problems[0] ?? (usable.size === 0 ? leftovers[0] : undefined);

  if (fallback && usable.size === 0 && !problem) {
    const lookup: CredentialLookup = (...key) => fallback(...key);
    Object.assign(lookup, fallback);
    lookup.hint = (scheme, part) =>
      [hint(scheme, part), fallback.hint?.(scheme, part, namespace)].filter(Boolean).join(' or ');
    return lookup;
  }
  const lookup: CredentialLookup = (scheme, part) =>
    headersFor(scheme, part, namespace)
      .map((header) => usable.get(header))
      .find(Boolean);
  return Object.assign(lookup, { hint, problem, owner: 'caller' as const });
}
