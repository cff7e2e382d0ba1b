import { objectOf, textOf } from '../../document/json.ts';
import { resolveReference } from '../../document/pointer.ts';
import { relaxOneOf, without } from '../../schema/keywords.ts';
import { byteLength } from '../../schema/size.ts';
import { typesOf } from '../../schema/types.ts';
import { mapChildren, rewrite } from '../../schema/walk.ts';
import type { ClientProfile } from '../../settings/clients.ts';
import type { Schema, ToolDefinition } from '../catalog.ts';
import { clip, firstSentence, moveToProse, sampleEnum } from './prose.ts';
import { toSubset } from './subset.ts';

/** Names and arguments stay as they are, so nothing changes on the wire. */
export function fitClient(definition: ToolDefinition, client: ClientProfile): ToolDefinition {
  const description = clip(definition.description, client.description?.maxLength ?? Number.POSITIVE_INFINITY);
  return { ...definition, description, inputSchema: fitSchema(definition.inputSchema, client) };
}

export function lacksItems(node: Schema): boolean {
  return node.items === undefined && typesOf(node).includes('array');
}

function fitSchema(schema: Schema, client: ClientProfile): Schema {
  if (client.subset) return toSubset(schema, client.subset);
  const fitted = rewrite(schema, (node) => fitNode(node, client));
  return client.maxSchemaBytes ? shrink(fitted, client.maxSchemaBytes) : fitted;
}

function fitNode(node: Schema, { lostKeywords = [], arraysNeedItems, maxArgumentDescriptionLength }: ClientProfile) {
  // Alternatives that only a pattern or a bound told apart come to overlap.
  const fitted = moveToProse(lostKeywords.length > 0 ? relaxOneOf(node) : node, lostKeywords);
  if (arraysNeedItems && lacksItems(fitted)) fitted.items = {};
  if (maxArgumentDescriptionLength && typeof fitted.description === 'string') {
    fitted.description = clip(fitted.description, maxArgumentDescriptionLength);
  }
  return fitted;
}

type Step = (schema: Schema) => Schema;

/** From the least loss to the most. Each step only loosens, so every valid call stays valid. */
const STEPS: Step[] = [
  (schema) => rewrite(schema, (node) => without(node, 'examples', 'example', 'title')),
  describeTo(Number.POSITIVE_INFINITY, 160),
  (schema) => rewrite(schema, (node) => sampleEnum(relaxOneOf(node), 30)),
  describeTo(2, 100),
  describeTo(2, 50),
  describeTo(1, 80),
  ...[5, 4, 3, 2].map(nestTo),
  describeTo(0, 200),
  (schema) => rewrite(schema, (node) => without(node, 'enum')),
  nestTo(1),
];

/** Gives up prose, then depth, until the schema fits. Every argument stays, even if it then does not. */
export function shrink(schema: Schema, maxBytes: number): Schema {
  return STEPS.reduce((current, step) => (byteLength(current) > maxBytes ? step(current) : current), schema);
}

function describeTo(maxDepth: number, maxLength: number): Step {
  return (schema) =>
    rewrite(schema, (node, { depth }) => {
      const description = textOf(node.description);
      if (!description || depth > maxDepth) return without(node, 'description');
      return { ...node, description: firstSentence(description, maxLength) };
    });
}

function nestTo(maxDepth: number): Step {
  return (root) => {
    const visit = (node: Schema, depth: number): Schema => {
      const target = typeof node.$ref === 'string' ? objectOf(resolveReference(root, node.$ref)?.value) : node;
      if (depth >= maxDepth) return outline({ ...target, ...node });
      // Cut alternatives may overlap, which `oneOf` would refuse.
      const relaxed = relaxOneOf(node);
      return mapChildren(relaxed, depth, (inner, place) => visit(inner, place.depth));
    };
    return withoutUnusedDefinitions(visit(root, 0));
  };
}

function outline({ type, description, enum: values, items }: Schema): Schema {
  const itemType = objectOf(items).type;
  return {
    ...(type && { type }),
    ...(description && { description }),
    ...(values && { enum: values }),
    ...(items && { items: itemType ? { type: itemType } : {} }),
  };
}

function withoutUnusedDefinitions({ $defs, ...root }: Schema): Schema {
  const used = new Set<unknown>();
  const follow = (node: Schema): Schema => {
    const target = typeof node.$ref === 'string' ? resolveReference({ $defs }, node.$ref)?.value : undefined;
    if (target !== undefined && !used.has(target)) {
      used.add(target);
      rewrite(objectOf(target), follow);
    }
    return node;
  };
  rewrite(root, follow);
  const kept = Object.entries(objectOf($defs)).filter(([, definition]) => used.has(definition));
  return kept.length > 0 ? { ...root, $defs: Object.fromEntries(kept) } : root;
}
