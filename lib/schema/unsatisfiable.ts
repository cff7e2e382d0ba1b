import { tally } from '../base/group-by.ts';
import { distinct, filterValues, type Json, listOf, valueKey } from '../base/json.ts';
import { type MergeOptions, merge } from './all-of.ts';
import { boundOf } from './dialects.ts';
import { ANNOTATIONS, allowedValues, type Schema, without } from './keywords.ts';
import { admits, typeKeyword, typesOf } from './types.ts';

// Finds keywords that no value can satisfy together. Either side may be the mistake, so a repair accepts both.

/** One schema that accepts what any of the readings does, described as `described` is. */
export function eitherOf(readings: Schema[], described: Schema): Schema {
  const annotations = filterValues(described, (_, keyword) => ANNOTATIONS.has(keyword));
  const anyOf = readings.map((reading) => without(reading, ...ANNOTATIONS));
  const arePlain = anyOf.every((reading) => Object.keys(reading).join() === 'type');
  return { ...(arePlain ? { type: typeKeyword(anyOf.flatMap(typesOf)) } : { anyOf }), ...annotations };
}

/** The union of lists that have no item in common but `nullItem`, with the last list's items first. */
function unshared<T>(lists: T[][], nullItem: T, holds: (list: T[], item: T) => boolean): T[] | undefined {
  if (lists.length < 2) return undefined;
  const all = [...new Set(lists.toReversed().flat())];
  const real = all.filter((item) => item !== nullItem);
  return real.length === 0 || real.some((item) => lists.every((list) => holds(list, item))) ? undefined : all;
}

/** The types that the parts of an `allOf` name, if no value but null has all of them. */
export function conflictingTypes(parts: Schema[]): string[] | undefined {
  const lists = parts.map(typesOf).filter((types) => types.length > 0);
  return unshared(lists, 'null', admits);
}

/** The values that the parts of an `allOf` allow, if none but null is allowed by all of them. */
export function conflictingValues(parts: Schema[]): Json[] | undefined {
  const lists = parts.map(allowedValues).filter((values) => values !== undefined);
  if (lists.length < 2) return undefined;
  const counts = tally(lists.flatMap((values) => [...new Set(values.map(valueKey))]));
  counts.delete(valueKey(null));
  const isShared = counts.size === 0 || [...counts.values()].includes(lists.length);
  return isShared ? undefined : distinct(lists.toReversed().flat());
}

export const NUMBER_BOUNDS = ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum'];
const COUNT_BOUNDS = [
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
  ['minProperties', 'maxProperties'],
] as const;

/** The keywords of each range that holds no value. */
export function impossibleBounds(schema: Schema): string[] {
  const found: string[] = [];
  // This runs for every schema, and few have a lower bound.
  const least =
    schema.minimum ?? schema.exclusiveMinimum ?? schema.minLength ?? schema.minItems ?? schema.minProperties;
  if (least === undefined && schema.maxProperties === undefined) return found;
  for (const [low, high] of COUNT_BOUNDS) if (Number(schema[low]) > Number(schema[high])) found.push(low, high);
  if (listOf(schema.required).length > Number(schema.maxProperties)) found.push('maxProperties');
  const [low, high] = [boundOf(schema, 'minimum'), boundOf(schema, 'maximum')];
  const isEmpty = low && high && (low.exclusive || high.exclusive ? low.at >= high.at : low.at > high.at);
  return isEmpty ? [...found, ...NUMBER_BOUNDS.filter((keyword) => schema[keyword] !== undefined)] : found;
}

function mergeOneType(parts: Schema[], options: MergeOptions): Schema {
  const merged = merge(parts, options);
  const [values, bounds] = [conflictingValues(parts), impossibleBounds(merged)];
  const possible = bounds.length > 0 ? without(merged, ...bounds) : merged;
  return values ? { ...without(possible, 'const'), enum: values } : possible;
}

/** As `merge`, but where the parts contradict each other it accepts what either says. */
export function mergeEitherWay(parts: Schema[], options: MergeOptions): Schema {
  // Most merges only add a union to a schema.
  const isPlain = parts.every((part, at) => at === 0 || Object.keys(part).every((key) => key.endsWith('Of')));
  if (isPlain) return merge(parts, options);
  const types = conflictingTypes(parts);
  if (!types) return mergeOneType(parts, options);
  const readings = types.map((type) => {
    const fitting = parts.filter((part) => part.type === undefined || admits(typesOf(part), type));
    return type === 'null' ? { type } : { ...mergeOneType(fitting, options), type };
  });
  return eitherOf(readings, Object.assign({}, ...parts));
}
