import { RE2JS } from 're2js';
import { messageOf } from '../../base/errors.ts';
import { groupByEach } from '../../base/group-by.ts';
import { oncePer } from '../../base/once.ts';
import { PLACEHOLDER, routeShape } from '../../document/paths.ts';
import { SettingsError } from '../../settings/schema.ts';
import type { Operation } from '../catalog.ts';

/** RE2 runs in linear time, which matters because patterns come from strangers. */
export function compileRe2(pattern: string, setting: (string | number)[]): RE2JS {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    const cause = messageOf(error);
    throw new SettingsError([{ path: setting, message: `\`${pattern}\` is not an RE2 pattern (${cause}).` }]);
  }
}

/** `*` is any run of characters and `?` is one; the whole text must match. */
function compileGlob(glob: string): RE2JS {
  const pieces = glob.split(/([*?])/).map((piece) => (piece === '*' ? '.*' : piece === '?' ? '.' : RE2JS.quote(piece)));
  return RE2JS.compile(pieces.join(''), RE2JS.DOTALL);
}

type Test = (operation: Operation) => boolean;

/** A route's method, and its path up to the first wildcard. Past that, a placeholder has only its name to go by. */
const ROUTE_HEAD = /^\S+ \/[^*?]*/;

const byShape = oncePer((operations: readonly Operation[]) =>
  groupByEach(operations, ({ key, method, path }) => [key, `${method} ${path}`].map(routeShape)),
);

const keysOf = oncePer((operations: readonly Operation[]) => new Set(operations.map(({ key }) => key)));

/**
 * The operations at a route that the document spells with other placeholder names. None if it has the route as written:
 * only their names tell Google's `GET /v1/{name}` from its `GET /v1/{parent}`.
 */
export function respelledAt(operations: readonly Operation[], route: string): Operation[] {
  if (!route.includes('{') || keysOf(operations).has(route)) return [];
  return operationsAt(operations, route);
}

/** The operations at `METHOD /path`, whatever their placeholders' names. */
export function operationsAt(operations: readonly Operation[], route: string): Operation[] {
  return byShape(operations).get(routeShape(route)) ?? [];
}

export function hasWildcard(pattern: string): boolean {
  return !pattern.startsWith('tag:') && /^re:|[*?]/.test(pattern);
}

/** The pattern for this operation alone. As a glob, a key such as `GET /files/*` would match others too. */
export function exactPattern({ key }: Operation): string {
  return /[*?]/.test(key) ? `re:^${key.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$` : key;
}

function globTest(pattern: string, operations: readonly Operation[], grants: boolean): Test {
  const glob = compileGlob(pattern);
  const asWritten: Test = ({ rawName, key }) => glob.matches(rawName) || glob.matches(key);
  const head = ROUTE_HEAD.exec(pattern)?.[0] ?? '';
  if (!head.includes('{') || (grants && operations.some(asWritten))) return asWritten;
  const shape = compileGlob(routeShape(head) + pattern.slice(head.length));
  const count = head.match(PLACEHOLDER)?.length ?? 0;
  return (operation) => {
    let left = count;
    return (
      asWritten(operation) || shape.matches(operation.key.replace(PLACEHOLDER, (all) => (left-- > 0 ? '{}' : all)))
    );
  };
}

/** Whether a match gives access, as opposed to taking it away. */
const isGrant = (setting: string) => setting === 'include' || setting === 'reads';

function compilePattern(pattern: string, operations: readonly Operation[], path: [string, number]): Test {
  if (pattern.startsWith('tag:')) {
    const tag = pattern.slice(4).trim().toLowerCase();
    return (operation) => operation.tags.some((each) => each.toLowerCase() === tag);
  }
  if (!pattern.startsWith('re:')) return globTest(pattern, operations, isGrant(path[0]));
  const expression = compileRe2(pattern.slice(3), path);
  return ({ rawName, key }) => expression.matcher(rawName).find() || expression.matcher(key).find();
}

/**
 * Gives the patterns that one of `operations` matches. Literal ones cost nothing each, so a list may name every tool.
 * Where ignoring placeholder names leaves a doubt, `exclude` takes the wider reading and `include` the narrower.
 */
export function matchPatterns(
  patterns: readonly string[],
  operations: readonly Operation[],
  setting: 'include' | 'exclude' | 'reads' | 'writes',
): (operation: Operation) => string[] {
  const literals = new Set(patterns);
  const respelled = groupByEach(literals, (pattern) => {
    const found = respelledAt(operations, pattern);
    return isGrant(setting) && found.length > 1 ? [] : found;
  });
  const tests = patterns.flatMap((pattern, index) =>
    pattern.startsWith('tag:') || hasWildcard(pattern)
      ? [{ pattern, test: compilePattern(pattern, operations, [setting, index]) }]
      : [],
  );
  return (operation) => [
    ...[operation.rawName, operation.key].filter((name) => literals.has(name)),
    ...(respelled.get(operation) ?? []),
    ...tests.filter(({ test }) => test(operation)).map(({ pattern }) => pattern),
  ];
}

/** Whether an operation matches any pattern: a glob on its raw name or `METHOD /path`, `tag:NAME`, or `re:PATTERN`. */
export function compilePatterns(...args: Parameters<typeof matchPatterns>): Test {
  const match = matchPatterns(...args);
  return (operation) => match(operation).length > 0;
}
