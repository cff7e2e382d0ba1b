/**
 * The lock's rule, written into the settings: what must wait in a new version is unticked. Links, endpoints and exports
 * therefore withhold it without knowing of reviews.
 */
import { filterValues, valueKey } from '../../../lib/base/json.ts';
import { oncePer } from '../../../lib/base/once.ts';
import { moveSetting, type SettingEntry } from '../../../lib/changes/edit-settings.ts';
import type { Document } from '../../../lib/document/document.ts';
import type { Catalog, Operation, Tool } from '../../../lib/mapping/catalog.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { NOT_SERVED, whatWaits } from '../../../lib/mapping/lock/waiting.ts';
import { matchCatalogs, operationIdentity } from '../../../lib/mapping/matching/match-catalogs.ts';
import { matchOperations } from '../../../lib/mapping/matching/match-operations.ts';
import { compilePatterns, exactPattern } from '../../../lib/mapping/restrictions/patterns.ts';
import { toolWidening } from '../../../lib/mapping/restrictions/widening.ts';
import { parseSettings, type Settings, SettingsError } from '../../../lib/settings/schema.ts';
import { withoutBlanks } from '../settings/changes.ts';
import { applyTick } from '../worker/selection.ts';
import type { Reason, VersionReview } from './review.ts';

export interface Configured {
  document: Document;
  settings: Settings;
}

type Pending = Pick<VersionReview, 'waiting' | 'added'>;
/** A review that was not finished, with the version that it compares with. */
type OpenReview = Pending & { reviewed: Configured };
export type Withheld = Pending & { settings: Settings };

/** Stands for a version that cannot be read. Nothing is known to have been served, so everything waits. */
export const UNKNOWN: Configured = { document: { openapi: '3.1.0', paths: {} }, settings: {} };

const KEPT_CATALOGS = 6;
const catalogsOf = oncePer((_: Document) => new Map<string, Catalog>());

/** The last few are kept: planning a large API's tools takes long, and the comparison needs the same ones again. */
export function catalogOf({ document, settings }: Configured): Catalog {
  const chosen = parseSettings({ readOnly: false, ...settings, unsupported: 'skip' });
  const [kept, key] = [catalogsOf(document), valueKey(chosen)];
  const catalog = kept.get(key) ?? previewCatalog(document, chosen);
  kept.delete(key);
  kept.set(key, catalog);
  for (const oldest of [...kept.keys()].slice(0, -KEPT_CATALOGS)) kept.delete(oldest);
  return catalog;
}

export function isUsable(version: Configured): boolean {
  try {
    catalogOf(version);
    return true;
  } catch (error) {
    if (error instanceof SettingsError) return false;
    throw error;
  }
}

/** Lifting `readOnly` later must not serve a write that nobody has accepted. */
function withWrites({ document, settings }: Configured): Catalog {
  return catalogOf({ document, settings: { ...settings, readOnly: false } });
}

const has = (reasons: Reason[] | undefined, { text }: Reason) => reasons?.some((reason) => reason.text === text);

function excluding(settings: Settings, operations: Operation[]): Settings {
  const exclude = [...new Set([...(settings.exclude ?? []), ...operations.map(exactPattern)])];
  return withoutBlanks({ ...settings, exclude });
}

/** The settings as they would be if these operations were ticked. */
export function accepting({ document, settings }: Configured, keys: string[]): Settings {
  if (keys.length === 0) return settings;
  const { operations } = catalogOf({ document, settings: {} });
  return withoutBlanks({ ...settings, ...applyTick(operations, settings, { action: 'on', keys }) });
}

/** The tool that each operation was. Like the lock, it pairs with what was served, and knows nothing of the rest. */
function servedAs(before: Catalog, after: Catalog): Map<Operation, Tool> {
  const { matches } = matchOperations(
    before.tools.map((tool) => ({ ...operationIdentity(tool.operation), tool })),
    after.operations.map((operation) => ({ ...operationIdentity(operation), operation })),
  );
  return new Map(matches.map(({ before, after }) => [after.operation, before.tool]));
}

const wasNamed = (name: string): Reason => ({ text: `it was named \`${name}\`` });

/** A lock keeps a tool's name until it is accepted. Settings cannot, so a renamed tool waits too, unless `mayRename`. */
function reasonsToWait(before: Catalog, after: Catalog, mayRename = (_: Operation) => false): Map<string, Reason[]> {
  const reasons = new Map(whatWaits(before, after).map(({ operation, reasons }) => [operation.key, reasons]));
  const earlier = servedAs(before, after);
  for (const { name, operation } of after.tools) {
    const was = earlier.get(operation)?.name ?? name;
    if (was !== name && !mayRename(operation))
      reasons.set(operation.key, [...(reasons.get(operation.key) ?? []), wasNamed(was)]);
  }
  return reasons;
}

/**
 * Why each tool that already waited in `previous` still does, by its key in `next`. There is no reason left for one that
 * is back as it was reviewed. Both Catalogs have what waited ticked.
 */
function stillWaiting({ reviewed, waiting }: OpenReview, previous: Catalog, next: Catalog): Map<string, Reason[]> {
  const were = reasonsToWait(withWrites(reviewed), previous);
  const are = reasonsToWait(withWrites(reviewed), next);
  const fresh = reasonsToWait(previous, next);
  return new Map(
    matchCatalogs(previous, next).matches.flatMap(({ before, after }) => {
      const earlier = waiting[before.key];
      if (!earlier || !after.tool) return [];
      const reasons = [
        // The reviewed version knows nothing of what was restricted since.
        ...(fresh.get(after.key) ?? []).filter(({ losesRestriction }) => losesRestriction),
        ...earlier.filter((reason) => has(are.get(after.key), reason) || !has(were.get(before.key), reason)),
        ...(are.get(after.key) ?? []),
      ];
      return [[after.key, reasons.filter((reason, at) => !has(reasons.slice(0, at), reason))] as const];
    }),
  );
}

/** The tools that do not have these names. Leaving a tool out may give its name to another, or let that one in. */
function renamed(after: Catalog, names: Map<string, string>): Map<string, Reason[]> {
  return new Map(
    after.tools.flatMap(({ name, operation: { key } }) => {
      const was = names.get(key);
      return was === name ? [] : [[key, [was ? wasNamed(was) : NOT_SERVED]] as const];
    }),
  );
}

/** The settings for the next version, and what waits in it. Its `settings` are the previous one's, or came with it. */
export function withhold(previous: Configured, { document, settings }: Configured, open?: OpenReview): Withheld {
  const { operations } = catalogOf({ ...previous, settings: {} });
  const undecided = operations.filter(({ key }) => open?.waiting[key]);
  // Their entries are written afresh. One whose operation has moved or gone would stop a server.
  const written = new Set(undecided.map(exactPattern));
  const ticked = ({ exclude, ...rest }: Settings): Settings =>
    withoutBlanks({ ...rest, exclude: exclude?.filter((entry) => !written.has(entry)) });
  const withheld = (waiting: Map<string, Reason[]>, { operations }: Catalog) =>
    excluding(
      ticked(settings),
      operations.filter(({ key }) => waiting.has(key)),
    );

  const isValid = isUsable({ document, settings });
  const first = withWrites({ document, settings: isValid ? ticked(settings) : {} });
  if (!isValid || !isUsable(previous)) {
    const all = reasonsToWait(withWrites(UNKNOWN), first);
    return { settings: withheld(all, first), waiting: Object.fromEntries(all), added: [] };
  }

  const before = withWrites({ ...previous, settings: excluding(previous.settings, undecided) });
  const earlier = servedAs(before, first);
  const names = new Map([...earlier].map(([{ key }, { name }]) => [key, name]));
  // A tool that kept its id may only have lost its name to one that waits, so its name is judged last.
  const keptId = (operation: Operation) => earlier.get(operation)?.operation.rawName === operation.rawName;
  const waiting = reasonsToWait(before, first, keptId);
  if (open && undecided.length > 0) {
    const still = stillWaiting(open, withWrites({ ...previous, settings: ticked(previous.settings) }), first);
    for (const { name, operation } of first.tools) {
      const reasons = still.get(operation.key);
      if (reasons?.length) waiting.set(operation.key, reasons);
      else if (reasons) {
        waiting.delete(operation.key);
        names.set(operation.key, name);
      }
    }
  }
  let found: Map<string, Reason[]>;
  do {
    found = renamed(withWrites({ document, settings: withheld(waiting, first) }), names);
    for (const [key, reasons] of found) waiting.set(key, reasons);
  } while (found.size > 0);

  const { matches, added } = matchCatalogs(before, first);
  const wasAdded = new Set(open?.added);
  const stillNew = matches.flatMap((match) => (wasAdded.has(match.before.key) ? match.after : []));
  return {
    settings: withheld(waiting, first),
    waiting: Object.fromEntries(waiting),
    added: [...stillNew, ...added].map(({ key }) => key),
  };
}

/**
 * Moves a stale entry to its successor. A tool that waited only because of that entry is ticked again, and one that
 * the move lets in waits like any other.
 */
export function move(reviewed: Configured, present: Configured, pending: Pending, stale: SettingEntry): Withheld {
  const { document } = present;
  const { successor = '' } = stale;
  const before = withWrites(reviewed);
  const ifAccepted = (settings: Settings, keys: string[]) =>
    withWrites({ document, settings: accepting({ document, settings }, keys) });
  const unmoved = ifAccepted(present.settings, Object.keys(pending.waiting));
  const isNamed = compilePatterns([successor], unmoved.operations, 'exclude');
  const isPin = ['fixed', 'omit'].includes(stale.setting.at(-1) ?? '');
  const isExcluded = (operation: Operation) => stale.setting[0] === 'exclude' && isNamed(operation);

  const settings = moveSetting(present.settings, stale);
  const leftOut = new Set(unmoved.operations.filter(isExcluded).map(({ key }) => key));
  const moved = ifAccepted(
    settings,
    Object.keys(pending.waiting).filter((key) => !leftOut.has(key)),
  );
  const were = reasonsToWait(before, unmoved);
  const are = reasonsToWait(before, moved, (operation) => !isPin && isNamed(operation));
  const earlier = servedAs(before, moved);

  /** The rule still counts a moved `fixed` or `omit` as lost, since it cannot know that the move was meant. */
  function remaining(tool: Tool): Reason[] {
    const was = earlier.get(tool.operation);
    const holds = isPin && was && tool.pins().applied.some(({ key }) => key === successor);
    const settled = holds ? toolWidening(was, tool).filter(({ argument }) => argument === stale.entry) : [];
    return (are.get(tool.operation.key) ?? []).filter((reason) => !has(settled, reason));
  }

  const had = new Set(unmoved.tools.map(({ operation }) => operation.key));
  const waiting = filterValues(pending.waiting, (_, key) => !leftOut.has(key));
  const back: string[] = [];
  const letIn: Operation[] = [];
  for (const tool of moved.tools) {
    const { key } = tool.operation;
    const now = remaining(tool);
    const left = waiting[key]?.filter((reason) => has(now, reason) || !has(were.get(key), reason));
    if (left?.length === 0) {
      back.push(key);
      delete waiting[key];
    } else if (left) waiting[key] = left;
    else if (!had.has(key) && now.length > 0) {
      letIn.push(tool.operation);
      waiting[key] = now;
    }
  }
  return {
    settings: excluding(accepting({ document, settings }, back), letIn),
    waiting,
    added: pending.added.filter((key) => !leftOut.has(key)),
  };
}
