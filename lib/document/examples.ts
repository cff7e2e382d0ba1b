import { isObject, type Json, type JsonObject, mapValues, objectOf } from '../base/json.ts';
import { dereference, resolveReference } from '../base/pointer.ts';
import type { Document } from './document.ts';

/** Examples that refer to each other can loop, or double at each step. */
const MAX_HOPS = 8;
const MAX_STEPS = 200_000;
const EXAMPLE_OBJECT = /\/(x-)?examples\/[^/]+$/;
const SCHEMA = /^\/components\/schemas\/[^/]+$/;

/**
 * An example with each `$ref` in it replaced by what it points to. The specification makes these plain data, but
 * authors mean them as references. One that points nowhere in this document stays, since an API may answer with a `$ref`.
 * Gives undefined when a reference was meant and there is no value for it, as with one to a schema.
 */
export function resolveExample(
  example: Json | undefined,
  document: Document,
  budget = { steps: MAX_STEPS },
): Json | undefined {
  if (typeof example !== 'object') return example;
  let isBroken = false;
  function visit(value: Json | undefined, hops: number): Json | undefined {
    isBroken ||= hops > MAX_HOPS || (hops > 0 && --budget.steps < 0);
    if (isBroken) return undefined;
    if (Array.isArray(value)) return value.map((item) => visit(item, hops) as Json);
    if (!isObject(value)) return value;
    const { $ref, summary, description, ...others } = value;
    if (typeof $ref !== 'string' || Object.keys(others).length > 0) return mapValues(value, (one) => visit(one, hops));
    // Upgrading Swagger 2.0 moves the schemas and leaves examples as they are.
    const target = resolveReference(document, $ref.replace(/^#\/definitions\//, '#/components/schemas/'));
    if (!target) {
      isBroken = $ref.startsWith('#/components/examples/') || (value === example && !/^(#|\w+:)/.test($ref));
      return value;
    }
    isBroken = SCHEMA.test(target.pointer);
    return visit(EXAMPLE_OBJECT.test(target.pointer) ? unwrapped(target.value) : target.value, hops + 1);
  }
  function unwrapped(target: Json): Json {
    const { dataValue, value, externalValue } = objectOf(target);
    isBroken ||= externalValue !== undefined;
    return dataValue ?? (value === undefined ? target : value);
  }
  const result = visit(example, 0);
  return isBroken ? undefined : result;
}

/** The examples of a Parameter or Media Type Object. */
export function examplesOf(holder: JsonObject, document: Document): Json[] {
  const named = Object.values(objectOf(holder.examples)).slice(0, 5);
  const values = named
    .map((example) => dereference(document, example)?.value)
    .map((one) => one?.dataValue ?? one?.value);
  return [holder.example, ...values]
    .map((example) => resolveExample(example, document))
    .filter((example) => example !== undefined);
}
