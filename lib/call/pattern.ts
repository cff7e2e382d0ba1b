import { RE2JS } from 're2js';

/** Compiling and matching cost more than a pattern's length, and a stranger may have written it. */
const LONGEST_PATTERN = 500;

/** A test for a schema's `pattern` that runs in linear time, unless the pattern is too long or needs more than RE2. */
export function patternTest(pattern: string): ((text: string) => boolean) | undefined {
  if (pattern.length > LONGEST_PATTERN) return undefined;
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return (text) => compiled.matcher(text).find();
  } catch {
    return undefined;
  }
}
