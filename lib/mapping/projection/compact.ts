import { listOf, objectOf, textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { relaxOneOf, without } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import { rewrite, someNode } from '../../schema/walk.ts';
import { CLIENTS } from '../../settings/clients.ts';
import type { Catalog, Schema, Tool, ToolDefinition } from '../catalog.ts';
import { addsTo, firstSentence, sampleEnum } from './prose.ts';

/** The most that `disclosure: auto` lists. */
export const MAX_LISTED_TOOLS = 100;
const MIN_REPEATS = 3;
/** A note is shared only if it is what a name mostly means. */
const MIN_SHARE = 0.6;
/** Claude Code cuts a server's instructions at 2 KB, and up to 600 characters about the API come first. */
const MAX_NOTES_LENGTH = 1350;
const MAX_SHARED_NOTE_LENGTH = 120;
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
    const isUseful = (depth === 1 || (depth === 2 && needsExplaining(node))) && addsTo(note, `${name} ${description}`);
    if (note && (common ? common !== noteOf(node) : isUseful)) bare.description = note;
    return sampleEnum(MAX_ENUM_VALUES)(bare);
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
function needsExplaining(node: Schema): boolean {
  return !node.enum && !node.properties && !typesOf(node).includes('boolean');
}

/** The argument descriptions that compact tools say once, in the server's instructions, by argument name. */
const sharedNotes = oncePer((catalog: Catalog): ReadonlyMap<string, string> => {
  const { detail, disclosure, client } = catalog.settings;
  const mayListAll = disclosure === 'all' || (disclosure === 'auto' && catalog.tools.length <= MAX_LISTED_TOOLS);
  return detail === 'compact' && mayListAll && !CLIENTS[client].repeatsInstructions ? mostRepeated(catalog) : new Map();
});

/** A line for each shared note that one of these tools relies on. */
export function sharedNoteLines(catalog: Catalog, tools: Tool[]): string[] {
  return [...sharedNotes(catalog)]
    .filter(([name, note]) => tools.some((tool) => noteOf(argumentsOf(tool)[name]) === note))
    .map(([name, note]) => `${name}: ${note}`);
}

function noteOf(schema: unknown): string {
  return firstSentence(textOf(objectOf(schema).description) ?? '', MAX_SHARED_NOTE_LENGTH);
}

function argumentsOf(tool: Tool) {
  return objectOf(tool.definition().inputSchema.properties);
}

function mostRepeated({ tools, settings }: Catalog): Map<string, string> {
  const tally = new Map<string, { name: string; note: string; count: number }>();
  const uses = new Map<string, number>();
  for (const tool of tools) {
    for (const [name, schema] of Object.entries(argumentsOf(tool))) {
      const note = noteOf(schema);
      const entry = tally.get(`${name} ${note}`) ?? { name, note, count: 0 };
      entry.count++;
      uses.set(name, (uses.get(name) ?? 0) + 1);
      if (name !== 'body' && addsTo(note, name)) tally.set(`${name} ${note}`, entry);
    }
  }
  const notes = new Map<string, string>();
  let left = MAX_NOTES_LENGTH - Math.max(0, (settings.instructions?.length ?? 0) - 500);
  for (const { name, note, count } of [...tally.values()].sort((a, b) => b.count - a.count)) {
    const length = name.length + note.length + 3;
    if (count < Math.max(MIN_REPEATS, MIN_SHARE * (uses.get(name) ?? 0)) || length > left) continue;
    notes.set(name, note);
    left -= length;
  }
  return notes;
}
