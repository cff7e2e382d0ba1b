import type { Catalog, Operation } from '../../../lib/mapping/catalog.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { compilePatterns, exactPattern, hasWildcard } from '../../../lib/mapping/restrictions/patterns.ts';
import type { Settings } from '../../../lib/settings/schema.ts';

type Classes = Pick<Settings, 'reads' | 'writes'>;

/**
 * The `reads` and `writes` under which these operations are reads, or writes, and every other is what it was. An entry
 * is taken away where that is enough, so that switching twice leaves nothing behind.
 */
export function markReads(
  { document, operations, settings }: Catalog,
  before: Classes,
  keys: string[],
  safe: boolean,
): Classes {
  const chosen = new Set(keys);
  const isChosen = ({ key }: Operation) => chosen.has(key);
  const withoutChosen = (setting: keyof Classes) =>
    (before[setting] ?? []).flatMap((entry) => {
      // `writes` wins, so a pattern of `reads` can stay.
      if (setting === 'reads' && (hasWildcard(entry) || entry.startsWith('tag:'))) return entry;
      const matched = operations.filter(compilePatterns([entry], operations, setting));
      return matched.some(isChosen) ? matched.filter((each) => !isChosen(each)).map(exactPattern) : entry;
    });
  const [to, from] = safe ? (['reads', 'writes'] as const) : (['writes', 'reads'] as const);
  const classes = { [to]: before[to] ?? [], [from]: withoutChosen(from) };
  const after = previewCatalog(document, { ...classes, preset: settings.preset, unsupported: 'skip' });
  const missed = after.operations.filter((operation) => isChosen(operation) && operation.safe !== safe);
  return { ...classes, [to]: [...(before[to] ?? []), ...missed.map(exactPattern)] };
}
