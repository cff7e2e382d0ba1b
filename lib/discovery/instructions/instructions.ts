import { clip } from '../../base/text.ts';
import { oneLine } from '../../base/wording.ts';
import type { Catalog, Tool } from '../../mapping/catalog.ts';
import { sharedNoteLines } from '../../mapping/projection/compact.ts';
import { listedSelectArgument } from '../../mapping/select-argument.ts';
import { mainAreas } from '../areas.ts';
import { estimateTokens, takeWithin } from '../token-estimate.ts';
import { aboutApi } from './about-api.ts';

/** For all sources together. It is small because Codex's code mode repeats the instructions with every tool. */
const MAX_TOKENS = 125;
const MAX_PURPOSE_CHARS = 200;
const MAX_AREAS = 30;
const MAX_LISTED_AREAS = 8;
/** Where tools must be searched for, further cautions leave this much of the budget to the areas. */
const AREAS_SHARE = 0.3;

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
  const advice = [...(entries.length > 0 ? [`Find tools with ${entries.join(' or ')}.`] : []), ...selectAdvice(views)];
  const budget = MAX_TOKENS - estimateTokens(advice.join(''));
  const headings = takeWithin(views.map(headingOf), budget);
  let left = budget - costOf(headings);
  const lines = views.flatMap((view, at) => {
    const own = view.catalog.settings.instructions;
    // The operator's own words are never cut.
    if (own !== undefined) return `${headingOf(view)} ${own}`.trim();
    if (at >= headings.length) return [];
    // What one source does not need goes to those after it.
    const parts = introduce(view, left / (headings.length - at));
    left -= costOf(parts);
    // A model must not be told, in invisible characters, what no person sees in the preview.
    return oneLine([headings[at], ...parts].join(' '), Number.POSITIVE_INFINITY);
  });
  return [...lines, ...advice, ...views.flatMap(sharedArguments)].join('\n');
}

function costOf(parts: string[]): number {
  return estimateTokens(parts.join(' '));
}

function headingOf({ catalog, tools }: SourceView): string {
  const { namespace } = catalog.settings;
  const name = `${clip(oneLine(catalog.title), 60)}${namespace ? ` (${namespace})` : ''}`;
  return `${name}: ${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}.`;
}

/** The purpose, cautions and areas that fit. The first caution is dropped last, since no search would show it. */
function introduce(view: SourceView, tokens: number): string[] {
  const about = aboutApi(view.catalog.document);
  const isSafe = namesNoHiddenTool(view);
  const purpose = about.purpose && isSafe(about.purpose) ? asSentence(clip(about.purpose, MAX_PURPOSE_CHARS)) : '';
  const cautions = about.cautions.filter(isSafe).map(asSentence);
  const chosen = new Set<string>();
  let left = tokens;
  for (const [at, sentence] of [cautions[0], purpose, ...cautions.slice(1)].entries()) {
    const reserved = view.entry && at > 1 ? tokens * AREAS_SHARE : 0;
    if (!sentence || estimateTokens(sentence) > left - reserved) continue;
    chosen.add(sentence);
    left -= estimateTokens(sentence);
  }
  const sentences = [purpose, ...cautions].filter((sentence) => chosen.has(sentence));
  // Some clients show no tool until the model asks, so without a purpose the areas must say what the API is for.
  const most = view.entry ? MAX_AREAS : chosen.has(purpose) ? 0 : MAX_LISTED_AREAS;
  const areas = most > 0 ? takeWithin(mainAreas(view.tools).slice(0, most), left - 3) : [];
  return areas.length > 0 ? [...sentences, `Main areas: ${areas.join(', ')}.`] : sentences;
}

function asSentence(text: string): string {
  return /[.!。]$/.test(text) ? text : `${text.replace(/[:;,]$/, '')}.`;
}

function namesNoHiddenTool({ catalog, tools }: SourceView): (sentence: string) => boolean {
  if (tools.length === catalog.tools.length) return () => true;
  const visible = new Set(tools);
  const hidden = catalog.tools.filter((tool) => !visible.has(tool));
  const names = new Set(hidden.flatMap(({ name, operation }) => [name, operation.rawName]));
  return (sentence) => !sentence.match(/\w+(?:[./-]\w+)*/g)?.some((word) => names.has(word));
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
