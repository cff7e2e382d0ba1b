import type { Json } from '../base/json.ts';
import { DocumentError } from './document.ts';
import { BYTES_PER_VALUE, MAX_EXPANSION_BYTES, megabytes } from './limits.ts';
import { survey } from './survey.ts';

/** Gives a function that counts each value put in a reference's place, and throws once they outgrow the input. */
export function createCopyMeter(inputSize: () => number): <T extends Json>(value: T) => T {
  let copied = 0;
  return (value) => {
    copied += Math.max(JSON.stringify(value).length, survey(value).collections * BYTES_PER_VALUE);
    if (copied <= inputSize() + MAX_EXPANSION_BYTES) return value;
    const message = `References add over ${megabytes(MAX_EXPANSION_BYTES)} of copies. Share schemas as components.`;
    throw new DocumentError('too-much-expansion', message);
  };
}
