/** Accepting what a lock withholds: what `toolwright lock` and `update --accept` share, and what `check` compares. */
import { messageOf } from '../base/errors.ts';
import { valueKey } from '../base/json.ts';
import { firstLines, oneLine } from '../base/wording.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { previewCatalog } from '../mapping/create-catalog.ts';
import { lockText } from '../mapping/lock/lock-text.ts';
import { type LockedSource, type LockedTool, recordSource } from '../mapping/lock/record.ts';
import { matchOperations } from '../mapping/matching/match-operations.ts';
import { settingsOf } from '../settings/config.ts';
import { type LoadedSource, mapSource } from './load-source.ts';
import { lockOptionsOf } from './lock.ts';

const MAX_LOSSES = 20;

function refuseLosses({ skipped }: Catalog): void {
  const losses = skipped.flatMap(({ operation, reasons = [] }) =>
    reasons.flatMap(({ text, losesRestriction }) =>
      losesRestriction ? `  ${oneLine(`${operation.rawName} (${operation.key})`)}: ${text}` : [],
    ),
  );
  if (losses.length === 0) return;
  const advice =
    'Name these operations or their new arguments in the settings or overlays, so that the restrictions hold again. To serve them without, pass --force.';
  throw new Error(['Accepting would lose restrictions:', ...firstLines(losses, MAX_LOSSES, '.'), advice].join('\n'));
}

/**
 * The source as it is served once all that waits is accepted, and its new record. Throws for a restriction that matches
 * nothing and, unless `force`, for one that has stopped holding for some tool.
 */
export async function accept(source: LoadedSource, force: boolean, earlier?: Catalog) {
  const { catalog } = await mapSource({ ...source, locked: undefined }, source.loaded, earlier).catch((error) => {
    const lead = 'A restriction must be corrected or removed before anything is accepted.';
    throw new Error(`${lead}\n${messageOf(error)}`, { cause: error });
  });
  if (!force) refuseLosses(source.catalog);
  return { catalog, record: recordSource(catalog, lockOptionsOf(source), source.locked) };
}

function changedParts(before: LockedTool, after: LockedTool): string[] {
  const pins = ({ pins }: LockedTool) => pins.map(({ kind, key }) => `${kind} ${key}`).sort();
  return [
    ...(before.name === after.name ? [] : [`it was called ${before.name}`]),
    ...(before.key === after.key ? [] : [`it was ${before.key}`]),
    ...(before.safe === after.safe ? [] : [`it now ${after.safe ? 'reads' : 'writes'}`]),
    ...(valueKey(pins(before)) === valueKey(pins(after))
      ? []
      : [`it now has ${pins(after).join(', ') || 'nothing fixed or omitted'}`]),
    ...(valueKey(before.hidden) === valueKey(after.hidden) ? [] : ['overlays hide other arguments of it']),
    ...(['operationId', 'tags', 'server'] as const).flatMap((key) =>
      valueKey(before[key]) === valueKey(after[key]) ? [] : `its ${key} changed`,
    ),
  ];
}

/** A line for each tool that a new record adds, changes or drops. None when the lock would read the same. */
export function describeChanges({ catalog, locked }: LoadedSource, record: LockedSource): string[] {
  const reasons = new Map(catalog.skipped.map(({ operation, reasons }) => [operation.key, reasons]));
  const whyWaiting = ({ key }: LockedTool) => reasons.get(key)?.map(({ text }) => text);
  const line = (sign: string, { name, key }: LockedTool, parts: string[]) =>
    [`${sign} ${name}`, key, parts.join('; ')].flatMap((text) => oneLine(text, 600) || []).join('  ');
  const { matches, added, removed } = matchOperations(locked?.tools ?? [], record.tools);
  const lines = [
    ...added.map((tool) => line('+', tool, [tool.safe ? 'reads' : 'writes', ...(whyWaiting(tool) ?? [])])),
    ...matches.flatMap(({ before, after }) => {
      const parts = whyWaiting(after) ?? changedParts(before, after);
      return parts.length > 0 ? line('~', after, parts) : [];
    }),
    ...removed.map((tool) => line('-', tool, ['it is no longer served'])),
  ];
  // An older lock is not out of date for lacking these.
  const unrecorded = locked?.signInOrigins ? {} : { signInOrigins: undefined };
  const textOf = (source: LockedSource) => lockText([{ ...source, ...unrecorded, document: '', namespace: undefined }]);
  if (lines.length > 0 || !locked || textOf(locked) === textOf(record)) return lines;
  return ['~ The settings, or what they exclude, have changed.'];
}

/** What `toolwright lock` would change for a source that has a lock. */
export function differencesFromLock(source: LoadedSource): string[] {
  const catalog = previewCatalog(source.loaded.document, { ...settingsOf(source.config), unsupported: 'skip' });
  return describeChanges(source, recordSource(catalog, lockOptionsOf(source), source.locked));
}
