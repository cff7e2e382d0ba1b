import { relaxOneOf, typesOf } from '../../schema/keywords.ts';
import { rewrite } from '../../schema/walk.ts';
import type { ClientProfile } from '../../settings/clients.ts';
import type { Schema, ToolDefinition } from '../catalog.ts';
import { clip, moveToProse } from './prose.ts';
import { shrink } from './shrink.ts';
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
