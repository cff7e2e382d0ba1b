import RandExp from 'randexp';
import { own, textOf } from '../base/json.ts';
import { patternTest } from '../base/pattern.ts';
import { brokenLimit } from '../call/arguments/limits.ts';
import { boundOf } from '../schema/dialects.ts';
import type { Schema } from '../schema/keywords.ts';

const LONGEST_TEXT = 300;
const MAX_CHOICES = 2000;
const PUNCTUATION = [
  [0x20, 0x2f],
  [0x3a, 0x40],
  [0x5b, 0x60],
  [0x7b, 0x7e],
] as const;
const LONGEST_SAMPLE = 10_000;

const BY_FORMAT: Record<string, string> = {
  'date-time': '2025-01-15T09:30:00Z',
  date: '2025-01-15',
  time: '09:30:00Z',
  duration: 'PT30M',
  email: 'user@example.com',
  hostname: 'example.com',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
  uri: 'https://example.com',
  url: 'https://example.com',
  'uri-reference': 'https://example.com',
  'uri-template': 'https://example.com/{id}',
  uuid: '3f2b8c1e-5d4a-4b7e-9c6f-0a1d2e3f4b5c',
  byte: 'c2FtcGxl',
  int32: '1',
  int64: '1',
  uint64: '1',
};

export function countOf(value: unknown, otherwise: number): number {
  return typeof value === 'number' && value >= 0 ? value : otherwise;
}

/** A string of the right length. It is the field's name unless its `format` has a sample; `variant` makes it differ. */
export function sampleString(schema: Schema, name: string, variant: number): string {
  const base = own(BY_FORMAT, textOf(schema.format) ?? '') ?? (name.replace(/[^\w-]+/g, '') || 'string');
  const text = variant ? `${variant}${base}` : base;
  return text
    .padEnd(Math.min(countOf(schema.minLength, 0), LONGEST_SAMPLE), 'x')
    .slice(0, countOf(schema.maxLength, Infinity));
}

/** The number nearest to 1 that the bounds and the step allow. */
export function sampleNumber(schema: Schema, isInteger: boolean, variant: number): number {
  const low = boundOf(schema, 'minimum');
  const high = boundOf(schema, 'maximum');
  const multiple = countOf(schema.multipleOf, 0);
  const step = multiple > 0 && (!isInteger || Number.isInteger(multiple)) ? multiple : 1;
  const least = low ? (low.exclusive ? Math.floor(low.at / step) + 1 : Math.ceil(low.at / step)) : -Infinity;
  const most = high ? (high.exclusive ? Math.ceil(high.at / step) - 1 : Math.floor(high.at / step)) : Infinity;
  if (low && high && least > most) return (low.at + high.at) / 2;
  const steps = Math.min(Math.max(Math.ceil(1 / step), least) + variant, most);
  return Number.isInteger(step) ? steps * step : Number((steps * step).toPrecision(15));
}

/** A text that matches the pattern. Each choice of a branch, character or repeat count takes option number `offset`. */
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
  const fits = (text: string) => text.length <= LONGEST_TEXT && !brokenLimit(text, schema) && matches(text);
  const least = countOf(schema.minLength, 0);
  for (const offset of new Set([1, 0, 3, 8, least - 1, least].filter((each) => each >= 0))) {
    for (const isPlain of [true, false]) {
      const text = generated(pattern, offset + variant, isPlain);
      if (text && fits(text)) return text;
    }
  }
  return plain;
}
