/** A source's keys that say as whom an HTTP caller reaches the API. */
import type { Catalog } from '../mapping/catalog.ts';
import { type SourceConfig, settingsOf } from '../settings/config.ts';
import { type Settings, SettingsError } from '../settings/schema.ts';

export const CALLER_RULES = ['exchange', 'exchangeParameters', 'claimHeaders', 'requireCallerCredential'] as const;

export type CallerRules = Pick<SourceConfig, (typeof CALLER_RULES)[number]>;

/** Those that are set. */
export function callerRulesOf(config: CallerRules = {}): CallerRules {
  return Object.fromEntries(CALLER_RULES.flatMap((key) => (config[key] ? [[key, config[key]]] : [])));
}

/** Sent where no JWT fills a claim's header, since an API takes a request without it for the server's own. */
const NO_CALLER = '<no caller>';

/** The source's settings with each claim's header under `headers`, so that it is no argument and is never absent. */
export function servedSettings(config: SourceConfig): Settings {
  const [settings, names] = [settingsOf(config), Object.keys(config.claimHeaders ?? {})];
  if (names.length === 0) return settings;
  return {
    ...settings,
    headers: { ...settings.headers, ...Object.fromEntries(names.map((name) => [name, NO_CALLER])) },
  };
}

/** Throws SettingsError for rules that cannot be applied. */
export function checkCallerRules(catalog: Catalog, config: SourceConfig): void {
  const { exchange, exchangeParameters, claimHeaders = {}, forwardHeaders = [], headers = {} } = config;
  const refuse = (key: string, message: string) => new SettingsError([{ path: [key], message }]);
  const others = [...forwardHeaders, ...Object.keys(headers)].map((name) => name.toLowerCase());
  const twice = Object.keys(claimHeaders).find((name) => others.includes(name.toLowerCase()));
  if (twice)
    throw refuse('claimHeaders', `\`${twice}\` is in \`forwardHeaders\` or \`headers\` too. Keep one of them.`);
  if (exchangeParameters && !exchange) throw refuse('exchangeParameters', 'This needs `exchange`.');
  // Calls would go on with whatever else admits the server, such as its certificate or a fixed header.
  if (config.requireCallerCredential && catalog.schemes().length === 0 && forwardHeaders.length === 0) {
    throw refuse(
      'requireCallerCredential',
      'No served tool takes a credential, so no caller can bring one. Declare a scheme under `auth`.',
    );
  }
  if (exchange && !catalog.schemes().some((scheme) => scheme.type === 'oauth' && scheme.tokenUrl)) {
    throw refuse(
      'exchange',
      'No served tool has an OAuth scheme with a token URL. Declare one under `auth`, as `oauth2:TOKEN_URL [SCOPE...]`.',
    );
  }
}

/** Throws when a rule needs what this server does not have. */
export function requireCallersFor(
  sources: { config: SourceConfig }[],
  server: { http?: boolean; jwksUrl?: string },
): void {
  for (const key of sources.flatMap(({ config }) => Object.keys(callerRulesOf(config)))) {
    if (!server.http) throw new Error(`\`${key}\` needs --http: stdio has no caller but you.`);
    if (!server.jwksUrl && key !== 'requireCallerCredential')
      throw new Error(`\`${key}\` needs callers with a JWT. Set --jwks-url, --issuer and --audience.`);
  }
}

/** The rules that a reload changes or lifts. */
export function callerRuleChanges(old: CallerRules, now: CallerRules): string[] {
  const changed = CALLER_RULES.filter((key) => old[key] && JSON.stringify(old[key]) !== JSON.stringify(now[key]));
  return changed.map((key) => `\`${key}\` changed or is gone`);
}
