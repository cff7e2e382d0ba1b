import { RE2JS } from 're2js';

/** Compiling and matching cost more than a pattern's length, and a stranger may have written it. */
const LONGEST_PATTERN = 500;
const LARGEST_PROGRAM = 2500;

/** RE2 writes counted repeats out. A count on a group is taken to repeat the whole pattern, which errs high. */
function programSize(pattern: string): number {
  let size = pattern.length;
  let copies = 1;
  for (const [, group, least, most] of pattern.matchAll(/(\)?)\{(\d+),?(\d*)(?=\})/g)) {
    const count = Math.max(1, Number(most || least));
    if (group === ')') copies *= count;
    else size += count;
  }
  return size * copies;
}

/** A test for a regular expression that runs in linear time, unless the pattern is too large or needs more than RE2. */
export function patternTest(pattern: string): ((text: string) => boolean) | undefined {
  if (pattern.length > LONGEST_PATTERN || programSize(pattern) > LARGEST_PROGRAM) return undefined;
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return (text) => compiled.matcher(text).find();
  } catch {
    return undefined;
  }
}
