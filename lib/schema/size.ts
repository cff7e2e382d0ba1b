import { byteLength, isObject, listOf } from '../base/json.ts';
import { oncePer } from '../base/once.ts';
import { headOf } from '../base/text.ts';
import { type Resolve, relaxOneOf, type Schema, without } from './keywords.ts';
import { typesOf } from './types.ts';
import { mapSubschemas } from './walk.ts';

/** A UTF-16 unit takes at most this many bytes of UTF-8. */
const MAX_BYTES_PER_UNIT = 3;
const MAX_DESCRIPTION = 600;
/** An optional property ranks with a required one this many levels down. */
const OPTIONAL_STEP = 3;

/** A cached upper bound on `byteLength`, which settles most size checks. */
export const bytesAtMost = oncePer((value: object) => JSON.stringify(value).length * MAX_BYTES_PER_UNIT);

/** What stands in for a schema that does not fit. It accepts every value that the schema does. */
function stub(schema: Schema, resolve: Resolve): Schema {
  const target = typeof schema.$ref === 'string' ? resolve(schema.$ref) : schema;
  if (target.type === undefined) return {};
  return typesOf(target).includes('array') ? { type: target.type, items: {} } : { type: target.type };
}

/** One level of a schema, made safe to combine with looser subschemas. */
const level = oncePer((schema: Schema) => {
  const own = relaxOneOf(schema.if || schema.not ? without(schema, 'not', 'if', 'then', 'else') : schema);
  const { description } = own;
  if (typeof description !== 'string' || description.length <= MAX_DESCRIPTION) return own;
  return { ...own, description: `${headOf(description, MAX_DESCRIPTION)}…` };
});

const growths = new WeakMap<Schema, number>();

/** The bytes that replacing a schema's stub with its first level adds. */
function growth(schema: Schema, resolve: Resolve): number {
  let bytes = growths.get(schema);
  if (bytes === undefined) {
    bytes = byteLength(mapSubschemas(level(schema), (each) => stub(each, resolve))) - byteLength(stub(schema, resolve));
    growths.set(schema, bytes);
  }
  return bytes;
}

/**
 * Fits a schema into a budget by growing it from the root, required and shallow parts first.
 * What is left when the bytes run out stays a stub, so the work is bounded by the budget too.
 */
export function prune(root: Schema, resolve: Resolve, budget: number): { schema: Schema; resolve: Resolve } {
  const definitions = new Map<string, Schema>();
  const waiting: { source: Schema; target: Schema }[][] = [];
  let left = budget - byteLength(stub(root, resolve));

  function place(source: Schema, rank: number): Schema {
    const target = stub(source, resolve);
    waiting[rank] ??= [];
    waiting[rank].push({ source, target });
    return target;
  }

  function grow(source: Schema, target: Schema, rank: number): void {
    const reference = typeof source.$ref === 'string' && !definitions.has(source.$ref) ? source.$ref : undefined;
    const definition = reference ? resolve(reference) : undefined;
    const definitionBytes = reference && definition ? reference.length + 32 + growth(definition, resolve) : 0;
    const bytes = growth(source, resolve) + definitionBytes;
    if (bytes > left && source !== root) return;
    left -= bytes;
    fill(source, target, rank);
    if (!reference || !definition) return;
    const defined: Schema = {};
    definitions.set(reference, defined);
    fill(definition, defined, rank);
  }

  function fill(source: Schema, target: Schema, rank: number): void {
    const required = new Set(listOf(source.required));
    const grown = mapSubschemas(level(source), (subschema, keyword, name) => {
      // Branches and items describe the same field; the arguments of the root all come first.
      if (keyword !== 'properties') return place(subschema, rank);
      return place(subschema, rank + (source === root || required.has(name as string) ? 1 : OPTIONAL_STEP));
    });
    if (isObject(target.items)) delete target.items;
    delete target.type;
    Object.assign(target, grown);
  }

  const schema = place(root, 0);
  for (let rank = 0; rank < waiting.length; rank++) {
    for (const { source, target } of waiting[rank] ?? []) grow(source, target, rank);
  }
  return { schema, resolve: (reference) => definitions.get(reference) ?? {} };
}
