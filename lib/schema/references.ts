import { byteLength, type Json, type JsonObject, put } from '../base/json.ts';
import { resolveReference } from '../base/pointer.ts';
import type { Rules } from '../settings/presets.ts';
import type { Resolve, Schema } from './keywords.ts';
import { bytesAtMost, prune } from './size.ts';
import { mapSubschemas } from './walk.ts';

export const DEFINITION_PREFIX = '#/$defs/';

/** No subschema is written in fewer bytes, so counting nodes shows early that a schema cannot fit. */
const MIN_NODE_BYTES = 20;
const MAX_INLINED_DEPTH = 200;
/** Up to this size, a repeated schema is shorter than the references to it. */
const MAX_TRIVIAL_BYTES = 48;

/** Resolves the local references of a document, or of a schema that carries its own `$defs`. */
export function resolverFor(root: JsonObject): (reference: string) => Json | undefined {
  return (reference) => resolveReference(root, reference)?.value;
}

/** A reference's target with the annotations that stood beside it; any other schema as it is. */
export function expand(schema: Schema, resolve: Resolve): Schema {
  if (typeof schema.$ref !== 'string') return schema;
  const { $ref, ...annotations } = schema;
  return { ...resolve($ref), ...annotations };
}

/**
 * Replaces references with their targets. `instead` sees each node first, with the references that are being inlined
 * around it. What it returns takes the node's place as it is, which is how a caller ends cycles and bounds the work.
 */
export function inline(
  root: Schema,
  resolve: Resolve,
  instead: (node: Schema, open: readonly unknown[]) => Schema | undefined,
): Schema {
  const open: unknown[] = [];
  const visit = (node: Schema): Schema => {
    const replacement = instead(node, open);
    if (replacement || typeof node.$ref !== 'string') return replacement ?? mapSubschemas(node, visit);
    open.push(node.$ref);
    const inlined = visit(expand(node, resolve));
    open.pop();
    return inlined;
  };
  return visit(root);
}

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

/** Keeps under `$defs` what `references` says to share and inlines the rest, or gives undefined past `limit` nodes. */
function withDefinitions(
  root: Schema,
  resolve: Resolve,
  references: Rules['references'],
  limit = Infinity,
): Schema | undefined {
  const uses = countUses(root, resolve, limit);
  if (!uses) return undefined;
  if (uses.size === 0) return root;
  // Every cycle has a definition that is used twice, so inlining the others ends.
  const isShared = (reference: string) =>
    references === 'definitions' || ((uses.get(reference) ?? 0) > 1 && !isTrivial(resolve(reference)));
  const shared = new Set([...uses.keys()].filter(isShared));
  const inlined = (schema: Schema) =>
    inline(schema, resolve, (node) => (shared.has(node.$ref as string) ? node : undefined));
  if (shared.size === 0) return inlined(root);
  const $defs: Schema = {};
  for (const reference of shared) put($defs, reference.slice(DEFINITION_PREFIX.length), inlined(resolve(reference)));
  return { ...inlined(root), $defs };
}

/** Inlines every reference and cuts each cycle, or gives no schema past `limit` nodes. */
function withoutReferences(root: Schema, resolve: Resolve, limit: number): { schema?: Schema; loss?: 'cycles' } {
  let left = limit;
  let loss: 'cycles' | undefined;
  const schema = inline(root, resolve, (node, open) => {
    if (open.length > MAX_INLINED_DEPTH) left = 0;
    if (--left < 0) return node;
    if (!node.$ref || !open.includes(node.$ref)) return undefined;
    loss = 'cycles';
    return { type: 'object' };
  });
  return left < 0 ? {} : { schema, loss };
}

/** Makes a schema stand alone, within a size. `loss` says what that cost. */
export function assemble(
  root: Schema,
  resolve: Resolve,
  { references, maxSchemaBytes: maxBytes }: Pick<Rules, 'references' | 'maxSchemaBytes'>,
): { schema: Schema; loss?: 'cycles' | 'size' } {
  const limit = maxBytes / MIN_NODE_BYTES;
  const { schema, loss } =
    references === 'inline'
      ? withoutReferences(root, resolve, limit)
      : { schema: withDefinitions(root, resolve, references, limit) };
  if (schema && (bytesAtMost(schema) <= maxBytes || byteLength(schema) <= maxBytes)) return { schema, loss };
  const pruned = prune(root, resolve, maxBytes - 16);
  return { schema: withDefinitions(pruned.schema, pruned.resolve, references) ?? pruned.schema, loss: 'size' };
}
