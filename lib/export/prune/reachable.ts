import type { Document } from '../../document/document.ts';
import { isObject, type Json, listOf, objectOf, own } from '../../document/json.ts';
import { child, resolveReference, valueAt } from '../../document/pointer.ts';

const SCHEMAS = '/components/schemas';

/** The pointer of the part that is kept or dropped whole: a component, a field of a path item, a named webhook. */
function unitOf(pointer: string): string {
  const depth = /^\/(components|paths)\//.test(pointer) ? 3 : 2;
  return pointer.split('/', depth + 1).join('/');
}

/** The pointers of all the units of `document` that these values need, directly or not. */
export function reachableUnits(document: Document, roots: (Json | undefined)[]): Set<string> {
  const units = new Set<string>();
  const seenReferences = new Set<string>();
  const polymorphic = new Set<string>();
  const pending = roots.map((value) => ({ value, unit: '' }));
  let subtypes: Map<string, string[]> | undefined;

  function keep(unit: string): void {
    if (units.has(unit)) return;
    units.add(unit);
    pending.push({ value: valueAt(document, unit), unit });
  }

  function follow(reference: string): void {
    if (seenReferences.has(reference)) return;
    seenReferences.add(reference);
    const target = resolveReference(document, reference);
    if (target) keep(unitOf(target.pointer));
  }

  /** Nothing refers to the subtypes of a parent with a discriminator: they refer to it. */
  function keepSubtypes(unit: string): void {
    if (polymorphic.has(unit)) return;
    polymorphic.add(unit);
    subtypes ??= indexSubtypes(document);
    for (const subtype of subtypes.get(unit) ?? []) {
      keep(subtype);
      keepSubtypes(subtype);
    }
  }

  function visit(value: Json | undefined, unit: string): void {
    if (Array.isArray(value)) for (const item of value) visit(item, unit);
    if (!isObject(value)) return;
    if (typeof value.$ref === 'string') follow(value.$ref);
    if (value.discriminator) {
      keepSubtypes(unit);
      for (const target of Object.values(objectOf(objectOf(value.discriminator).mapping))) {
        if (typeof target === 'string') follow(target.startsWith('#') ? target : `#${child(SCHEMAS, target)}`);
      }
    }
    for (const key in value) visit(own(value, key), unit);
  }

  for (let next = pending.pop(); next; next = pending.pop()) visit(next.value, next.unit);
  return units;
}

function indexSubtypes(document: Document): Map<string, string[]> {
  const subtypes = new Map<string, string[]>();
  for (const [name, schema] of Object.entries(objectOf(valueAt(document, SCHEMAS)))) {
    for (const member of listOf(objectOf(schema).allOf)) {
      const { $ref } = objectOf(member);
      const parent = typeof $ref === 'string' && resolveReference(document, $ref);
      if (!parent) continue;
      const siblings = subtypes.get(unitOf(parent.pointer)) ?? [];
      siblings.push(child(SCHEMAS, name));
      subtypes.set(unitOf(parent.pointer), siblings);
    }
  }
  return subtypes;
}
