// The parts of an API, which the instructions name and a model can browse. To a model they are all "tags".

import { groupBy, groupByEach, tally } from '../base/group-by.ts';
import { memoize } from '../base/once.ts';
import { clip, collapseSpaces } from '../base/text.ts';
import type { Tool } from '../mapping/catalog.ts';

const MAX_LABEL_LENGTH = 40;
const UNTAGGED = 'other';
/** `users.message` is a part of `users`. The dots of "1. Orders" and "Node.js apps" nest nothing. */
const NESTED_TAG = /^([^\s.]+)\.\p{L}\S*$/u;

/** Gives a tool's areas, the main one first. */
type Naming = (tool: Tool) => string[];

const byTag: Naming = ({ operation }) =>
  operation.tags.filter((tag) => tag.trim()).map((tag) => NESTED_TAG.exec(tag)?.[1] ?? tag);
const byPath: Naming = ({ operation }) => {
  const segment = operation.path.split(/[/#?]/).find((part) => !/^(api|v?[\d.]*|\{.*|\s+)$/i.test(part));
  return segment ? [segment] : [];
};

const labelOf = (name: string) => clip(collapseSpaces(name), MAX_LABEL_LENGTH);

/** The same for "Code scanning" and `code-scanning`. */
const keyOf = (name: string) => labelOf(name).toLowerCase().replace(/[ _-]/g, '');

/** What names one source's areas: tags, or where those tell its tools apart no better, the first segments of paths. */
function namingOf(tools: Tool[]): Naming {
  const count = (naming: Naming) => new Set(tools.flatMap((tool) => naming(tool)[0] ?? [])).size;
  const tags = count(byTag);
  return tags > 1 || tags >= count(byPath) ? byTag : byPath;
}

/** Of one source, largest first. */
export function mainAreas(tools: Tool[]): string[] {
  const naming = namingOf(tools);
  const counts = tally(tools.flatMap((tool) => naming(tool)[0] ?? []));
  return [...counts].sort((a, b) => b[1] - a[1]).map(([name]) => labelOf(name));
}

/** Every area of any sources with its tools, largest first. Each tool is in one at least. */
export function allAreas(tools: Tool[]): Map<string, Tool[]> {
  const sources = groupBy(tools, ({ catalog }) => catalog);
  const namings = new Map([...sources].map(([catalog, ofSource]) => [catalog, namingOf(ofSource)]));
  const labels = new Map<string, string>();
  const firstSpelling = memoize((name) => {
    const label = labels.get(keyOf(name)) ?? labelOf(name);
    labels.set(keyOf(name), label);
    return label;
  });
  const areas = groupByEach(tools, (tool) => {
    const names = namings.get(tool.catalog)?.(tool) ?? [];
    return (names.length > 0 ? names : [UNTAGGED]).map(firstSpelling);
  });
  return new Map([...areas].sort((a, b) => b[1].length - a[1].length));
}

/** The tools of an area, or else those with a tag that is no area, such as `users.message`. */
export function toolsTagged(tag: string, tools: Tool[], areas: Map<string, Tool[]>): Tool[] {
  const key = keyOf(tag);
  const isWanted = memoize((name) => keyOf(name) === key);
  const area = [...areas].find(([label]) => isWanted(label));
  return area?.[1] ?? tools.filter(({ operation }) => operation.tags.some(isWanted));
}
