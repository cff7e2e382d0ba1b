import { toBase64 } from '@exodus/bytes/base64.js';
import { oneLine } from '../../base/wording.ts';
import type { SecurityRequirement, SecurityScheme, Tool } from '../../mapping/catalog.ts';
import {
  credentialFormat,
  credentialHeader,
  credentialParts,
  credentialPlace,
  credentialVariable,
  safestFirst,
  schemeDescription,
} from '../credential-names.ts';
import type { CredentialLookup, CredentialPart } from '../outcome.ts';

export interface OAuthClient {
  tokenUrl: string;
  clientId?: string;
  clientSecret?: string;
  refreshToken?: string;
  scopes: string[];
}

/** A scheme with what the caller has for it: the secret itself, or the means to get a token. */
export interface HeldCredential {
  scheme: SecurityScheme;
  credential: string | OAuthClient;
}

function oauthClient({ scheme, scopes }: SecurityRequirement, part: (name: CredentialPart) => string | undefined) {
  if (scheme.type !== 'oauth') return undefined;
  const refreshToken = part('refreshToken');
  const tokenUrl = refreshToken ? (scheme.refreshUrl ?? scheme.tokenUrl) : scheme.tokenUrl;
  const client = { clientId: part('clientId'), clientSecret: part('clientSecret'), refreshToken };
  const isEnough = refreshToken || (scheme.clientCredentials && client.clientId && client.clientSecret);
  return tokenUrl && isEnough ? { ...client, tokenUrl, scopes } : undefined;
}

function heldFor(requirement: SecurityRequirement, tool: Tool, lookup: CredentialLookup | undefined): HeldCredential[] {
  const { scheme } = requirement;
  const part = (name: CredentialPart) => lookup?.(scheme.name, name, tool.catalog.settings.namespace);
  const credential = part('value') ?? oauthClient(requirement, part);
  return credential ? [{ scheme, credential }] : [];
}

/** The first alternative that the caller can meet in full, or else the one that it comes nearest to. */
export function heldCredentials(tool: Tool, lookup: CredentialLookup | undefined): HeldCredential[] {
  let nearest: HeldCredential[] = [];
  for (const alternative of tool.plan().security) {
    const held = alternative.flatMap((requirement) => heldFor(requirement, tool, lookup));
    if (held.length > 0 && held.length === alternative.length) return held;
    if (held.length > nearest.length) nearest = held;
  }
  return nearest;
}

function placeOf(scheme: SecurityScheme, part: CredentialPart, tool: Tool, lookup?: CredentialLookup): string {
  const { namespace } = tool.catalog.settings;
  const variable = credentialVariable(scheme.name, part, namespace);
  return lookup?.hint?.(scheme.name, part, namespace) ?? `${variable} (header ${credentialHeader(scheme.name, part)})`;
}

function howToSet(scheme: SecurityScheme, tool: Tool, lookup: CredentialLookup | undefined): string {
  const place = (part: CredentialPart) => placeOf(scheme, part, tool, lookup);
  const direct = `${place('value')} to ${credentialFormat(scheme)}`;
  const parts = credentialParts(scheme);
  if (parts.length === 1) return direct;
  return `${direct} (or ${place('clientId')} and ${place(parts.includes('refreshToken') ? 'refreshToken' : 'clientSecret')})`;
}

/** A document may describe any number of schemes, and a model reads all of this. */
const MAX_DESCRIBED = 8;

function aboutSchemes(schemes: SecurityScheme[]): string[] {
  const distinct = [...new Map(schemes.map((scheme) => [scheme.name, scheme])).values()];
  return distinct.slice(0, MAX_DESCRIBED).map((scheme) => {
    const description = schemeDescription(scheme);
    return `\`${oneLine(scheme.name, 80)}\` goes ${credentialPlace(scheme)}.${description && ` The document says: ${description}`}`;
  });
}

/** What to do about a 401 or 403. */
export function credentialAdvice(tool: Tool, lookup: CredentialLookup | undefined): string {
  const schemesOf = (list: { scheme: SecurityScheme }[]) => list.map(({ scheme }) => scheme);
  const alternatives = safestFirst(
    tool.plan().security.filter((alternative) => alternative.length > 0),
    schemesOf,
  );
  if (alternatives.length === 0) {
    return 'The document names no credential for this operation. If it needs one, declare it with the `auth` setting.';
  }
  const missing = alternatives.map((all) => all.filter((one) => heldFor(one, tool, lookup).length === 0));
  if (missing.some((requirements) => requirements.length === 0)) {
    const sent = schemesOf(heldCredentials(tool, lookup));
    const names = sent.map(({ name }) => `\`${name}\``).join(' and ');
    return [
      `The credential for ${names} was sent. It may be wrong, expired or not allowed to do this.`,
      ...aboutSchemes(sent),
    ].join('\n');
  }
  const ways = missing.map((all) => all.map(({ scheme }) => howToSet(scheme, tool, lookup)).join(', and '));
  return [
    `A credential is missing. Set ${[...new Set(ways)].join('; or ')}.`,
    ...aboutSchemes(schemesOf(missing.flat())),
  ].join('\n');
}

export function basicToken(userAndPassword: string): string {
  return toBase64(new TextEncoder().encode(userAndPassword));
}
