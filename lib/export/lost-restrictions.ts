import type { Catalog } from '../mapping/catalog.ts';
import { previewCatalog } from '../mapping/create-catalog.ts';
import { compilePatterns } from '../mapping/restrictions/patterns.ts';
import { toolsBy, widening } from '../mapping/restrictions/widening.ts';
import type { Settings } from '../settings/schema.ts';
import { someOf } from './wording.ts';

/**
 * The restrictions of earlier settings that a Catalog does not keep. Both are applied to its document and compared by
 * their effect, so the same limits in other words, or narrower ones, lose nothing.
 */
export function lostRestrictions(earlier: Settings, catalog: Catalog): string[] {
  const { include, exclude, readOnly, fixed, omit, operations } = earlier;
  // With all else as it is now, only the restrictions can make a difference.
  const { rules, deprecated, ...now } = catalog.settings;
  const before = previewCatalog(catalog.document, {
    ...now,
    ...{ include, exclude, readOnly, fixed, omit, operations },
    deprecated: deprecated === 'keep' ? 'keep' : 'skip',
    unsupported: 'skip',
  });
  const { added, lost } = widening(before, catalog);
  const reasons = new Map(before.skipped.map(({ operation, reason }) => [operation.key, reason]));
  const served = toolsBy(
    added.map((tool) => ({ tool })),
    ({ tool }) => reasons.get(tool.operation.key) ?? '',
  );
  const freed = toolsBy(
    lost.filter(({ isChanged }) => !isChanged),
    ({ entry }) => `\`${entry.key}\` in \`${entry.pin.kind}\``,
  );
  return [
    ...served.map(([reason, names]) => `${someOf(names)} would be served. Until now: ${reason}`),
    ...freed.map(([entry, names]) => `${entry} would no longer hold for ${someOf(names)}.`),
    ...unjudged(before, catalog).map((entry) => `${entry} would be dropped, though it has no effect on this document.`),
  ];
}

/** Restrictions that withhold nothing from this document, and so may be for a name that changed or one to come. */
function unjudged(before: Catalog, { settings, operations, tools }: Catalog): string[] {
  const { include, exclude, readOnly } = before.settings;
  const isWithheld = (entry: string) =>
    !tools.map(({ operation }) => operation).some(compilePatterns([entry], operations, 'exclude'));
  const isPinned = (entry: string) => tools.some((tool) => tool.pins().applied.some(({ key }) => key === entry));
  const stale = before.unmatched().filter(({ path, successor }) => {
    if (!successor) return true;
    const isArgument = path[0] === 'operations' ? path.length > 2 : path[0] !== 'exclude';
    if (isArgument) return !isPinned(successor);
    return !isWithheld(successor) && !(path[0] === 'operations' && Object.hasOwn(settings.operations, successor));
  });
  const named = stale.map(({ entry, path }) => `\`${entry}\` in \`${path.slice(0, -1).join('.')}\``);
  // A list of what to serve keeps out what is added later too.
  if (settings.include.length > 0) return named;
  const isIdle = (entry: string) => !operations.some(compilePatterns([entry], operations, 'exclude'));
  const mistaken = new Set(before.unmatched().map(({ entry }) => entry));
  const idle = exclude.filter((entry) => !settings.exclude.includes(entry) && !mistaken.has(entry) && isIdle(entry));
  const includesAll = include.length > 0 && operations.every(compilePatterns(include, operations, 'include'));
  return [
    ...named,
    ...idle.map((entry) => `\`${entry}\` in \`exclude\``),
    ...(readOnly && !settings.readOnly && operations.every(({ safe }) => safe) ? ['`readOnly`'] : []),
    ...(includesAll && !include.includes('*') && tools.length === before.tools.length ? ['`include`'] : []),
  ];
}
