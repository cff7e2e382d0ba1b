import { closestName } from '../base/closest-name.ts';
import { heldCredentials } from '../call/auth/requirements.ts';
import {
  credentialVariable,
  credentialVariablePrefix,
  environmentCredentials,
  isPlaceholder,
  passwordUrl,
} from '../call/credential-names.ts';
import type { CredentialPart } from '../call/outcome.ts';
import type { Diagnostic } from '../document/document.ts';
import type { Catalog, SecurityScheme } from '../mapping/catalog.ts';
import { declaredSchemes } from '../mapping/security/schemes.ts';
import { credentialVariables, variablesOf } from './credential-bindings.ts';
import type { LoadedSource, SourceSetup } from './load-source.ts';

type Environment = Record<string, string | undefined>;

/** Loose, so that a slip in the prefix is seen too. */
const MEANT_AS_CREDENTIAL = /^tool_?w?ri\w{1,4}_cre?d/i;

/** A warning for each credential variable that is set and that no call would send. `awaited` sources may yet read some. */
export function findUnsentCredentials(
  sources: LoadedSource[],
  env: Environment,
  awaited: SourceSetup[] = [],
): Diagnostic[] {
  const set = Object.keys(env).filter((name) => MEANT_AS_CREDENTIAL.test(name) && !isPlaceholder(env[name]));
  if (set.length === 0) return [];
  const catalogs = sources.map(({ catalog }) => catalog);
  const known = catalogs.flatMap(credentialVariables);
  const isAwaited = (name: string) =>
    awaited.some(({ config }) => name.startsWith(credentialVariablePrefix(config.namespace)));
  // By value, since a client that hands its own variable on under the server's name may pass both.
  const isRead = (name: string) => known.some((variable) => env[variable] === env[name]);
  const unread = set.filter((name) => !isRead(name) && !isAwaited(name));
  const reasons = [
    ...unread.map((name) => [name, whyUnread(name, catalogs, env)]).filter(([, reason]) => reason),
    ...catalogs.flatMap((catalog) => unusedVariables(catalog, env)),
  ];
  return reasons.map(([name, reason]) => ({
    severity: 'warning',
    code: 'unsent-credential',
    message: `${name} is set and never sent: ${reason}`,
    pointer: '',
  }));
}

const LISTED = 5;

/** Undefined for what is most likely another server's, since a client passes its environment to each of them. */
function whyUnread(name: string, catalogs: Catalog[], env: Environment): string | undefined {
  for (const catalog of catalogs) {
    const schemes = [...declaredSchemes(catalog.document).values()];
    const unused = schemes.find((scheme) => scheme && variablesOf(scheme, catalog).includes(name));
    if (unused) return `no served tool uses the scheme \`${unused.name}\`.`;
  }
  const bySource = catalogs.map(credentialVariables).filter((names) => names.length > 0);
  if (bySource.length === 0)
    return 'no served tool takes a credential. If the API needs one, declare it with the `auth` setting.';
  // The common prefix would make any two names look alike.
  const rest = (variable: string) => variable.replace(/^.*?_cr[a-z]*_/i, '').toUpperCase();
  const isUnset = (variable: string) => isPlaceholder(env[variable]);
  const unset = bySource.flat().filter(isUnset);
  const lacking = bySource.filter((names) => names.every(isUnset)).flat();
  const typed = rest(name);
  const closest = closestName(typed, unset.map(rest));
  const near =
    unset.find((one) => rest(one) === closest) ??
    lacking.find((one) => rest(one).endsWith(`_${typed}`) || typed.endsWith(`_${rest(one)}`));
  const meant = near ? [near] : lacking.slice(0, LISTED);
  return meant.length > 0 ? `no source reads it. Did you mean ${meant.join(' or ')}?` : undefined;
}

/** What is missing from the way to a token that the parts which are set point to. */
function lackingParts(scheme: SecurityScheme, has: (part: CredentialPart) => boolean): CredentialPart[] {
  if (has('refreshToken')) return [];
  const missing = (...parts: CredentialPart[]) => parts.filter((part) => !has(part));
  if (scheme.type !== 'oauth' || has('username') || has('password')) return missing('username', 'password');
  // A person's sign-in uses the client.
  if (scheme.discoveryUrl || scheme.flows?.browser || scheme.flows?.device) return missing('clientId');
  if (scheme.clientCredentials) return missing('clientId', has('privateKey') ? 'privateKey' : 'clientSecret');
  return passwordUrl(scheme) ? ['username', 'password'] : ['refreshToken'];
}

/** The variables of schemes that are in use, but that lack a part or always lose to another. */
function unusedVariables(catalog: Catalog, env: Environment): [string, string][] {
  const isSet = (name: string) => !isPlaceholder(env[name]);
  const given = catalog.schemes().filter((scheme) => variablesOf(scheme, catalog).some(isSet));
  return given.flatMap((scheme) => {
    const [value = '', ...parts] = variablesOf(scheme, catalog);
    const each = (names: string[], reason: string) =>
      names.filter(isSet).map((name): [string, string] => [name, reason]);
    const variable = (part: CredentialPart) => credentialVariable(scheme.name, part, catalog.settings.namespace);
    const lacking = isSet(value) ? [] : lackingParts(scheme, (part) => isSet(variable(part)));
    if (lacking.length > 0)
      return each(parts, `no token can be asked for without ${lacking.map(variable).join(' and ')}.`);
    const winner = given.length > 1 ? winnerOver(scheme, catalog, env) : undefined;
    if (winner)
      return each([value, ...parts], `the credential for \`${winner}\` comes first for every tool. Unset one of them.`);
    return isSet(value) ? each(parts, `the token in ${value} is used instead.`) : [];
  });
}

/** The scheme that is sent in this one's place, unless some tool sends this one. */
function winnerOver({ name }: SecurityScheme, { tools }: Catalog, env: Environment): string | undefined {
  const lookup = environmentCredentials(env);
  // A plan is costly to make, so the tools that name the scheme themselves are asked first.
  const naming = tools.filter(({ operation }) => JSON.stringify(operation.source.security)?.includes(name));
  let winner: string | undefined;
  for (const tool of new Set([...naming, ...tools])) {
    if (
      !tool
        .plan()
        .security.flat()
        .some(({ scheme }) => scheme.name === name)
    )
      continue;
    const sent = heldCredentials(tool, lookup).map(({ scheme }) => scheme.name);
    if (sent.includes(name)) return undefined;
    winner ??= sent[0];
  }
  return winner;
}
