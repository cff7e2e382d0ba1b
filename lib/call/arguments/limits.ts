// A schema's limits on range and size.

import { asDouble, isExact } from '../../base/exact-json.ts';
import { isObject, valueKey } from '../../base/json.ts';
import { boundOf } from '../../schema/dialects.ts';
import type { Schema } from '../../schema/keywords.ts';

function numberLimit(value: number, schema: Schema): string | undefined {
  const low = boundOf(schema, 'minimum');
  if (low && (low.exclusive ? value <= low.at : value < low.at)) {
    return `${low.exclusive ? 'more than' : 'at least'} ${low.at}`;
  }
  const high = boundOf(schema, 'maximum');
  if (high && (high.exclusive ? value >= high.at : value > high.at)) {
    return `${high.exclusive ? 'less than' : 'at most'} ${high.at}`;
  }
  const step = schema.multipleOf;
  if (typeof step !== 'number' || step <= 0) return undefined;
  // Binary fractions make 19.99 / 0.01 slightly less than 1999.
  const steps = value / step;
  return Math.abs(steps - Math.round(steps)) > Math.abs(steps) * 1e-13 ? `a multiple of ${step}` : undefined;
}

/** A number that rounds onto a bound may lie on either side of it, so the API judges that one. */
function exactLimit(rounded: number, schema: Schema): string | undefined {
  const isOnBound = boundOf(schema, 'minimum')?.at === rounded || boundOf(schema, 'maximum')?.at === rounded;
  return isOnBound ? undefined : numberLimit(rounded, schema);
}

function countLimit(count: number, least: unknown, most: unknown, unit: string): string | undefined {
  if (typeof least === 'number' && count < least) return `at least ${least} ${unit}, not ${count}`;
  return typeof most === 'number' && count > most ? `at most ${most} ${unit}, not ${count}` : undefined;
}

function codePoints(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1) count++;
  return count;
}

/** The limit on size or range that a value breaks. Work that grows with the value is taken from `budget`. */
export function brokenLimit(value: unknown, schema: Schema, budget = { steps: 0 }): string | undefined {
  if (typeof value === 'number') return numberLimit(value, schema);
  if (isExact(value)) return exactLimit(asDouble(value), schema);
  if (typeof value === 'string') {
    if (schema.minLength === undefined && schema.maxLength === undefined) return undefined;
    budget.steps -= value.length / 32;
    return countLimit(codePoints(value), schema.minLength, schema.maxLength, 'characters');
  }
  if (Array.isArray(value)) {
    if (schema.uniqueItems === true) {
      const items = value.map(valueKey);
      budget.steps -= items.reduce((sum, item) => sum + item.length, 0);
      if (new Set(items).size < items.length) return 'no item twice';
    }
    return countLimit(value.length, schema.minItems, schema.maxItems, 'items');
  }
  if (!isObject(value) || (schema.minProperties === undefined && schema.maxProperties === undefined)) return undefined;
  return countLimit(Object.keys(value).length, schema.minProperties, schema.maxProperties, 'fields');
}
