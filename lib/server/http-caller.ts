import { callerCredentials, credentialHeadersOf, type ServerSide } from '../call/auth/caller-credentials.ts';
import { credentialHeader } from '../call/credential-names.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { wireKey } from '../mapping/inputs/declared-parameters.ts';
import { slotOf } from '../mapping/security/schemes.ts';
import type { Caller } from '../mcp/gateway.ts';
import { callerRulesOf } from '../node/caller-rules.ts';
import { identityOf } from '../node/credential-bindings.ts';
import type { LoadedSource } from '../node/load-source.ts';
import { serverCredentials } from '../sign-in/local/server-credentials.ts';
import type { Claims } from './access.ts';
import { claimHeadersIn, exchangeCredentials, identityIn } from './caller-claims.ts';
import { compileRoles } from './roles.ts';

/** `serverToken` is the token that let the caller in: whatever header repeats it is not passed on. */
export type CallerOf = (headers: Headers, headerNames: string[], claims: Claims, serverToken?: string) => Caller;

/**
 * The sources that each credential header has ever meant. One that could mean two is refused, or one API
 * would get another's key: callers go on sending it after its source is deleted.
 */
export type HeaderUsers = Map<string, Set<string>>;

/**
 * `awaited` are the namespaces of sources that have yet to load, whose headers are no misspelling. `own` are the
 * server's credentials: by default a copy of the environment, since each read of that is a call into the system.
 */
export function compileCallers(
  sources: LoadedSource[],
  users: HeaderUsers,
  awaited: string[],
  own = serverCredentials(),
): CallerOf {
  const allowsFor = compileRoles(sources);
  const forwarded = new Map(sources.map(({ catalog, config }) => [catalog, config.forwardHeaders]));
  const rulesOf = new Map(sources.map(({ catalog, config }) => [catalog, callerRulesOf(config)]));
  const anyForwarded = new Set(
    [...forwarded.values()].flatMap((names = []) => names.map((name) => name.toLowerCase())),
  );
  for (const source of sources) noteUsers(users, source);
  const meanings = new Map(sources.map((source) => [source.catalog, meaningsFor(users, identityOf(source), awaited)]));

  return (headers, headerNames, claims, serverToken) => {
    const passable = (value: string | null | undefined) =>
      !value || (serverToken && value.includes(serverToken)) ? undefined : value;
    const forward = (catalog: Catalog) => {
      const entries = forwarded.get(catalog)?.map((name) => [name.toLowerCase(), passable(headers.get(name))]);
      return entries && Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    };
    const identity = identityIn(claims);
    const credentialsFor = (catalog: Catalog) => {
      const forwardsOwn = forwarded.get(catalog)?.some((name) => headers.get(name) && carriesCredential(catalog, name));
      const rules = rulesOf.get(catalog) ?? {};
      const needsOwn = Boolean(rules.exchange || rules.requireCallerCredential);
      const fallback = needsOwn ? exchangeCredentials(rules, claims, serverToken, own) : own;
      const lookup = callerCredentials(headers, catalog, {
        fallback: forwardsOwn ? undefined : fallback,
        meaningOf: meanings.get(catalog),
        forwarded: anyForwarded,
        headerNames,
        serverToken,
      });
      const { claimHeaders } = rules;
      lookup.subject = identity.subject;
      lookup.required = needsOwn && !forwardsOwn;
      if (claimHeaders) lookup.claimHeaders = () => claimHeadersIn(claims, claimHeaders);
      return lookup;
    };
    return { identity, headerNames, allows: allowsFor?.(claims), credentialsFor, forward };
  };
}

/** A forwarded header in the place of a scheme's own is the caller's credential too. */
function carriesCredential(catalog: Catalog, header: string): boolean {
  return catalog.schemes().some((scheme) => slotOf(scheme) === wireKey('header', header));
}

function meaningsFor(users: HeaderUsers, identity: string, awaited: string[]): ServerSide['meaningOf'] {
  const prefixes = awaited.map((namespace) => credentialHeader('', 'value', namespace).toLowerCase());
  return (header) => {
    const sources = users.get(header);
    if (!sources) return prefixes.some((prefix) => header.startsWith(prefix)) ? 'others' : undefined;
    if (!sources.has(identity)) return 'others';
    return sources.size > 1 ? 'both' : 'this';
  };
}

function noteUsers(users: HeaderUsers, source: LoadedSource): void {
  for (const header of credentialHeadersOf(source.catalog).keys()) {
    users.set(header, (users.get(header) ?? new Set<string>()).add(identityOf(source)));
  }
}
