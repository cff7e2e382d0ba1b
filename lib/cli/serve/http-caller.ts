import { credentialHeader, environmentCredentials, headerCredentials } from '../../call/credential-names.ts';
import type { CredentialLookup } from '../../call/outcome.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import type { Caller } from '../../mcp/gateway.ts';
import type { LoadedSource } from '../load-source.ts';
import type { Claims } from './access.ts';
import { compileRoles } from './roles.ts';

const PARTS = ['value', 'clientId', 'clientSecret', 'refreshToken'] as const;

/** `admission` is the token that let the caller in: whatever header repeats it is not passed on. */
export type CallerOf = (headers: Headers, claims: Claims, admission: string | undefined) => Caller;

export function compileCallers(sources: LoadedSource[]): CallerOf {
  const allowsFor = compileRoles(sources);
  const forwarded = new Map(sources.map(({ catalog, config }) => [catalog, config.forwardHeaders]));
  const shared = sharedHeaders(sources.map(({ catalog }) => catalog));
  const isShared = (scheme: string, namespace?: string) => shared.has(headerKey(scheme, namespace));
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

/** Headers that could mean more than one source are not read, or one API would get another's key. */
function sharedHeaders(catalogs: Catalog[]): Set<string> {
  const seen = new Set<string>();
  const shared = new Set<string>();
  for (const catalog of catalogs) {
    const { namespace } = catalog.settings;
    const keys = catalog.schemes().flatMap(({ name }) => [headerKey(name), headerKey(name, namespace)]);
    for (const key of new Set(keys)) (seen.has(key) ? shared : seen).add(key);
  }
  return shared;
}
