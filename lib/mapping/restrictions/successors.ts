/** What an entry that matches nothing was most likely meant to name. */
import type { Catalog, Operation, Tool } from '../catalog.ts';
import { compilePatterns, respelledAt } from './select.ts';

const MIN_LIKENESS = 0.6;
const MAX_COMPARED_CHARS = 200;

export interface Successor {
  /** What to write in place of the entry. */
  entry: string;
  /** A sentence that names it. */
  advice: string;
}

function letterPairs(name: string): Set<string> {
  const text = ` ${name
    .slice(0, MAX_COMPARED_CHARS)
    .replace(/(?<=[a-z])(?=[A-Z])|[^\p{L}\d]+/gu, ' ')
    .toLowerCase()} `;
  return new Set(Array.from(text.slice(1), (_, at) => text.slice(at, at + 2)));
}

/** By shared pairs of letters. Unlike an edit distance, that sees `deleteRepo` and `repositoryDelete` in `repoDelete`. */
export function nearName(entry: string, names: Iterable<string>, prefix = ''): Successor | undefined {
  const wanted = letterPairs(entry);
  let [best, most]: [string | undefined, number] = [undefined, MIN_LIKENESS];
  for (const name of new Set(names)) {
    const pairs = letterPairs(name);
    const likeness = (2 * [...pairs].filter((pair) => wanted.has(pair)).length) / (pairs.size + wanted.size);
    if (likeness > most && name !== entry) [best, most] = [name, likeness];
  }
  return best === undefined ? undefined : { entry: prefix + best, advice: `Did you mean \`${prefix}${best}\`?` };
}

/** The tool that a pattern would match by its listed name, or in another case. */
export function misspelledTool({ tools }: Catalog, pattern: string): Tool | undefined {
  const folded = pattern.startsWith('re:') ? `re:(?i)${pattern.slice(3)}` : pattern.toLowerCase();
  const spellings = tools.flatMap((tool) => {
    const { operation } = tool;
    const key = operation.key.toLowerCase();
    return [tool.name, operation.rawName].map((name) => ({ ...operation, rawName: name.toLowerCase(), key, tool }));
  });
  return spellings.find(compilePatterns([folded], spellings, 'exclude'))?.tool;
}

/** The operation that has kept the route or the raw name of what the entry matched before a reload. */
function renamedOperation({ operations }: Catalog, entry: string, earlier: Catalog): Operation | undefined {
  const was = earlier.operations.find(compilePatterns([entry], earlier.operations, 'exclude'));
  if (!was) return undefined;
  return (
    operations.find(({ key }) => key === was.key) ??
    respelledAt(operations, was.key)[0] ??
    operations.find(({ rawName }) => rawName === was.rawName)
  );
}

export function operationSuccessor(catalog: Catalog, entry: string, earlier?: Catalog): Successor | undefined {
  const { operations } = catalog;
  const renamed = earlier && renamedOperation(catalog, entry, earlier);
  if (entry.startsWith('tag:')) {
    const tag = renamed?.tags[0];
    if (tag) return { entry: `tag:${tag}`, advice: `${renamed.key}, which it matched, now has \`tag:${tag}\`.` };
    return nearName(
      entry.slice('tag:'.length),
      operations.flatMap(({ tags }) => tags),
      'tag:',
    );
  }
  const isRoute = /^\S+ \/|^\//.test(entry);
  const named = ({ key, rawName }: Operation, lead: string) => ({
    entry: isRoute ? key : rawName,
    advice: `${lead} \`${rawName}\` or \`${key}\`.`,
  });
  if (renamed) return named(renamed, 'What it matched is now');
  const meant = misspelledTool(catalog, entry);
  if (meant) return named(meant.operation, `Entries heed case and read the raw name or route: ${meant.name} is`);
  return nearName(
    entry,
    operations.map(({ key, rawName }) => (isRoute ? key : rawName)),
  );
}
