import { textOf } from '../../../lib/base/json.ts';
import type { Tool } from '../../../lib/mapping/catalog.ts';
import { operationSettings } from '../../../lib/mapping/context.ts';

const VAGUE_WORDS = new Set(
  'get set put post patch list create update delete remove add do run call handle process execute index show query data item items object all one by id api using operation default'.split(
    ' ',
  ),
);
/** The share of words that two descriptions have in common before a model would confuse them. */
const MIN_SIMILARITY = 0.85;
/** After sorting, descriptions that begin alike are neighbours, so nothing compares every pair. */
const NEIGHBOURS = 3;
/** Only the start of a description is compared: the rest is often boilerplate that every operation has. */
const OPENING_CHARS = 120;

/** Something that makes a tool hard for a model to choose, though the document is valid. */
export interface Hint {
  kind: 'weak-name' | 'no-description' | 'near-identical';
  key: string;
  name: string;
  message: string;
}

export function qualityHints(tools: readonly Tool[]): Hint[] {
  const twins = findLookalikes(tools.filter(isDescribed));
  return tools.flatMap((tool) => {
    const twin = twins.get(tool);
    const messages = {
      'weak-name': nameWeakness(tool),
      'no-description':
        !isDescribed(tool) &&
        'It has no description, so a model must guess from its name. Say what it does, and when to use it.',
      'near-identical': twin && `Its description is nearly that of ${twin.name}. Say how they differ, or untick one.`,
    };
    return (Object.keys(messages) as Hint['kind'][]).flatMap((kind) => {
      const message = messages[kind];
      return message ? [{ kind, key: tool.operation.key, name: tool.name, message }] : [];
    });
  });
}

function wordsOf(text: string): string[] {
  return (
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/\p{L}+|\d+/gu) ?? []
  );
}

function isDescribed(tool: Tool): boolean {
  const { summary, description } = tool.operation.source;
  const written =
    operationSettings(tool.catalog.settings, tool.operation).description ??
    textOf(summary) ??
    textOf(description) ??
    textOf(tool.operation.pathItem.summary);
  return /\S/.test(written ?? '');
}

function nameWeakness(tool: Tool): string | undefined {
  const { name, operation } = tool;
  if (operationSettings(tool.catalog.settings, tool.operation).name) return undefined;
  if (wordsOf(name).every((word) => VAGUE_WORDS.has(word) || /^\d+$/.test(word))) {
    return 'Its name does not say what it acts on. A verb and a noun work best, as in list_orders.';
  }
  if (/(_\d{1,2}|_(?=[a-f]*\d)[0-9a-f]{4,12})$/.test(name))
    return 'Its name ends in a number or a hash, which tells a model nothing. Give it one of its own.';
  if (!textOf(operation.source.operationId))
    return 'It has no operationId, so its name is made from the path. Name it for what it does.';
  return undefined;
}

function findLookalikes(tools: Tool[]): Map<Tool, Tool> {
  const described = tools
    .map((tool) => {
      const words = wordsOf(tool.summary().description.slice(0, OPENING_CHARS));
      return { tool, text: words.join(' '), words: new Set(words) };
    })
    .sort((one, other) => (one.text < other.text ? -1 : Number(one.text > other.text)));
  const twins = new Map<Tool, Tool>();
  described.forEach(({ tool, words }, index) => {
    const twin = described
      .slice(Math.max(0, index - NEIGHBOURS), index)
      .find((earlier) => overlap(earlier.words, words) >= MIN_SIMILARITY);
    if (twin) twins.set(tool, twin.tool);
  });
  return twins;
}

/** The Jaccard index. */
function overlap(one: Set<string>, other: Set<string>): number {
  const shared = [...one].filter((word) => other.has(word)).length;
  return shared / (one.size + other.size - shared);
}
