import type { Tool } from '../mapping/catalog.ts';
import { counterpartIn, toolsBy, widening } from '../mapping/restrictions/widening.ts';
import { byIdentity, identityOf, nameOf } from '../node/credential-bindings.ts';
import type { LoadedSource } from '../node/load-source.ts';
import type { Role } from '../settings/config.ts';
import { compileRole } from './roles.ts';

const MAX_NAMES = 100;

/** Each way in which the new sources let a caller do more than the old. It names settings, and never their values. */
export function widerAccess(before: LoadedSource[], after: LoadedSource[]): string[] {
  const earlier = byIdentity(before);
  return after.flatMap((source) => {
    const old = earlier.get(identityOf(source));
    if (old?.catalog === source.catalog) return [];
    const changes = old ? [...toolChanges(old, source), ...roleChanges(old, source)] : newTools(source.catalog.tools);
    return changes.map((change) => `${nameOf(source)}: ${change}`);
  });
}

function someOf(names: string[]): string {
  const more = names.length - MAX_NAMES;
  return names.slice(0, MAX_NAMES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function namesOf(tools: Tool[]): string {
  return someOf(tools.map(({ name }) => name));
}

function newTools(tools: Tool[]): string[] {
  return tools.length > 0 ? [`new tools: ${namesOf(tools)}`] : [];
}

function toolChanges(old: LoadedSource, { catalog, config }: LoadedSource): string[] {
  const { added, lost } = widening(old.catalog, catalog);
  const pins = toolsBy(
    lost,
    ({ entry, isChanged }) => `\`${entry.key}\` in \`${entry.pin.kind}\` ${isChanged ? 'changed' : 'no longer holds'}`,
  );
  // A plain header may name the tenant, and a server the sandbox.
  const headers = Object.entries(old.config.headers ?? {}).filter(([name, value]) => config.headers?.[name] !== value);
  const origins = catalog.origins().filter((origin) => !old.catalog.origins().includes(origin));
  const forwarded = (config.forwardHeaders ?? []).filter((name) => !old.config.forwardHeaders?.includes(name));
  return [
    ...(old.config.readOnly && !config.readOnly ? ['`readOnly` is lifted'] : []),
    ...newTools(added),
    ...pins.map(([change, names]) => `${change} for ${someOf(names)}`),
    ...headers.map(([name]) => `\`${name}\` in \`headers\` changed or is gone`),
    ...forwarded.map((name) => `\`${name}\` is new in \`forwardHeaders\``),
    ...(origins.length > 0 ? [`new origins: ${someOf(origins)}`] : []),
  ];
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
  const earlier = counterpartIn(old.catalog);
  const oldRules = old.config.roles.map((role) => ({ role, grants: compileRole(role, old.catalog) }));
  return config.roles.flatMap((role, index) => {
    const [grants, held] = [compileRole(role, catalog), oldRules.filter((rule) => implies(role, rule.role))];
    const gained = catalog.tools.filter(({ operation }) => {
      const was = earlier(operation);
      return was && grants(operation) && !held.some((rule) => rule.grants(was.operation));
    });
    return gained.length > 0 ? [`\`roles.${index}\` grants more: ${namesOf(gained)}`] : [];
  });
}
