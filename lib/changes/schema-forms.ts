/** A schema read as the plain forms that a value may take, so that `$ref`, `allOf` and unions hide no change. */
import { groupBy } from '../base/group-by.ts';
import { isObject, type Json, listOf, objectOf, textOf, valueKey } from '../base/json.ts';
import { oncePer } from '../base/once.ts';
import { pairBy } from '../mapping/matching/match-operations.ts';
import { allOfParts, MAX_FLATTENED_PARTS, merge } from '../schema/all-of.ts';
import { allowedValues, branchesOf, propertiesOf, type Resolve, type Schema, without } from '../schema/keywords.ts';
import { expand } from '../schema/references.ts';
import { impliedType, typeOfValue, typesOf } from '../schema/types.ts';

/** Gives the schemas without `$ref`, `allOf`, `anyOf` or `oneOf` at their top, one of which a value must match. */
export const formsIn = oncePer((resolve: Resolve) => {
  // A shallow merge makes no new nodes below it, so a walk of a recursive schema ends.
  const nested = (parts: Schema[]): Schema => Object.assign({}, ...parts.map((part) => expand(part, resolve)));
  return oncePer((schema: Schema): Schema[] => {
    if (!schema.$ref && !schema.allOf && !schema.anyOf && !schema.oneOf) return [schema];
    const forms: Schema[] = [];
    const seen = new Set();
    const pending: [branch: Schema, shared: Schema][] = [[schema, {}]];
    for (const [branch, shared] of pending) {
      if (seen.has(branch.$ref ?? branch)) continue;
      seen.add(branch.$ref ?? branch);
      const parts = allOfParts(branch, resolve, MAX_FLATTENED_PARTS);
      const branches = parts.flatMap((part) => [...branchesOf(part, 'anyOf'), ...branchesOf(part, 'oneOf')]);
      const own = merge([shared, ...parts.map((part) => without(part, '$ref', 'allOf', 'anyOf', 'oneOf'))], { nested });
      if (branches.length === 0) forms.push(own);
      for (const next of branches) pending.push([objectOf(next), own]);
    }
    return forms;
  });
});

/** Empty when any type will do. */
export function typesOfForm(form: Schema): string[] {
  if (form.type !== undefined) return typesOf(form);
  const typeOf = (value: Json) => (Number.isInteger(value) ? 'integer' : typeOfValue(value));
  return [...new Set(allowedValues(form)?.map(typeOf) ?? [impliedType(form) ?? []].flat())];
}

/** What tells one branch of a union from its siblings. */
const traitsOf = oncePer((form: Schema): string[] =>
  [
    ...Object.entries(propertiesOf(form)).flatMap(([name, field]) => {
      const values = isObject(field) ? allowedValues(field) : undefined;
      return values?.length === 1 ? [name, `${name}=${valueKey(values[0])}`] : name;
    }),
    ...listOf(form.required).map((name) => `${name}!`),
    ...typesOf(objectOf(form.items)).map((type) => `${type}[]`),
  ].sort(),
);

const kindOf = (form: Schema) =>
  typesOfForm(form)
    .filter((type) => type !== 'null')
    .sort()
    .join();

const outlineOf = (form: Schema) => `${kindOf(form)} ${traitsOf(form)}`;

/** Likeness is weighed pair by pair, so only while that is quick. Past it, forms pair in their order. */
const MAX_COMPARISONS = 2500;

/** Which form of the old schema is which of the new, whatever their order. */
export function pairForms(before: Schema[], after: Schema[]) {
  if (before.length === 1 && after.length === 1) {
    return { pairs: [{ before: before[0] as Schema, after: after[0] as Schema }], removed: [], added: [] };
  }
  const { pairs, removed, added } = pairBy<Schema, Schema, Schema>(before, after, [
    outlineOf,
    valueKey,
    (form) => textOf(form.title),
  ]);
  const [lost, free] = [new Set(removed), new Set(added)];
  const candidates =
    removed.length * added.length > MAX_COMPARISONS
      ? removed.flatMap((old, at) => (added[at] ? { before: old, after: added[at] } : []))
      : removed.flatMap((old) => added.map((form) => ({ before: old, after: form })));
  const ranked = candidates
    .filter((pair) => kindOf(pair.before) === kindOf(pair.after))
    .map((pair) => ({ pair, likeness: likeness(pair.before, pair.after) }))
    .sort((a, b) => b.likeness - a.likeness);
  for (const { pair } of ranked) {
    if (!lost.has(pair.before) || !free.has(pair.after)) continue;
    lost.delete(pair.before);
    free.delete(pair.after);
    pairs.push(pair);
  }
  // Two branches with the same fields may have been joined into one.
  const byOutline = groupBy(after, outlineOf);
  for (const old of lost) {
    const [joined, another] = byOutline.get(outlineOf(old)) ?? [];
    if (joined && !another && lost.delete(old)) pairs.push({ before: old, after: joined });
  }
  return { pairs, removed: [...lost], added: [...free] };
}

/** The share of their traits that two forms have in common. */
function likeness(a: Schema, b: Schema): number {
  const [these, those] = [traitsOf(a), traitsOf(b)];
  const all = new Set([...these, ...those]).size;
  return all === 0 ? 1 : (these.length + those.length - all) / all;
}
