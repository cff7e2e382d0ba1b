import type { Operation } from '../../../lib/mapping/catalog.ts';
import { compilePatterns, exactPattern } from '../../../lib/mapping/restrictions/patterns.ts';
import type { Settings } from '../../../lib/settings/schema.ts';

const EVERYTHING = '*';

export type Selection = Pick<Settings, 'include' | 'exclude'>;

export interface Tick {
  action: 'on' | 'off' | 'only';
  keys: string[];
  /** Set when the keys are a whole tag, which can then be written as one pattern. */
  tag?: string;
}

/**
 * The `include` and `exclude` that select what was selected before, changed by one tick.
 * Patterns that are still right are kept, and single operations are added for the rest.
 */
export function applyTick(operations: readonly Operation[], before: Selection, { action, keys, tag }: Tick): Selection {
  const { include = [], exclude = [] } = before;
  const ticked = new Set(keys);
  const including = (patterns: string[]) => compilePatterns(patterns, operations, 'include');
  const excluding = (patterns: string[]) => compilePatterns(patterns, operations, 'exclude');
  const [isIncluded, isExcluded] = [including(include), excluding(exclude)];
  const wasOn = (operation: Operation) => (include.length === 0 || isIncluded(operation)) && !isExcluded(operation);
  const wanted = new Set(
    operations.filter((operation) =>
      ticked.has(operation.key) ? action !== 'off' : action !== 'only' && wasOn(operation),
    ),
  );
  if (wanted.size === 0) return { include: [], exclude: [EVERYTHING] };

  const known = new Set(operations.map(exactPattern));
  const patternsOf = (entries: string[]) => [...new Set(entries)].filter((entry) => !known.has(entry));
  const touchesWanted = (pattern: string) => [...wanted].some(excluding([pattern]));
  const staysWithin = (pattern: string) => operations.filter(including([pattern])).every((match) => wanted.has(match));
  // A new version may have renamed what it named, and the review can still move it.
  const isStale = (pattern: string) => !operations.some(including([pattern]));
  const tagPattern = operations.some(({ tags }) => tags[0] === tag && tag) ? [`tag:${tag}`] : [];

  // Someone who started from none has an allow-list, which operations added to the API later must not join.
  const isAllowList = action === 'only' || include.length > 0 || exclude.includes(EVERYTHING);
  const includePatterns = patternsOf([
    ...(action === 'only' ? [] : include),
    ...(action === 'off' ? [] : tagPattern.filter(staysWithin)),
  ]).filter((pattern) => touchesWanted(pattern) || isStale(pattern));
  const nextInclude = isAllowList ? completed(includePatterns, [...wanted], including) : [];

  const isLetIn = isAllowList ? including(nextInclude) : () => true;
  const unwanted = operations.filter((operation) => !wanted.has(operation) && isLetIn(operation));
  const excludePatterns = patternsOf([...exclude, ...(action === 'off' && !isAllowList ? tagPattern : [])]);
  return {
    include: nextInclude,
    exclude: completed(
      excludePatterns.filter((pattern) => !touchesWanted(pattern)),
      unwanted,
      excluding,
    ),
  };
}

/** The patterns, and the key of each of these operations that they miss. */
function completed(
  patterns: string[],
  operations: Operation[],
  compile: (patterns: string[]) => (operation: Operation) => boolean,
): string[] {
  const matches = compile(patterns);
  return [
    ...patterns,
    ...operations.filter((operation) => patterns.length === 0 || !matches(operation)).map(exactPattern),
  ];
}
