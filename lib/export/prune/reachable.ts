import { isObject, type Json, objectOf } from '../../base/json.ts';
import { resolveReference, valueAt } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { mappedReference, subtypesOf } from '../../mapping/schema/inheritance.ts';

/** The pointer of the part that is kept or dropped whole: a component, a field of a path item, a named webhook. */
function unitOf(pointer: string): string {
  const depth = /^\/(components|paths)\//.test(pointer) ? 3 : 2;
  return pointer.split('/', depth + 1).join('/');
}

/** The pointers of all the units of `document` that these values need, directly or not. */
export function reachableUnits(document: Document, roots: (Json | undefined)[]): Set<string> {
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
