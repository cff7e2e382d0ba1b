import { returnedArguments } from '../changes/returned-arguments.ts';
import { earlierTools } from '../mapping/matching/match-catalogs.ts';
import { compileRole } from '../mapping/restrictions/tool-access.ts';
import { newTools, toolNames, widening } from '../mapping/restrictions/widening.ts';
import { callerRuleChanges } from '../node/caller-rules.ts';
import { byIdentity, identityOf, nameOf } from '../node/credential-bindings.ts';
import type { LoadedSource } from '../node/load-source.ts';
import type { Role } from '../settings/config.ts';

/** Each way in which the new sources let a caller do more than the old. It names settings, and never their values. */
export function widerAccess(before: LoadedSource[], after: LoadedSource[]): string[] {
  const earlier = byIdentity(before);
  return after.flatMap((source) => {
    const old = earlier.get(identityOf(source));
    if (old?.catalog === source.catalog) return [];
    const changes = old
      ? [
          ...widening(old.catalog, source.catalog),
          ...returnedArguments(old, source),
          ...newlyForwarded(old, source),
          ...callerRuleChanges(old.config, source.config),
          ...pinChanges(old, source),
          ...roleChanges(old, source),
        ]
      : newTools(source.catalog.tools);
    return changes.map((change) => `${nameOf(source)}: ${change}`);
  });
}

function newlyForwarded(old: LoadedSource, { config }: LoadedSource): string[] {
  const names = (config.forwardHeaders ?? []).filter((name) => !old.config.forwardHeaders?.includes(name));
  return names.map((name) => `\`${name}\` is new in \`forwardHeaders\``);
}

function pinChanges(old: LoadedSource, { tls }: LoadedSource): string[] {
  return old.tls?.pin === tls?.pin
    ? []
    : [`\`pinnedCertificate\` ${tls?.pin ? 'trusts another certificate' : 'is gone'}`];
}

/** Whether every caller that matches the first rule matches the second. */
function implies(rule: Role, other: Role): boolean {
  const textsOf = (values: unknown) => [values].flat().map(String);
  return Object.entries(other.claims).every(
    ([name, values]) =>
      Object.hasOwn(rule.claims, name) && textsOf(rule.claims[name]).every((value) => textsOf(values).includes(value)),
  );
}

/** Tools that are new to everyone are named once, as new tools. */
function roleChanges(old: LoadedSource, { catalog, config }: LoadedSource): string[] {
  if (!old.config.roles) return [];
  if (!config.roles) return ['`roles` are gone'];
  const earlier = earlierTools(old.catalog, catalog);
  const oldRules = old.config.roles.map((role) => ({ role, grants: compileRole(role, old.catalog) }));
  return config.roles.flatMap((role, index) => {
    const [grants, held] = [compileRole(role, catalog), oldRules.filter((rule) => implies(role, rule.role))];
    const gained = catalog.tools.filter(({ operation }) => {
      const was = earlier.get(operation);
      return was && grants(operation) && !held.some((rule) => rule.grants(was.operation));
    });
    return gained.length > 0 ? [`\`roles.${index}\` grants more: ${toolNames(gained)}`] : [];
  });
}
