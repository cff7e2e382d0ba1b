import { byteLength, objectOf, textOf } from '../../base/json.ts';
import { clip } from '../../base/text.ts';
import { relaxOneOf, without } from '../../schema/keywords.ts';
import { assemble, resolverFor } from '../../schema/references.ts';
import { typesOf } from '../../schema/types.ts';
import { rewrite } from '../../schema/walk.ts';
import { CLIENTS, type ClientProfile } from '../../settings/clients.ts';
import type { Schema, ToolDefinition } from '../catalog.ts';
import { firstSentence, moveToProse, sampleEnum } from './prose.ts';
import { toSubset } from './subset.ts';

/** Names and arguments stay as they are, so nothing changes on the wire. */
export function fitClient(definition: ToolDefinition, client: ClientProfile): ToolDefinition {
  const description = clip(definition.description, client.description?.maxLength ?? Number.POSITIVE_INFINITY);
  return { ...definition, description, inputSchema: fitSchema(definition.inputSchema, client) };
}

/** Claude Code moves a long result into a file, unless the tool says that its results may be so long. */
export function withResultLimit(definition: ToolDefinition, maxChars: number): ToolDefinition {
  const { maxResultChars = 0, raisedResultChars = 0 } = CLIENTS['claude-code'];
  if (maxChars <= maxResultChars) return definition;
  return { ...definition, _meta: { 'anthropic/maxResultSizeChars': Math.min(maxChars, raisedResultChars) } };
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
  (schema) => rewrite(schema, (node) => sampleEnum(30)(relaxOneOf(node))),
  describeTo(2, 100),
  describeTo(2, 50),
  describeTo(1, 80),
];

/** Gives up prose, then depth, until the schema fits. Every argument stays, even if it then does not. */
function shrink(schema: Schema, maxBytes: number): Schema {
  const terse = STEPS.reduce((current, step) => (byteLength(current) > maxBytes ? step(current) : current), schema);
  if (byteLength(terse) <= maxBytes) return terse;
  const resolve = (reference: string) => objectOf(resolverFor(terse)(reference));
  return assemble(without(terse, '$defs'), resolve, { references: 'auto', maxSchemaBytes: maxBytes }).schema;
}

function describeTo(maxDepth: number, maxLength: number): Step {
  return (schema) =>
    rewrite(schema, (node, { depth }) => {
      const description = textOf(node.description);
      if (!description || depth > maxDepth) return without(node, 'description');
      return { ...node, description: firstSentence(description, maxLength) };
    });
}
