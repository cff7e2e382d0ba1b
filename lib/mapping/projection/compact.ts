import { textOf } from '../../document/json.ts';
import type { Schema, ToolDefinition } from '../catalog.ts';
import { firstSentence, sampleEnum } from './prose.ts';
import { rewrite, without } from './rewrite.ts';

const MAX_ENUM_VALUES = 40;
const DECORATION = ['description', 'title', 'examples', 'example'];

export function compact(definition: ToolDefinition): ToolDefinition {
  const inputSchema = rewrite(definition.inputSchema, (node, { depth }) => {
    const description = depth === 1 ? textOf(node.description) : undefined;
    const bare: Schema = without(node, DECORATION);
    if (description) bare.description = firstSentence(description, 80);
    return sampleEnum(bare, MAX_ENUM_VALUES);
  });
  return { ...definition, description: firstSentence(definition.description, 160), inputSchema };
}
