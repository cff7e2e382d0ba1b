// What `search_tools` and a script's `search` answer: the hits for a query, the tools of a tag, or the tags.

import * as z from 'zod';
import { groupBy, tally } from '../base/group-by.ts';
import { clip } from '../base/text.ts';
import type { Tool } from '../mapping/catalog.ts';
import { firstSentence } from '../mapping/projection/prose.ts';
import { areaLabel, areaNaming } from './areas.ts';
import { type Hit, hitOf, hitText } from './hits.ts';
import { type CallerTools, DEFAULT_HITS, limitArgument } from './meta-call.ts';
import { estimateTokens, takeWithin } from './token-estimate.ts';

/** For a page of a list, and for five hits with the names that follow them. */
const RESULT_TOKENS = 1000;
/** The part of a result that is kept for its message and the keys around it. */
const FRAME = { tokens: 50, chars: 200 };
const MAX_MORE = 15;
const UNTAGGED = 'other';
export const NO_MATCH = 'No tool matches this query. Try other words for the resource or the action.';

const optionalText = z.string().trim().nullish();
export const findInput = z.strictObject({
  query: optionalText,
  tag: optionalText,
  limit: limitArgument,
  offset: z.coerce.number().int().min(0).nullish(),
  namespace: optionalText,
});
type FindInput = z.infer<typeof findInput>;

export interface Found {
  /** The same as `value`, without its `message`. */
  text: string;
  value: { message?: string; tools?: (Hit | Listed)[]; more?: string[]; tags?: Tag[] };
}
type Listed = { name: string; summary: string };
type Tag = { tag: string; tools: number };

export async function findTools(input: FindInput, caller: CallerTools): Promise<Found | { problem: string }> {
  const { query, tag, namespace } = input;
  if (query && !tag) return findHits(query, input, caller);
  const areas = areasOf(caller.tools().filter(({ catalog }) => !namespace || catalog.settings.namespace === namespace));
  if (!tag) {
    const tags = [...tally([...areas.values()])]
      .sort((a, b) => b[1] - a[1])
      .map(([name, tools]) => ({ tag: name, tools }));
    const { items, text, message } = pageOf(
      tags,
      (it) => it,
      (it) => `${it.tag} (${it.tools})`,
      'Tags',
      input,
      caller,
    );
    return { text, value: { message: `${message} Give one as \`tag\` to list its tools.`, tags: items } };
  }
  const isWanted = (name: string) => areaLabel(name).toLowerCase() === areaLabel(tag).toLowerCase();
  const tagged = [...areas].flatMap(([tool, area]) =>
    isWanted(area) || tool.operation.tags.some(isWanted) ? tool : [],
  );
  if (tagged.length === 0) {
    return {
      problem: `No tool has the tag ${JSON.stringify(clip(tag, 100))}. Search with no arguments to list the tags.`,
    };
  }
  if (query) return findHits(query, input, caller, new Set(tagged));
  const { items, text, message } = pageOf(tagged, listed, (it) => `${it.name}: ${it.summary}`, 'Tools', input, caller);
  return { text, value: { message, tools: items } };
}

/** Each tool's area, as the server's instructions name it. */
function areasOf(tools: Tool[]): Map<Tool, string> {
  const areas = new Map<Tool, string>();
  for (const ofSource of groupBy(tools, ({ catalog }) => catalog).values()) {
    const naming = areaNaming(ofSource);
    for (const tool of ofSource) areas.set(tool, areaLabel(naming(tool) || UNTAGGED));
  }
  return areas;
}

function listed(tool: Tool): Listed {
  return { name: tool.name, summary: firstSentence(tool.summary().description, 60) };
}

/** The items from `offset` on that fit one result, and a message with the arguments of the next page. */
function pageOf<T, Item>(
  all: T[],
  itemOf: (entry: T) => Item,
  lineOf: (item: Item) => string,
  noun: string,
  { tag, namespace, limit, offset }: FindInput,
  { maxChars }: CallerTools,
) {
  const start = offset ?? 0;
  const items: Item[] = [];
  let [tokens, chars] = [RESULT_TOKENS - FRAME.tokens, maxChars - FRAME.chars];
  for (const entry of all.slice(start, start + (limit ?? all.length))) {
    const item = itemOf(entry);
    tokens -= estimateTokens(JSON.stringify(item));
    chars -= JSON.stringify(item).length + 1;
    if (items.length > 0 && (tokens < 0 || chars < 0)) break;
    items.push(item);
  }
  const end = start + items.length;
  const next = { tag: tag || undefined, namespace: namespace || undefined, limit: limit ?? undefined, offset: end };
  const range =
    items.length > 0
      ? `${noun} ${start + 1} to ${end} of ${all.length}.`
      : `${noun}: ${all.length} in all, and none at this offset.`;
  const message = end < all.length ? `${range} Next page: ${JSON.stringify(next)}.` : range;
  return { items, message, text: items.map(lineOf).join('\n') };
}

async function findHits(query: string, input: FindInput, caller: CallerTools, within?: Set<Tool>): Promise<Found> {
  const [start, count] = [input.offset ?? 0, input.limit ?? DEFAULT_HITS];
  const wanted = { query, limit: start + count + MAX_MORE, namespace: input.namespace || undefined };
  const ranked = (await caller.search(wanted, (tool) => within?.has(tool) ?? true)).slice(start);
  if (ranked.length === 0) {
    const problem = start > 0 ? 'There are no hits at this offset. Try other words.' : NO_MATCH;
    return { text: '', value: { tools: [], message: `${problem} Or search with no arguments to list the tags.` } };
  }
  const { kept: tools, notes } = bestThatFit(ranked.slice(0, count).map(hitOf), hitText, caller.maxChars);
  const text = tools.map(hitText).join('\n\n');
  if (notes[0]) return { text, value: { tools, message: notes[0] } };
  const tokens =
    RESULT_TOKENS * Math.max(1, count / DEFAULT_HITS) - estimateTokens(JSON.stringify({ tools, more: [] }));
  const names = takeWithin(
    ranked.slice(count).map(({ name }) => name),
    tokens,
  );
  const more = takeWithin(names, caller.maxChars - text.length - FRAME.chars, (name) => name.length + 3);
  if (more.length === 0) return { text, value: { tools } };
  return { text: `${text}\n\nMore, by name: ${more.join(', ')}`, value: { tools, more } };
}

/** The best hits whose texts fit together, and a note when that is not all of them. */
export function bestThatFit<T>(
  hits: T[],
  textOf: (hit: T) => string,
  maxChars: number,
): { kept: T[]; notes: string[] } {
  const fitting = takeWithin(hits.map(textOf), maxChars, (text) => text.length + 2);
  const kept = hits.slice(0, Math.max(fitting.length, 1));
  if (kept.length === hits.length) return { kept, notes: [] };
  const note = `Cut to ${maxChars} characters: the result shows ${kept.length} of ${hits.length} tools. To see the others, search with other words or for a tool's name.`;
  return { kept, notes: [note] };
}
