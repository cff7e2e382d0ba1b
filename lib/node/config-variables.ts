import { isUrl, parseWebUrl } from '../base/url.ts';
import { REDACTED } from '../call/auth/authorization.ts';
import { createMask, MASK } from '../call/auth/mask.ts';
import { isPlaceholder } from '../call/credential-names.ts';
import { percentEncode } from '../call/request/styles.ts';
import { conceal, hide } from '../network/conceal.ts';
import { serverOptionsSchema } from '../settings/config.ts';
import { looksGenerated, looksLikeCredential } from '../settings/credential-names.ts';
import { SettingsError, type SettingsProblem } from '../settings/schema.ts';
import { expand, type KeyPath, mapExpandable, variablesIn } from '../settings/variables.ts';

/** A shorter value would be found in ordinary text. Within a URL it is hidden all the same. */
const SHORTEST_SECRET = 8;

/** The values of the variables that are named like credentials, which no response may repeat either. */
export const expandedSecrets = new Set<string>();

export interface Expansion {
  env: NodeJS.ProcessEnv;
  /** A key that a flag replaces, or that the command never reads, needs none of its variables. */
  isUsed(path: KeyPath): boolean;
}

/** A config file's value with each `${NAME}` read from the environment. Throws SettingsError. */
export function expandConfig(config: unknown, { env, isUsed }: Expansion): unknown {
  const problems: SettingsProblem[] = [];
  const expanded = mapExpandable(config, (template, path) => {
    if (variablesIn(template).length > 0 && !isUsed(path)) return undefined;
    const text = expand(template, (name, before) => {
      const value = Object.hasOwn(env, name) ? (env[name]?.trim() ?? '') : '';
      if (!/^[A-Za-z_]\w*$/.test(name)) problems.push({ path, message: BAD_NAME });
      else if (isPlaceholder(value))
        problems.push({
          path,
          message: `The environment variable ${name} is not set. Set it, or write the value here.`,
        });
      else hideValue(name, value, before);
      return value;
    });
    if (text === template) return text;
    // Messages trim a URL to its origin and path, which they cannot do with one that does not parse.
    if (isUrl(text) && !URL.canParse(text)) hide(text, template);
    return typed(text, path);
  });
  if (problems.length > 0) throw new SettingsError(problems);
  return expanded;
}

const BAD_NAME = `Write a variable as \${NAME}, with letters, digits and \`_\` and no default. For a plain \${, write $\${.`;

/** The environment holds only text, while a port is a number. */
function typed(text: string, [block, key]: KeyPath): unknown {
  const type = block === 'server' && (serverOptionsSchema.shape[key as 'port']?.unwrap().type as string);
  if (type === 'number' && /^\d+$/.test(text)) return Number(text);
  return type === 'boolean' && /^(true|false)$/.test(text) ? text === 'true' : text;
}

function addressOf(text: string): string {
  const url = parseWebUrl(text);
  return url ? url.origin + url.pathname : text;
}

/** An address as it is, and as it reads once a call has masked a secret in it. */
function maskedForms(address: string): string[] {
  const masked = createMask([...expandedSecrets]).text(address, 'named');
  return [address, masked, masked.replaceAll(MASK, REDACTED)];
}

/** A host is shown, since people must see where requests go. What a variable adds to a path or a query is not. */
function hideValue(name: string, value: string, before: string): void {
  const reference = `\${${name}}`;
  const isCredential = looksLikeCredential(name);
  if (isCredential && value.length >= SHORTEST_SECRET) {
    expandedSecrets.add(value);
    for (const form of [value, percentEncode(value)]) hide(form, reference);
  }
  const url = parseWebUrl(before + value);
  if (!url) return;
  if (before.includes('?')) {
    const start = before.split(/[?&]/).at(-1) ?? '';
    // A call reads a server's query and encodes it anew, so that a `+` goes as `%20`.
    const sent = [...new URLSearchParams(start + value)].map((pair) => pair.map(percentEncode).join('=')).join('&');
    for (const form of [start + value, sent]) hide(form, start + reference);
  } else if (/^[^/]*\/\/[^/]*\//.test(before)) {
    const shown = conceal(addressOf(before)) + reference;
    for (const form of maskedForms(addressOf(before + value))) hide(form, shown);
  } else if (url.pathname.split(/[/:]/).some(looksGenerated)) {
    hide(addressOf(url.href).replace(/\/$/, ''), `${url.origin}/${reference}`);
  }
}
