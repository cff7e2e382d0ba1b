// What `search_tools` and a script's `search` answer: the hits for a query, the tools of a tag, or the tags.

import * as z from 'zod';
import { clip } from '../../base/text.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { firstSentence } from '../../mapping/projection/prose.ts';
import { allAreas, toolsTagged } from '../areas.ts';
import { type CallerTools, DEFAULT_HITS, limitArgument } from '../meta-call.ts';
import { didYouMean } from '../suggestions.ts';
import { estimateTokens, takeWithin } from '../token-estimate.ts';
import { type Hit, hitOf, hitText } from './hits.ts';

/** For a page of a list, and for five hits with the names that follow them. */
const RESULT_TOKENS = 1000;
/** The part of a result that is kept for its message and the keys around it. */
const FRAME = { tokens: 50, chars: 200 };
/** How many names may follow the hits. */
const MAX_MORE = 15;
const MAX_QUOTED = 100;
const LIST_TAGS = 'Search with no arguments to list the tags.';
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
  /** What `value` holds beside its `message`, as lines of text. */
  text: string;
  value: { message?: string; tools?: (Hit | Listed)[]; more?: string[]; tags?: Tag[] };
}
type Listed = { name: string; summary: string };
type Tag = { tag: string; tools: number };

export async function findTools(input: FindInput, caller: CallerTools): Promise<Found | { problem: string }> {
  const { query, tag, namespace } = input;
  if (query && !tag && !namespace) return findHits(query, input, caller);
  const tools = caller.tools().filter(({ catalog }) => !namespace || catalog.settings.namespace === namespace);
  if (namespace && tools.length === 0) return { problem: unknownNamespace(namespace, caller.tools()) };
  if (query && !tag) return findHits(query, input, caller);
  const areas = allAreas(tools);
  if (!tag) {
    const tags = [...areas].map(([name, { length }]) => ({ tag: name, tools: length }));
    const { items, message } = pageOf(tags, (entry) => entry, 'Tags', input, caller);
    const text = items.map((item) => `${item.tag} (${item.tools})`).join('\n');
    return { text, value: { message: `${message} Give one as \`tag\` to list its tools.`, tags: items } };
  }
  const tagged = toolsTagged(tag, tools, areas);
  if (tagged.length === 0) {
    const wanted = clip(tag, MAX_QUOTED);
    return {
      problem: `No tool has the tag ${JSON.stringify(wanted)}.${didYouMean(wanted, [...areas.keys()])} ${LIST_TAGS}`,
    };
  }
  if (query) return findHits(query, input, caller, new Set(tagged));
  const { items, message } = pageOf(tagged, listed, 'Tools', input, caller);
  return { text: items.map(({ name, summary }) => `${name}: ${summary}`).join('\n'), value: { message, tools: items } };
}

function unknownNamespace(namespace: string, permitted: Tool[]): string {
  const known = [...new Set(permitted.flatMap(({ catalog }) => catalog.settings.namespace || []))];
  const advice = known.length > 0 ? `Give one of ${known.join(', ')}, or none.` : 'Leave `namespace` out.';
  return `No tool has the namespace ${JSON.stringify(clip(namespace, MAX_QUOTED))}. ${advice}`;
}

function listed(tool: Tool): Listed {
  return { name: tool.name, summary: firstSentence(tool.summary().description, 60) };
}

/** The items from `offset` on that fit one result, and a message with the arguments of the next page. */
function pageOf<T, Item>(
  all: T[],
  itemOf: (entry: T) => Item,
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
  return { items, message };
}

async function findHits(query: string, input: FindInput, caller: CallerTools, within?: Set<Tool>): Promise<Found> {
  const [start, count] = [input.offset ?? 0, input.limit ?? DEFAULT_HITS];
  const wanted = { query, limit: start + count + MAX_MORE, namespace: input.namespace || undefined };
  const ranked = (await caller.search(wanted, (tool) => within?.has(tool) ?? true)).slice(start);
  if (ranked.length === 0) {
    const problem = start > 0 ? 'There are no hits at this offset. Try other words.' : NO_MATCH;
    const advice = within ? 'Leave out `tag` to search all tools, or `query` to list those of the tag.' : LIST_TAGS;
    return { text: '', value: { tools: [], message: `${problem} ${advice}` } };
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
