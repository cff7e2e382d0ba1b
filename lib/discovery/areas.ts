import { tally } from '../base/group-by.ts';
import { clip, collapseSpaces } from '../base/text.ts';
import type { Tool } from '../mapping/catalog.ts';

type Naming = (tool: Tool) => string | undefined;

const byTag: Naming = ({ operation }) => operation.tags[0]?.split('.')[0];
const byPath: Naming = ({ operation }) =>
  operation.path.split(/[/#?]/).find((part) => !/^(api|v?[\d.]*|\{.*)$/i.test(part));

export const areaLabel = (name: string) => clip(collapseSpaces(name), 40);

/** What names one source's areas: tags, or where those tell its tools apart no better, the first segments of paths. */
export function areaNaming(tools: Tool[]): Naming {
  const count = (naming: Naming) => new Set(tools.flatMap((tool) => naming(tool) || [])).size;
  const tags = count(byTag);
  return tags > 1 || tags >= count(byPath) ? byTag : byPath;
}

/** Largest first. */
export function mainAreas(tools: Tool[]): string[] {
  const naming = areaNaming(tools);
  const counts = tally(tools.flatMap((tool) => naming(tool) || []));
  return [...counts].sort((a, b) => b[1] - a[1]).map(([name]) => areaLabel(name));
}
