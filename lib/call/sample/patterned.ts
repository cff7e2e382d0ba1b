import RandExp from 'randexp';
import type { Schema } from '../../mapping/catalog.ts';
import { brokenLimit } from '../arguments/limits.ts';
import { patternTest } from '../pattern.ts';
import { countOf } from './scalars.ts';

const LONGEST_TEXT = 300;
const MAX_CHOICES = 2000;
const PUNCTUATION = [
  [0x20, 0x2f],
  [0x3a, 0x40],
  [0x5b, 0x60],
  [0x7b, 0x7e],
] as const;

/** Each choice (a branch, a character, a count of repeats) is the one `offset` places after the first. */
function generated(pattern: string, offset: number, isPlain: boolean): string | undefined {
  let left = MAX_CHOICES;
  try {
    const generator = new RandExp(pattern);
    if (isPlain) for (const [from, to] of PUNCTUATION) generator.defaultRange.subtract(from, to);
    generator.randInt = (from, to) => {
      const choice = Math.min(from + offset, to);
      left -= choice + 1;
      if (left < 0) throw new RangeError('The pattern asks for too much text.');
      return choice;
    };
    return generator.gen();
  } catch {
    return undefined;
  }
}

/** `plain` if it fits the pattern or nothing better is found, and otherwise a text that fits it and the lengths. */
export function fitPattern(plain: string, pattern: string, schema: Schema, variant: number): string {
  const matches = patternTest(pattern);
  if (!matches || plain.length > LONGEST_TEXT || matches(plain)) return plain;
  const fits = (text: string) => text.length <= LONGEST_TEXT && !brokenLimit(text, schema, () => {}) && matches(text);
  const least = countOf(schema.minLength, 0);
  for (const offset of new Set([1, 0, 3, 8, least - 1, least].filter((each) => each >= 0))) {
    for (const isPlain of [true, false]) {
      const text = generated(pattern, offset + variant, isPlain);
      if (text && fits(text)) return text;
    }
  }
  return plain;
}
