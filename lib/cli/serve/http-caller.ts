import { credentialHeader, environmentCredentials, headerCredentials } from '../../call/credential-names.ts';
import type { CredentialLookup } from '../../call/outcome.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import type { Caller } from '../../mcp/gateway.ts';
import { identityOf } from '../credential-bindings.ts';
import type { LoadedSource } from '../load-source.ts';
import type { Claims } from './access.ts';
import { compileRoles } from './roles.ts';

const PARTS = ['value', 'clientId', 'clientSecret', 'refreshToken'] as const;

/** `admission` is the token that let the caller in: whatever header repeats it is not passed on. */
export type CallerOf = (headers: Headers, claims: Claims, admission: string | undefined) => Caller;

/**
 * The sources that each credential header has ever meant. One that could mean two is not read, or one API
 * would get another's key: callers go on sending it after its source is deleted.
 */
export type HeaderUsers = Map<string, Set<string>>;

export function compileCallers(sources: LoadedSource[], users: HeaderUsers): CallerOf {
  const allowsFor = compileRoles(sources);
  const forwarded = new Map(sources.map(({ catalog, config }) => [catalog, config.forwardHeaders]));
  for (const source of sources) noteUsers(users, source);
  const isShared = (scheme: string, namespace?: string) => (users.get(headerKey(scheme, namespace))?.size ?? 0) > 1;
  const fromEnvironment = environmentCredentials(process.env);

  return (headers, claims, admission) => {
    const passable = (value: string | null | undefined) =>
      !value || (admission && value.includes(admission)) ? undefined : value;
    const fromHeaders = headerCredentials(headers, isShared);

    const credentials: CredentialLookup = (scheme, part, namespace) => {
      // A caller who sends any part is not given the server's other parts: they belong to another account.
      const sentOwn = !isShared(scheme, namespace) && PARTS.some((some) => fromHeaders(scheme, some, namespace));
      return sentOwn ? passable(fromHeaders(scheme, part, namespace)) : fromEnvironment(scheme, part, namespace);
    };
    credentials.hint = (...key) => `${fromHeaders.hint?.(...key)} or ${fromEnvironment.hint?.(...key)}`;
    const forward = (catalog: Catalog) => {
      const entries = forwarded.get(catalog)?.map((name) => [name.toLowerCase(), passable(headers.get(name))]);
      return entries && Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    };
    return { allows: allowsFor?.(claims), credentials, forward };
  };
}

function headerKey(scheme: string, namespace?: string): string {
  return credentialHeader(scheme, 'value', namespace).toLowerCase();
}

function noteUsers(users: HeaderUsers, source: LoadedSource): void {
  for (const { name } of source.catalog.schemes()) {
    for (const key of [headerKey(name), headerKey(name, source.config.namespace)]) {
      users.set(key, (users.get(key) ?? new Set<string>()).add(identityOf(source)));
    }
  }
}
