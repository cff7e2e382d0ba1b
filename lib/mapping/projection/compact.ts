import { listOf, textOf } from '../../document/json.ts';
import { relaxOneOf, typesOf, without } from '../../schema/keywords.ts';
import { rewrite, someNode } from '../../schema/walk.ts';
import type { Schema, Tool, ToolDefinition } from '../catalog.ts';
import { addsTo, firstSentence, sampleEnum } from './prose.ts';
import { noteOf, sharedNotes } from './shared-notes.ts';

const MAX_ENUM_VALUES = 40;
const MAX_DESCRIPTION_LENGTH = 160;
const MAX_NOTE_LENGTH = 80;
const DECORATION = ['description', 'title', 'examples', 'example'];

/** Keeps every argument, type and required list, and of the prose only what tells a model something new. */
export function compact(tool: Tool): ToolDefinition {
  const { title, inputSchema, outputSchema, ...definition } = tool.definition();
  const description = firstSentence(definition.description, MAX_DESCRIPTION_LENGTH);
  const shared = sharedNotes(tool.catalog);
  // Alternatives that only a long enum told apart come to overlap.
  const loosens = someNode(inputSchema, (node) => listOf(node.enum).length > MAX_ENUM_VALUES);
  const input = rewrite(inputSchema, (node, { depth, name }) => {
    const bare = without(loosens ? relaxOneOf(node) : node, ...DECORATION);
    const note = name ? firstSentence(textOf(node.description) ?? '', MAX_NOTE_LENGTH) : '';
    const common = depth === 1 && name ? shared.get(name) : undefined;
    const telling = (depth === 1 || (depth === 2 && isOpen(node))) && addsTo(note, `${name} ${description}`);
    if (note && (common ? common !== noteOf(node) : telling)) bare.description = note;
    return sampleEnum(bare, MAX_ENUM_VALUES);
  });
  return {
    ...definition,
    ...(title && addsTo(title, description) && { title }),
    description,
    inputSchema: input,
    ...(outputSchema && { outputSchema: rewrite(outputSchema, (node) => without(node, ...DECORATION)) }),
  };
}

/** A switch, a choice or an object explains itself; free text and numbers do not. */
function isOpen(node: Schema): boolean {
  return !node.enum && !node.properties && !typesOf(node).includes('boolean');
}
