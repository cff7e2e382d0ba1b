import type { Operation } from './catalog.ts';
import { compileGlob, compileRe2 } from './patterns.ts';

type Test = (operation: Operation) => boolean;

function compilePattern(pattern: string, setting: (string | number)[]): Test {
  if (pattern.startsWith('tag:')) {
    const tag = pattern.slice(4).trim().toLowerCase();
    return (operation) => operation.tags.some((each) => each.toLowerCase() === tag);
  }
  if (pattern.startsWith('re:')) {
    const expression = compileRe2(pattern.slice(3), setting);
    return ({ rawName, key }) => expression.matcher(rawName).find() || expression.matcher(key).find();
  }
  const glob = compileGlob(pattern);
  return ({ rawName, key }) => glob.matches(rawName) || glob.matches(key);
}

/** Gives the patterns that an operation matches. Literal ones cost nothing each, so a list may name every tool. */
export function matchPatterns(patterns: readonly string[], setting = 'include'): (operation: Operation) => string[] {
  const literals = new Set(patterns);
  const tests = patterns.flatMap((pattern, index) =>
    /^(tag|re):|[*?]/.test(pattern) ? [{ pattern, test: compilePattern(pattern, [setting, index]) }] : [],
  );
  return (operation) => [
    ...[operation.rawName, operation.key].filter((name) => literals.has(name)),
    ...tests.filter(({ test }) => test(operation)).map(({ pattern }) => pattern),
  ];
}

/** Whether an operation matches any pattern: a glob on its raw name or `METHOD /path`, `tag:NAME`, or `re:PATTERN`. */
export function compilePatterns(patterns: readonly string[], setting?: string): Test {
  const match = matchPatterns(patterns, setting);
  return (operation) => match(operation).length > 0;
}
