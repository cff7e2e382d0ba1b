/**
 * Compares the input schemas of two versions. Each pair of schemas is compared once, however many tools share it and
 * however it recurs, and a tool's changes are then read off by following only the pairs that lead to one.
 */
import { closestName, overlappingName } from '../base/closest-name.ts';
import { isObject, type Json, listOf, objectOf, own, textOf } from '../base/json.ts';
import { oncePer } from '../base/once.ts';
import { pairBy } from '../mapping/matching/match-operations.ts';
import { looseParts } from '../mapping/restrictions/wire-names.ts';
import { propertiesOf, type Resolve, type Schema } from '../schema/keywords.ts';
import { expand } from '../schema/references.ts';
import { admits } from '../schema/types.ts';
import type { Change } from './comparison.ts';
import { isPlainlySame } from './equality.ts';
import { formsIn, pairForms, typesOfForm } from './schema-forms.ts';
import { annotationChanges, type Difference, limitChanges, typesTaken, valueChanges } from './value-changes.ts';

const [SAME, DIFFERS, BREAKS] = [0, 1, 2];

interface Pair {
  before: Schema;
  after: Schema;
  differences: Difference[];
  /** By a field's new name, `[]` for a list's items, `[0]` for a tuple's first, or `*` for a map's values. */
  children: [step: string, pair: Pair][];
  parents: Pair[];
  /** The worst that is in it or below it. */
  level: number;
}

export interface Field {
  name: string;
  /** Fields of two kinds are never taken for each other. */
  kind?: string;
  description?: string;
}

/** Names are compared pair by pair, so only while that is quick. */
const MAX_COMPARISONS = 400;

/** Which of the fields that came are those that went, under another name. */
export function renamedFields<T extends Field>(gone: T[], come: T[]): { before: T; after: T }[] {
  const { pairs, removed, added } = pairBy<T, T, T>(gone, come, [
    ({ name }) => looseParts(name).join('.'),
    ({ kind, description }) => description && `${kind} ${description}`,
  ]);
  if (removed.length * added.length > MAX_COMPARISONS) return pairs;
  const free = new Map(added.map((field) => [field.name, field]));
  for (const before of removed.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const names = [...free.values()].flatMap(({ name, kind }) => (kind === before.kind ? name : [])).sort();
    const after = free.get(overlappingName(before.name, names) ?? closestName(before.name, names, 5) ?? '');
    if (after && free.delete(after.name)) pairs.push({ before, after });
  }
  return pairs;
}

function raise(start: Pair, level: number): void {
  const pending = [start];
  for (const pair of pending) {
    if (pair.level >= level) continue;
    pair.level = level;
    for (const parent of pair.parents) pending.push(parent);
  }
}

const pairOf = (before: Schema, after: Schema): Pair => ({
  before,
  after,
  differences: [],
  children: [],
  parents: [],
  level: SAME,
});

function createComparer(resolveOld: Resolve, resolveNew: Resolve) {
  const [oldForms, newForms] = [formsIn(resolveOld), formsIn(resolveNew)];
  const known = oncePer((_: Schema) => new Map<Schema, Pair>());
  let pending: Pair[] = [];

  function link(parent: Pair, step: string, old: Json | undefined, now: Json | undefined): void {
    const target = (schema: Schema, resolve: Resolve) =>
      typeof schema.$ref === 'string' ? resolve(schema.$ref) : schema;
    const [before, after] = [target(objectOf(old), resolveOld), target(objectOf(now), resolveNew)];
    let pair = known(before).get(after);
    if (!pair) {
      pair = pairOf(before, after);
      known(before).set(after, pair);
      pending.push(pair);
    }
    parent.children.push([step, pair]);
    pair.parents.push(parent);
    raise(parent, pair.level);
  }

  function compareFields(pair: Pair, old: Schema, now: Schema, renames = new Map<string, string>()): void {
    const [before, after] = [propertiesOf(old), propertiesOf(now)];
    const [wasRequired, required] = [new Set(listOf(old.required)), new Set(listOf(now.required))];
    // A name may be required without being declared.
    const namesOf = (fields: Schema, needed: Set<Json>) =>
      new Set([...Object.keys(fields), ...[...needed].map(String)]);
    const [oldNames, newNames] = [namesOf(before, wasRequired), namesOf(after, required)];
    const earlier = new Map([...renames].filter(([to, from]) => newNames.has(to) && oldNames.has(from)));
    const left = new Set(oldNames);
    for (const from of earlier.values()) left.delete(from);
    for (const name of newNames) if (!earlier.has(name) && left.delete(name)) earlier.set(name, name);
    const fieldIn = (fields: Schema, resolve: Resolve) => (name: string) => {
      const schema = objectOf(own(fields, name));
      const kind = typesTaken(formsIn(resolve)(schema)).join();
      return { name, kind, description: textOf(expand(schema, resolve).description) };
    };
    const come = left.size > 0 ? [...newNames].filter((name) => !earlier.has(name)) : [];
    for (const renamed of renamedFields(
      [...left].map(fieldIn(before, resolveOld)),
      come.map(fieldIn(after, resolveNew)),
    )) {
      earlier.set(renamed.after.name, renamed.before.name);
      left.delete(renamed.before.name);
    }

    const note = (field: string, difference: Difference) => pair.differences.push({ ...difference, field });
    for (const name of left) note(name, { kind: 'argument-removed', text: 'is gone', breaks: true });
    for (const name of newNames) {
      const [was, isRequired] = [earlier.get(name), required.has(name)];
      if (was === undefined) {
        note(name, { kind: 'argument-added', text: isRequired ? 'is new and required' : 'is new', breaks: isRequired });
        continue;
      }
      if (was !== name) note(name, { kind: 'argument-renamed', text: '', breaks: true, before: was });
      if (isRequired !== wasRequired.has(was)) {
        const kind = isRequired ? 'argument-required' : 'argument-optional';
        note(name, { kind, text: `is now ${isRequired ? 'required' : 'optional'}`, breaks: isRequired });
      }
      const [from, to] = [objectOf(own(before, was)), objectOf(own(after, name))];
      if (isPlainlySame(from, to)) continue;
      for (const change of annotationChanges(expand(from, resolveOld), expand(to, resolveNew))) note(name, change);
      link(pair, name, from, to);
    }
  }

  function compareItems(pair: Pair, old: Schema, now: Schema): void {
    const [before, after] = [listOf(old.prefixItems), listOf(now.prefixItems)];
    for (let at = 0; at < Math.max(before.length, after.length); at++) {
      link(pair, `[${at}]`, before[at] ?? old.items, after[at] ?? now.items);
    }
    link(pair, '[]', old.items, now.items);
  }

  function compare(pair: Pair, renames?: Map<string, string>): void {
    const [old, now] = [oldForms(pair.before), newForms(pair.after)];
    pair.differences = valueChanges(old, now);
    const { pairs, removed, added } = pairForms(old, now);
    for (const { before, after } of pairs) {
      const [had, has] = [typesOfForm(before), typesOfForm(after)];
      const bothTake = (type: string) => had.includes(type) && has.includes(type);
      // Once the type is another, its limits are no news.
      if (
        had.length === 0 ||
        has.length === 0 ||
        had.some((type) => admits(has, type)) ||
        has.some((type) => admits(had, type))
      )
        pair.differences.push(...limitChanges(before, after));
      if (bothTake('object')) compareFields(pair, before, after, renames);
      if (bothTake('array')) compareItems(pair, before, after);
      const others = [before.additionalProperties, after.additionalProperties];
      if (others.some(isObject) && !others.includes(false)) link(pair, '*', others[0], others[1]);
    }
    // A form of a type that came or went is told by the change of type, and one with a list of values by the values.
    const isUntold = (others: Schema[]) => (form: Schema) =>
      typesOfForm(form).some((type) => (type === 'object' || type === 'array') && typesTaken(others).includes(type));
    if (removed.length > 0 && removed.some(isUntold(now))) {
      pair.differences.push({ kind: 'argument-type', text: 'no longer takes one of its forms', breaks: true });
    }
    if (added.length > 0 && added.some(isUntold(old))) {
      pair.differences.push({ kind: 'argument-type', text: 'takes a new form', breaks: false });
    }
    if (pair.differences.length > 0) raise(pair, pair.differences.some(({ breaks }) => breaks) ? BREAKS : DIFFERS);
  }

  return (before: Schema, after: Schema, renames: Map<string, string>): Pair => {
    const root = pairOf(before, after);
    compare(root, renames);
    for (const pair of pending) compare(pair);
    pending = [];
    return root;
  };
}

const comparerFor = oncePer((old: Resolve) => oncePer((now: Resolve) => createComparer(old, now)));

/** Schemas that refer to each other have more paths than anyone could read. These bound the work for one tool. */
const MAX_NESTED_CHANGES = 100;
const MAX_PATHS = 1000;

function pathTo(path: string, step: string): string {
  return path === '' || /^\[\d*\]$/.test(step) ? path + step : `${path}.${step}`;
}

export function renamedArgument(before: string, after: string): Change {
  const message = `\`${before}\` is now \`${after}\``;
  return { kind: 'argument-renamed', message, argument: after, before, after, breaks: true, widens: false };
}

function changeAt(path: string, { field, text, ...difference }: Difference): Change {
  const argument = field === undefined ? path : pathTo(path, field);
  if (difference.kind === 'argument-renamed') return renamedArgument(pathTo(path, String(difference.before)), argument);
  return { ...difference, message: `\`${argument}\` ${text}`, argument, widens: false };
}

interface Input {
  schema: Schema;
  resolve: Resolve;
}

interface Place {
  pair: Pair;
  path: string;
  above?: Place;
}

/** `renames` leads from an argument's new name to its old one, where that is known already. */
export function schemaChanges(before: Input, after: Input, renames: Map<string, string>): Change[] {
  if (renames.size === 0 && isPlainlySame(before.schema, after.schema)) return [];
  const root = comparerFor(before.resolve)(after.resolve)(before.schema, after.schema, renames);
  // The branches of a union may each have the same change.
  const changes = new Map<string, Change>();
  const places: Place[] = [{ pair: root, path: '' }];
  let unread = SAME;
  for (const place of places) {
    const { pair, path } = place;
    // The arguments themselves and the body's own fields are always told in full.
    const isDeep = place.above?.above !== undefined;
    if (isDeep && changes.size >= MAX_NESTED_CHANGES) {
      unread = Math.max(unread, pair.level);
      continue;
    }
    for (const change of pair.differences.map((each) => changeAt(path, each))) changes.set(change.message, change);
    for (const [step, child] of pair.children) {
      if (child.level === SAME || isWithin(place, child)) continue;
      if (isDeep && places.length >= MAX_PATHS) unread = Math.max(unread, child.level);
      else places.push({ pair: child, path: pathTo(path, step), above: place });
    }
  }
  const more: Change = {
    kind: 'details',
    message: 'more changes lie deeper in its arguments',
    breaks: unread === BREAKS,
    widens: false,
  };
  return [...changes.values(), ...(unread === SAME ? [] : [more])];
}

function isWithin(start: Place, pair: Pair): boolean {
  for (let place: Place | undefined = start; place; place = place.above) if (place.pair === pair) return true;
  return false;
}
