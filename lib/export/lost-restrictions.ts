import { groupBy } from '../base/group-by.ts';
import { oneLine } from '../base/wording.ts';
import type { Document } from '../document/document.ts';
import { type Overlay, type OverlayText, optsOut } from '../document/overlay/overlay.ts';
import { readOverlay } from '../document/overlay/read.ts';
import type { Catalog, Tool } from '../mapping/catalog.ts';
import { previewCatalog } from '../mapping/create-catalog.ts';
import { compilePatterns, hasWildcard } from '../mapping/restrictions/patterns.ts';
import { writtenPins } from '../mapping/restrictions/pinned-arguments.ts';
import { toolNames, widening } from '../mapping/restrictions/widening.ts';
import type { Settings } from '../settings/schema.ts';
import { overlayFileName } from './overlays/overlay-files.ts';
import { withoutOverlaySecrets } from './overlays/without-secrets.ts';
import { Removed } from './secrets/in-document.ts';
import { withholdSecrets } from './secrets/withhold.ts';

/**
 * What earlier settings restrict and an export of the chosen ones would not. Both are applied to the document and
 * compared by their effect, so the same limits in other words, or narrower ones, lose nothing.
 */
export function lostRestrictions(earlier: Settings, chosen: Settings, source: Document): string[] {
  const { document, settings } = withholdSecrets(source, chosen);
  const after = previewCatalog(document, settings);
  // A server or the like that the earlier settings lack was asked for just now, so it is no loss.
  const { fixed, omit, operations, reads, ...asked } = settings;
  const before = previewCatalog(document, { ...asked, ...earlier, unsupported: 'skip' });
  const reasons = new Map(before.skipped.map(({ operation, reason }) => [operation.key, reason]));
  const withReasons = (added: Tool[]) =>
    [...groupBy(added, ({ operation }) => reasons.get(operation.key))].map(
      ([reason, tools]) => `${toolNames(tools)} would be served. Until now: ${reason}`,
    );
  return [
    ...widening(before, after, withReasons),
    ...droppedWithoutEffect(before, after).map(
      (entry) => `${entry} would be dropped, though it has no effect on this document.`,
    ),
  ];
}

/** Restrictions that withhold nothing from this document, and so may be for a name that changed or one to come. */
function droppedWithoutEffect(before: Catalog, { settings, operations }: Catalog): string[] {
  const pins = writtenPins(settings).map(({ key }) => key);
  const given = new Set<string | undefined>([
    ...settings.exclude,
    ...settings.writes,
    ...Object.keys(settings.operations),
    ...pins,
  ]);
  const stale = before.unmatched().filter(({ successor }) => !given.has(successor));
  const named = stale.map(({ entry, path }) => `\`${entry}\` in \`${path.slice(0, -1).join('.')}\``);
  const { include, exclude, writes } = before.settings;
  const isUnused = (entry: string) => !operations.some(compilePatterns([entry], operations, 'exclude'));
  const unused = (entries: string[], setting: string) =>
    entries
      .filter((entry) => hasWildcard(entry) && !given.has(entry) && isUnused(entry))
      .map((entry) => `\`${entry}\` in \`${setting}\``);
  // A list of what to serve keeps out what is added later too.
  if (settings.include.length > 0) return named;
  const includesAll =
    include.length > 0 && !include.includes('*') && operations.every(compilePatterns(include, operations, 'include'));
  return [
    ...new Set([
      ...named,
      ...unused(exclude, 'exclude'),
      ...unused(writes, 'writes'),
      ...(includesAll ? ['`include`'] : []),
    ]),
  ];
}

/** An earlier overlay that is not given again, or that hid something which those now given do not. */
export async function lostOverlays(earlier: OverlayText[], given: Overlay[]): Promise<string[]> {
  const hiddenBy = (overlay: Overlay) =>
    withoutOverlaySecrets(overlay, new Removed()).actions.flatMap(({ fields }) =>
      fields.remove || optsOut(fields.update) ? fields.target : [],
    );
  const kept = new Set(given.flatMap(hiddenBy));
  return (await Promise.all(earlier.map(readOverlay))).flatMap((old) => {
    const isGiven = given.some(({ name }) => overlayFileName(old.name).endsWith(overlayFileName(name)));
    if (!isGiven) return `The overlay ${old.name} would be dropped. Give it with --overlay.`;
    const lost = hiddenBy(old).filter((target) => !kept.has(target));
    return lost.map(
      (target) => `\`${oneLine(target)}\` would no longer be removed or hidden, as it is in ${old.name}.`,
    );
  });
}
