import type { Allows } from '../discovery/meta-call.ts';
import { compileRole } from '../mapping/restrictions/tool-access.ts';
import { nameOf } from '../node/credential-bindings.ts';
import type { LoadedSource } from '../node/load-source.ts';
import type { Role } from '../settings/config.ts';
import type { Claims } from './access.ts';
import { claimAt } from './caller-claims.ts';

const MAX_KEPT_COMBINATIONS = 256;

/**
 * From a caller's claims to the one predicate that list, search, describe, call and code mode all obey.
 * Undefined when no source has roles. Throws when the rules cannot be applied.
 */
export function compileRoles(sources: LoadedSource[]): ((claims: Claims) => Allows) | undefined {
  if (!sources.some(({ config }) => config.roles)) return undefined;
  const rulesOf = new Map(
    sources.map((source) => [
      source.catalog,
      rolesOf(source).map((role) => ({ wanted: wantedClaims(role), grants: compileRole(role, source.catalog) })),
    ]),
  );
  const rules = [...rulesOf.values()].flat();
  const claimNames = [...new Set(rules.flatMap(({ wanted }) => wanted.map(({ name }) => name)))];
  // Callers with the same rules share a predicate, and with it the gateway's list.
  const kept = new Map<string, Allows>();

  return (claims) => {
    const held = new Map(claimNames.map((name) => [name, new Set(valuesOf(claims, name))]));
    const matches = ({ wanted }: (typeof rules)[number]) =>
      wanted.every(({ name, values }) => values.some((value) => held.get(name)?.has(value)));
    const key = rules.map((rule) => (matches(rule) ? '1' : '0')).join('');
    const allows =
      kept.get(key) ??
      (({ catalog, operation }) =>
        (rulesOf.get(catalog) ?? []).some((rule) => matches(rule) && rule.grants(operation)));
    if (kept.size >= MAX_KEPT_COMBINATIONS) kept.clear();
    kept.set(key, allows);
    return allows;
  };
}

/** The same check for sources that have yet to load. */
export function requireRolesOfAll(sources: Pick<LoadedSource, 'config'>[]): void {
  if (sources.some(({ config }) => config.roles)) sources.forEach(rolesOf);
}

function rolesOf(source: Pick<LoadedSource, 'config'>): Role[] {
  if (source.config.roles) return source.config.roles;
  throw new Error(
    `${nameOf(source)} has no \`roles\`, but another source has. To open it to every admitted caller, write \`roles: [{ claims: {} }]\`.`,
  );
}

function wantedClaims({ claims }: Role): { name: string; values: string[] }[] {
  return Object.entries(claims).map(([name, values]) => ({ name, values: [values].flat().map(String) }));
}

function valuesOf(claims: Claims, name: string): string[] {
  const value = claimAt(claims, name);
  // Only scopes are lists written with spaces: the group "former admins" is not the group "admins".
  if (typeof value === 'string' && (name === 'scope' || name === 'scp')) return value.split(' ');
  return [value]
    .flat()
    .filter((item) => item !== undefined && typeof item !== 'object')
    .map(String);
}
