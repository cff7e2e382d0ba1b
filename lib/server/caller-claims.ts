/** What a caller's JWT says of them, and what the operator has chosen to make of it at the API. */
import { isObject, own } from '../base/json.ts';
import { CLIENT_PARTS, credentialVariable } from '../call/credential-names.ts';
import { type CredentialLookup, type JwtExchange, Refusal } from '../call/outcome.ts';
import type { Caller } from '../mcp/gateway.ts';
import type { CallerRules } from '../node/caller-rules.ts';
import type { Claims } from './access.ts';

/** A name may hold dots itself (`https://example.com/roles`) or be a path (`realm_access.roles`). */
export function claimAt(claims: Claims, name: string): unknown {
  return (
    own(claims, name) ?? name.split('.').reduce<unknown>((at, key) => (isObject(at) ? own(at, key) : undefined), claims)
  );
}

function textIn(value: unknown): string | undefined {
  return (typeof value === 'string' && value !== '') || Number.isSafeInteger(value) ? String(value) : undefined;
}

/** RFC 9068 names the client `client_id`, OpenID Connect `azp`, Okta `cid` and Entra `appid`. */
export function identityIn({ sub, client_id, azp, cid, appid }: Claims): NonNullable<Caller['identity']> {
  return { subject: textIn(sub), client: [client_id, azp, cid, appid].map(textIn).find(Boolean) };
}

/** A server trims a header's spaces, and may fold other letters into ASCII: either could name someone else. */
const PLAIN_VALUE = /^(?! )[\x20-\x7e]{1,1024}(?<! )$/;

export function claimHeadersIn(claims: Claims, wanted: Record<string, string>): Record<string, string> {
  const entries = Object.entries(wanted).map(([header, claim]) => {
    const value = textIn(claimAt(claims, claim)) ?? '';
    if (PLAIN_VALUE.test(value)) return [header.toLowerCase(), value];
    throw new Refusal(
      `The API learns who is calling from the claim \`${claim}\` of the caller's JWT, which is missing or is not one value in plain ASCII. Tell the user to ask whoever runs this server.`,
    );
  });
  return Object.fromEntries(entries);
}

/**
 * The caller's JWT with the server's OAuth client to trade it, and nothing else of the server's. Undefined for a caller
 * that came in without a JWT.
 */
export function exchangeCredentials(
  { exchange: kind, exchangeParameters: parameters }: CallerRules,
  { exp }: Claims,
  jwt: string | undefined,
  server: CredentialLookup,
): CredentialLookup | undefined {
  if (!kind || !jwt || typeof exp !== 'number') return undefined;
  const exchange: JwtExchange = { kind, jwt, expiresAt: exp * 1000, parameters };
  const lookup: CredentialLookup = (scheme, part, namespace) =>
    CLIENT_PARTS.some((one) => one === part) ? server(scheme, part, namespace) : undefined;
  lookup.signInAdvice = (tool) => {
    const { namespace } = tool.catalog.settings;
    const { scheme } =
      tool
        .plan()
        .security.flat()
        .find((one) => one.scheme.type === 'oauth') ?? {};
    if (!scheme || server(scheme.name, 'clientId', namespace)) return undefined;
    return `To trade the caller's JWT, the server needs ${credentialVariable(scheme.name, 'clientId', namespace)}.`;
  };
  return Object.assign(lookup, { exchange, owner: 'caller' as const });
}
