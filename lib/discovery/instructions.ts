import { tally } from '../base/group-by.ts';
import { clip, collapseSpaces } from '../base/text.ts';
import type { Catalog, Tool } from '../mapping/catalog.ts';
import { sharedNoteLines } from '../mapping/projection/compact.ts';
import { listedSelectArgument } from '../mapping/select-argument.ts';
import { estimateTokens, takeWithin } from './token-estimate.ts';

const MAX_TOKENS = 125;
const MAX_AREAS = 30;

/** One source as one caller sees it. */
export interface SourceView {
  catalog: Catalog;
  tools: Tool[];
  /** The tool through which the others are found, unless all are listed. */
  entry?: string;
}

export function writeInstructions(views: SourceView[]): string | undefined {
  if (views.length === 0) return undefined;
  const entries = [...new Set(views.flatMap(({ entry }) => entry ?? []))];
  const advice = entries.length > 0 ? [`Find tools with ${entries.join(' or ')}.`] : [];
  advice.push(...selectAdvice(views));
  const budget = MAX_TOKENS - estimateTokens(advice.join(''));
  const lines = views.map((view) => introduce(view, budget / views.length - 1));
  return [...takeWithin(lines, budget), ...advice, ...views.flatMap(sharedArguments)].join('\n');
}

function introduce({ catalog, tools, entry }: SourceView, tokens: number): string {
  const { namespace } = catalog.settings;
  const name = `${clip(collapseSpaces(catalog.title), 60)}${namespace ? ` (${namespace})` : ''}`;
  const heading = `${name}: ${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}.`;
  const areas = entry ? takeWithin(mainAreas(tools).slice(0, MAX_AREAS), tokens - estimateTokens(heading) - 3) : [];
  return areas.length > 0 ? `${heading} Main areas: ${areas.join(', ')}.` : heading;
}

/** Listed tools say only that the argument is a JMESPath. */
function selectAdvice(views: SourceView[]): string[] {
  for (const { tools, entry } of views) {
    const tool = tools.find((each) => (!entry || each.pinned) && listedSelectArgument(each));
    if (tool) return ['A JMESPath argument trims the result: items[].{id:id,name:name}'];
  }
  return [];
}

/** What compact tools leave unsaid. */
function sharedArguments({ catalog, tools, entry }: SourceView): string[] {
  const notes = entry ? [] : sharedNoteLines(catalog, tools);
  const whose = catalog.settings.namespace ? ` of ${catalog.settings.namespace}` : '';
  return notes.length > 0 ? [`Common arguments${whose}, unless a tool says otherwise:`, ...notes] : [];
}

/** Tags, largest first. Where tags tell the tools apart no better than paths do, the first segments of paths. */
function mainAreas(tools: Tool[]): string[] {
  const tags = byFrequency(tools.map(({ operation }) => operation.tags[0]?.split('.')[0]));
  if (tags.length > 1) return tags;
  const segments = byFrequency(
    tools.map(({ operation }) => operation.path.split(/[/#?]/).find((part) => !/^(api|v?[\d.]*|\{.*)$/i.test(part))),
  );
  return segments.length > tags.length ? segments : tags;
}

function byFrequency(names: (string | undefined)[]): string[] {
  const counts = tally(names.flatMap((name) => name || []));
  return [...counts].sort((a, b) => b[1] - a[1]).map(([name]) => clip(collapseSpaces(name), 40));
}
