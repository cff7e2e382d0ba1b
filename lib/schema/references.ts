import { put } from '../document/json.ts';
import type { Rules } from '../settings/presets.ts';
import type { Resolve, Schema } from './keywords.ts';
import { byteLength, bytesAtMost, prune } from './size.ts';
import { mapSubschemas } from './walk.ts';

export const DEFINITION_PREFIX = '#/$defs/';

/** Up to this size, a repeated schema is shorter than the references to it. */
const MAX_TRIVIAL_BYTES = 48;

/** How often each reachable definition is used, or undefined when there are more nodes than the limit. */
function countUses(root: Schema, resolve: Resolve, limit: number): Map<string, number> | undefined {
  const uses = new Map<string, number>();
  const pending = [root];
  const queue = (schema: Schema) => {
    pending.push(schema);
    return schema;
  };
  for (const schema of pending) {
    if (pending.length > limit) return undefined;
    if (typeof schema.$ref === 'string') {
      const count = uses.get(schema.$ref) ?? 0;
      uses.set(schema.$ref, count + 1);
      if (count === 0) queue(resolve(schema.$ref));
    } else mapSubschemas(schema, queue);
  }
  return uses;
}

function isTrivial(schema: Schema): boolean {
  const isLeaf = mapSubschemas(schema, () => ({})) === schema;
  return isLeaf && byteLength(schema) <= MAX_TRIVIAL_BYTES;
}

function withDefinitions(root: Schema, resolve: Resolve, shared: Set<string>): Schema {
  const inline = (schema: Schema): Schema => {
    if (typeof schema.$ref !== 'string') return mapSubschemas(schema, inline);
    const { $ref, ...annotations } = schema;
    return shared.has($ref) ? schema : { ...inline(resolve($ref)), ...annotations };
  };
  if (shared.size === 0) return inline(root);
  const $defs: Schema = {};
  for (const reference of shared) put($defs, reference.slice(DEFINITION_PREFIX.length), inline(resolve(reference)));
  return { ...inline(root), $defs };
}

/** Inlines every reference and cuts each cycle, or gives undefined when that takes more nodes than the limit. */
function inlineAll(root: Schema, resolve: Resolve, limit: number, onCut: () => void): Schema | undefined {
  const open = new Set<string>();
  let left = limit;
  const inline = (schema: Schema): Schema => {
    if (--left < 0 || open.size > 200) {
      left = -1;
      return schema;
    }
    if (typeof schema.$ref !== 'string') return mapSubschemas(schema, inline);
    const { $ref, ...annotations } = schema;
    if (open.has($ref)) {
      onCut();
      return { type: 'object' };
    }
    open.add($ref);
    const target = inline(resolve($ref));
    open.delete($ref);
    return { ...target, ...annotations };
  };
  const schema = inline(root);
  return left < 0 ? undefined : schema;
}

function layOut(root: Schema, resolve: Resolve, references: Rules['references'], limit: number): Schema | undefined {
  const uses = countUses(root, resolve, limit);
  if (!uses) return undefined;
  if (uses.size === 0) return root;
  // Every cycle has a definition that is used twice, so inlining the others ends.
  const isShared = (reference: string) =>
    references === 'definitions' || ((uses.get(reference) ?? 0) > 1 && !isTrivial(resolve(reference)));
  return withDefinitions(root, resolve, new Set([...uses.keys()].filter(isShared)));
}

/** No subschema is written in fewer bytes, so counting nodes shows early that a schema cannot fit. */
const MIN_NODE_BYTES = 20;

export interface AssemblyOptions {
  references: Rules['references'];
  maxBytes: number;
}

function fits(schema: Schema, maxBytes: number): boolean {
  return bytesAtMost(schema) <= maxBytes || byteLength(schema) <= maxBytes;
}

/** Makes a schema stand alone, within a size. `loss` says what that cost. */
export function assemble(
  root: Schema,
  resolve: Resolve,
  { references, maxBytes }: AssemblyOptions,
): { schema: Schema; loss?: 'cycles' | 'size' } {
  const limit = maxBytes / MIN_NODE_BYTES;
  let loss: 'cycles' | undefined;
  const cut = () => {
    loss = 'cycles';
  };
  const whole =
    references === 'inline' ? inlineAll(root, resolve, limit, cut) : layOut(root, resolve, references, limit);
  if (whole && fits(whole, maxBytes)) return { schema: whole, loss };

  const pruned = prune(root, resolve, maxBytes - 16);
  return {
    schema: layOut(pruned.schema, pruned.resolve, references, Number.POSITIVE_INFINITY) ?? pruned.schema,
    loss: 'size',
  };
}
