import { filterValues, isObject, type Json, type JsonObject, listOf, mapValues, objectOf } from '../../base/json.ts';
import { child, resolved, resolveReference, valueAt } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { OUTLINE_MARK } from '../../document/paths.ts';
import type { Catalog, Operation } from '../../mapping/catalog.ts';
import { mappedReference, subtypesOf } from '../../mapping/translation/inheritance.ts';

/** The pointer of the part that is kept or dropped whole: a component, a field of a path item, a named webhook. */
function unitOf(pointer: string): string {
  const depth = /^\/(components|paths)\//.test(pointer) ? 3 : 2;
  return pointer.split('/', depth + 1).join('/');
}

/** The pointers of all the units of `document` that these values need, directly or not. */
function reachableUnits(document: Document, roots: (Json | undefined)[]): Set<string> {
  const units = new Set<string>();
  const seenReferences = new Set<string>();
  const pending = [...roots];

  function keep(pointer: string): void {
    const unit = unitOf(pointer);
    if (units.has(unit)) return;
    units.add(unit);
    pending.push(valueAt(document, unit));
  }

  function follow(reference: string): void {
    if (seenReferences.has(reference)) return;
    seenReferences.add(reference);
    const target = resolveReference(document, reference);
    if (!target) return;
    keep(target.pointer);
    // Nothing refers to the subtypes of a parent with a discriminator: they refer to it.
    for (const subtype of subtypesOf(document, objectOf(target.value), target.pointer)) keep(subtype);
  }

  function visit(value: Json | undefined): void {
    if (Array.isArray(value)) value.forEach(visit);
    if (!isObject(value)) return;
    if (typeof value.$ref === 'string') follow(value.$ref);
    if (isObject(value.discriminator)) {
      for (const target of Object.values(objectOf(value.discriminator.mapping))) {
        if (typeof target === 'string') follow(mappedReference(target));
      }
    }
    for (const key in value) visit(value[key]);
  }

  while (pending.length > 0) visit(pending.pop());
  return units;
}

/** Of these, only what something refers to is kept. */
const REFERRED_SECTIONS = ['components', 'webhooks', 'x-webhooks', 'definitions'];

/** The Operation Object to write for each operation that stays. */
export type Chosen = ReadonlyMap<Operation, JsonObject>;

/**
 * The document with only the chosen operations and what they need. Every `$ref` keeps its pointer, so an operation
 * that one points into stays as well.
 */
export function subsetDocument(catalog: Catalog, chosen: Chosen): Document {
  const { document } = catalog;
  const fixed = Object.keys(document).filter((key) => key !== 'paths' && !REFERRED_SECTIONS.includes(key));
  const units = reachableUnits(document, [
    ...fixed.map((key) => document[key]),
    objectOf(document.components).securitySchemes,
    subsetPaths(catalog, chosen, new Set()),
  ]);
  const kept = mapFields(document, (value, key) => {
    if (key === 'paths') return subsetPaths(catalog, chosen, units);
    if (key === 'components') return subsetComponents(objectOf(value), units);
    return REFERRED_SECTIONS.includes(key) ? referred(value, child('', key), units) : value;
  });
  return Array.isArray(kept.tags) ? { ...kept, tags: usedTags(catalog, chosen, units) } : kept;
}

/** Maps an object's values in their order, and drops those that become undefined. */
function mapFields(object: JsonObject, map: (value: Json | undefined, key: string) => Json | undefined): JsonObject {
  return filterValues(mapValues(object, map), (value) => value !== undefined);
}

function unlessEmpty(object: JsonObject): JsonObject | undefined {
  return Object.keys(object).length > 0 ? object : undefined;
}

function referred(section: Json | undefined, pointer: string, units: Set<string>): Json | undefined {
  if (units.has(pointer) || !isObject(section)) return section;
  return unlessEmpty(filterValues(section, (_, name) => units.has(child(pointer, name))));
}

function subsetComponents(components: JsonObject, units: Set<string>): JsonObject {
  return mapFields(components, (section, kind) =>
    kind === 'securitySchemes' ? section : referred(section, child('/components', kind), units),
  );
}

function subsetPaths({ document, operations }: Catalog, chosen: Chosen, units: Set<string>) {
  const byKey = new Map(operations.map((operation) => [operation.key, operation]));
  return mapFields(objectOf(document.paths), (value, path) => {
    const pointer = child('/paths', path);
    let isNeeded = units.has(pointer);
    const pick = (field: Json | undefined, method: string, unit: string) => {
      const operation = byKey.get(`${method} ${path}`);
      const replacement = operation && chosen.get(operation);
      isNeeded ||= replacement !== undefined || units.has(unit);
      // An outline lacks what the `$ref` points at.
      if (units.has(unit) && replacement?.[OUTLINE_MARK]) return field;
      return replacement ?? (!operation || units.has(unit) ? field : undefined);
    };
    const item = mapFields(resolved(document, value), (field, key) => {
      const unit = child(pointer, key);
      if (key !== 'additionalOperations') return pick(field, key.toUpperCase(), unit);
      return unlessEmpty(mapFields(objectOf(field), (operation, method) => pick(operation, method, unit)));
    });
    return isNeeded ? item : undefined;
  });
}

function usedTags({ document, operations }: Catalog, chosen: Chosen, units: Set<string>): Json[] {
  const tags = listOf(document.tags);
  // OpenAPI 3.2 nests tags, and a child needs its parent.
  const names = new Set(tags.map((tag) => objectOf(tag).parent));
  for (const operation of operations) {
    // An outline of a route has no tags, and theirs would describe what is withheld.
    if (chosen.get(operation)?.tags || units.has(operation.pointer)) for (const tag of operation.tags) names.add(tag);
  }
  return tags.filter((tag) => names.has(String(objectOf(tag).name)));
}
