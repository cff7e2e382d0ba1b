/** Notes on each operation which of its inputs the overlays removed, so that a lock can tell when one comes back. */
import { append, groupBy } from '../../base/group-by.ts';
import { isObject, type Json, type JsonObject, objectOf, own, put, textOf } from '../../base/json.ts';
import { resolved, resolveReference } from '../../base/pointer.ts';
import { shortHash } from '../../base/short-hash.ts';
import { HIDDEN_MARK, hiddenInputsOf, withOperation } from '../paths.ts';
import type { Match, Selector } from './jsonpath.ts';
import { operationsIn } from './removed-routes.ts';

type Located = ReturnType<typeof operationsIn>[number];

/** The name of the parameter, field or body that a removal took. One that was written back was only corrected. */
function hiddenName(document: JsonObject, { holder, keys, value }: Match): string | undefined {
  if (Array.isArray(holder)) {
    const nameOf = (parameter: Json) => textOf(resolved(document, parameter).name);
    const name = keys.at(-2) === 'parameters' ? nameOf(value) : undefined;
    return name === undefined || holder.some((parameter) => nameOf(parameter) === name) ? undefined : name;
  }
  const key = String(keys.at(-1));
  const isInput = keys.at(-2) === 'properties' || key === 'requestBody';
  return isInput && own(objectOf(holder), key) === undefined ? key : undefined;
}

/** For each node of the operations' inputs, the nodes that hold it or refer to it. */
function parentsOf(document: JsonObject, operations: Located[]): Map<unknown, unknown[]> {
  const parents = new Map<unknown, unknown[]>();
  function link(node: unknown, parent: unknown): void {
    if (typeof node === 'object' && node !== null) append(parents, node, parent);
  }
  for (const { item, source } of operations) {
    for (const input of [item.parameters, source.parameters, source.requestBody]) link(input, source);
  }
  // A Map's iterator also visits what is added on the way.
  for (const node of parents.keys()) {
    for (const inner of Object.values(node as object)) link(inner, node);
    if (isObject(node) && typeof node.$ref === 'string') link(resolveReference(document, node.$ref)?.value, node);
  }
  return parents;
}

export function withHiddenInputs(corrected: JsonObject, removals: Match[], spend: Selector['spend']): JsonObject {
  const byName = groupBy(removals, (removal) => {
    if (Array.isArray(removal.holder)) spend(removal.holder.length);
    return hiddenName(corrected, removal);
  });
  if ([...byName.keys()].every((name) => name === undefined)) return corrected;
  const operations = operationsIn(corrected);
  const parents = parentsOf(corrected, operations);
  const marks = new Map<unknown, string[]>(operations.map(({ source }) => [source, []]));
  for (const [name, matches] of byName) {
    if (name === undefined) continue;
    const above = new Set<unknown>(matches.map(({ holder }) => holder));
    for (const node of above) {
      marks.get(node)?.push(shortHash(name));
      spend(parents.get(node)?.length ?? 0);
      for (const parent of parents.get(node) ?? []) above.add(parent);
    }
  }

  const document = { ...corrected };
  for (const { section, path, method, source } of operations) {
    const found = marks.get(source) ?? [];
    if (found.length === 0) continue;
    const marked = { ...source, [HIDDEN_MARK]: [...new Set([...hiddenInputsOf(source), ...found])].sort() };
    if (document[section] === corrected[section]) document[section] = { ...objectOf(corrected[section]) };
    const paths = objectOf(document[section]);
    const item = resolved(corrected, own(paths, path));
    put(paths, path, Object.hasOwn(item, method) ? { ...item, [method]: marked } : withOperation(item, method, marked));
  }
  return document;
}
