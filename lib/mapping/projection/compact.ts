import { textOf } from '../../document/json.ts';
import type { Tool, ToolDefinition } from '../catalog.ts';
import { firstSentence, sampleEnum } from './prose.ts';
import { rewrite, without } from './rewrite.ts';
import { noteOf, sharedNotes } from './shared-notes.ts';

const MAX_ENUM_VALUES = 40;
const MAX_DESCRIPTION_LENGTH = 160;
const MAX_NOTE_LENGTH = 80;
const DECORATION = ['description', 'title', 'examples', 'example'];
const FILLER = new Set('a an the of for to this that unique id identifier identifies name number s'.split(' '));

/** Keeps every argument, type and required list, and of the prose only what tells a model something new. */
export function compact(tool: Tool): ToolDefinition {
  const { title, inputSchema, outputSchema, ...definition } = tool.definition();
  const description = firstSentence(definition.description, MAX_DESCRIPTION_LENGTH);
  const shared = sharedNotes(tool.catalog);
  const input = rewrite(inputSchema, (node, { depth, name }) => {
    const bare = without(node, DECORATION);
    const note = depth === 1 && name ? firstSentence(textOf(node.description) ?? '', MAX_NOTE_LENGTH) : '';
    if (name && shared.get(name) !== noteOf(node) && addsTo(note, `${name} ${description}`)) bare.description = note;
    return sampleEnum(bare, MAX_ENUM_VALUES);
  });
  return {
    ...definition,
    ...(title && addsTo(title, description) && { title }),
    description,
    inputSchema: input,
    ...(outputSchema && { outputSchema: rewrite(outputSchema, (node) => without(node, DECORATION)) }),
  };
}

/** "The unique identifier of the hook" adds nothing to `hook_id`. */
function addsTo(text: string, known: string): boolean {
  const said = known.toLowerCase();
  const words = text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  return words.some((word) => !FILLER.has(word) && !said.includes(word));
}
