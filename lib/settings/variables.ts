import { isObject, mapValues } from '../base/json.ts';
import { shortHash } from '../base/short-hash.ts';
import { type Config, parseConfig } from './config.ts';

// `${NAME}` in a config file. Only lib/node reads the environment: all else sees a stand-in, or escapes the text.

export type KeyPath = (string | number)[];

/** `$${` is a plain `${`. */
const REFERENCE = /\$\$\{|\$\{([^}]*)\}?/g;

/** Replaces each `${NAME}`. `read` is also given the text that has been made so far. */
export function expand(template: string, read: (name: string, before: string) => string): string {
  let [made, copied] = ['', 0];
  for (const { 0: whole, 1: name, index } of template.matchAll(REFERENCE)) {
    made += template.slice(copied, index);
    made += name === undefined ? '${' : read(whole.endsWith('}') ? name : '', made);
    copied = index + whole.length;
    // People end a URL with a slash or not, so `${API_URL}/v1` takes both.
    if (/[^/:]\/$/.test(made) && template[copied] === '/') copied++;
  }
  return made + template.slice(copied);
}

export function variablesIn(template: string): string[] {
  return [...template.matchAll(REFERENCE)].flatMap(([, name]) => name ?? []);
}

/** Settings may come from a stranger, whose URL must not read the environment once it is in a config. */
export function escapeVariables(text: string): string {
  return text.replaceAll('${', () => '$${');
}

const EXPANDABLE = [
  ['sources', '*', 'document'],
  ['sources', '*', 'baseUrl'],
  ['sources', '*', 'operations', '*', 'baseUrl'],
  ['server', '*'],
  ['server', '*', '*'],
];

/** A copy of a config, valid or not, with `change` applied to each text that may name a variable. Undefined unsets its key. */
export function mapExpandable<T>(config: T, change: (text: string, path: KeyPath) => unknown): T {
  const visit = (value: unknown, path: KeyPath): unknown => {
    const patterns = EXPANDABLE.filter((pattern) =>
      path.every((key, at) => pattern[at] === '*' || pattern[at] === key),
    );
    if (patterns.length === 0) return value;
    if (Array.isArray(value)) {
      const items = value.map((item, index) => visit(item, [...path, index]));
      return items.includes(undefined) ? undefined : items;
    }
    if (isObject(value)) return mapValues(value, (item, key) => visit(item, [...path, key]));
    const isEnd = patterns.some(({ length }) => length === path.length);
    return isEnd && typeof value === 'string' ? change(value, path) : value;
  };
  return visit(config, []) as T;
}

/** A valid URL that takes a template's place, and leads nowhere. */
function standInFor(template: string): string {
  return `https://${shortHash(template)}${STAND_IN_SUFFIX}`;
}

export const STAND_IN_SUFFIX = '.from-environment.invalid';

/** A config as it reads without the environment. In a source, a template becomes its stand-in; under `server`, nothing. */
export function parseUnexpanded(value: unknown): { config: Config; templates: Map<string, string> } {
  const templates = new Map<string, string>();
  const plain = mapExpandable(value, (text, [block]) => {
    if (variablesIn(text).length === 0) return expand(text, String);
    if (block === 'server') return undefined;
    templates.set(standInFor(text), text);
    return standInFor(text);
  });
  return { config: parseConfig(plain), templates };
}
