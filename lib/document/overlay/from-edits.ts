import { isObject, type Json, type JsonObject, own, put, valueKey } from '../../base/json.ts';
import { isIdentifier } from '../../base/text.ts';

/** What tells an item from its neighbours in any version of a document: a parameter's name, a server's URL. */
const IDENTITIES = [['$ref'], ['name', 'in'], ['name'], ['url']];

/** The actions of an Overlay 1.1 that turn one document into another. Items of a list are named where they can be. */
export function actionsBetween(before: JsonObject, after: JsonObject): JsonObject[] {
  return [...changes('$', before, after)];
}

function* changes(target: string, before: Json | undefined, after: Json | undefined): Generator<JsonObject> {
  if (isObject(before) && isObject(after)) yield* objectChanges(target, before, after);
  else if (Array.isArray(before) && Array.isArray(after) && !isSame(before, after))
    yield* listChanges(target, before, after);
}

const isSame = (one: unknown, other: unknown) => valueKey(one) === valueKey(other);
const isCollection = (value: Json | undefined) => typeof value === 'object' && value !== null;
const isMergeable = (one: Json | undefined, other: Json | undefined) =>
  isCollection(one) && isCollection(other) && Array.isArray(one) === Array.isArray(other);

function* objectChanges(target: string, before: JsonObject, after: JsonObject): Generator<JsonObject> {
  const update: JsonObject = {};
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [old, now] = [own(before, key), own(after, key)];
    if (old === now) continue;
    if (isMergeable(old, now)) {
      yield* changes(target + member(key), old, now);
      continue;
    }
    // An update replaces only one single value with another.
    if (old !== undefined && (now === undefined || isCollection(old) || isCollection(now))) {
      yield { target: target + member(key), remove: true };
    }
    if (now !== undefined) put(update, key, now);
  }
  if (Object.keys(update).length > 0) yield { target, update };
}

/** An overlay can only append, so from the first item that is out of place the rest are removed and added again. */
function* listChanges(target: string, before: Json[], after: Json[]): Generator<JsonObject> {
  const [old, now] = [before.map(filterFor), after.map(filterFor)];
  const isNamed = namesEach(old, before, after) && namesEach(now, after, before);
  let kept = 0;
  if (isNamed) {
    for (const [index, filter] of old.entries()) {
      if (filter === now[kept]) yield* changes(`${target}[?${filter}]`, before[index], after[kept++]);
      else yield { target: `${target}[?${filter}]`, remove: true };
    }
  } else {
    const fits = (item: Json, index: number) =>
      isSame(item, after[index]) || (before.length === after.length && isMergeable(item, after[index]));
    if (before.every(fits)) {
      for (const [index, item] of before.entries()) yield* changes(`${target}[${index}]`, item, after[index]);
      kept = before.length;
    } else yield { target: `${target}[*]`, remove: true };
  }
  if (kept < after.length) yield { target, update: after.slice(kept) };
}

function identityOf(item: Json): string[] | undefined {
  return isObject(item) ? IDENTITIES.find((keys) => keys.every((key) => typeof item[key] === 'string')) : undefined;
}

function filterBy(keys: string[], item: JsonObject): string {
  return keys.map((key) => `@${member(key)} == ${quoted(String(item[key]))}`).join(' && ');
}

function filterFor(item: Json): string | undefined {
  if (typeof item === 'string') return `@ == ${quoted(item)}`;
  const keys = identityOf(item);
  return keys && filterBy(keys, item as JsonObject);
}

/** Whether each item has a filter of its own, which matches no other item before or after the edit. */
function namesEach(filters: (string | undefined)[], items: Json[], others: Json[]): boolean {
  const known = new Set(filters);
  const answersToAnother = (item: Json) =>
    isObject(item) && IDENTITIES.some((keys) => keys !== identityOf(item) && known.has(filterBy(keys, item)));
  return !known.has(undefined) && known.size === items.length && ![...items, ...others].some(answersToAnother);
}

function member(key: string): string {
  return isIdentifier(key) ? `.${key}` : `[${quoted(key)}]`;
}

/** RFC 9535, section 2.3.1.1: JSON's escapes, between single quotes. */
function quoted(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  return `'${escaped.replace(/\\.|'/g, (found) => (found === "'" ? "\\'" : found === '\\"' ? '"' : found))}'`;
}
