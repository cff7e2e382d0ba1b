/**
 * The lock's rule, written into the settings: what must wait in a new version is unticked. Links, endpoints and exports
 * therefore withhold it without knowing of reviews.
 */
import { moveSetting, type SettingEntry } from '../../../lib/changes/edit-settings.ts';
import type { Document } from '../../../lib/document/document.ts';
import type { Catalog, Operation, Tool } from '../../../lib/mapping/catalog.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { whatWaits } from '../../../lib/mapping/lock/waiting.ts';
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
export type Withheld = Pending & { settings: Settings };

/** Stands for a version that cannot be read. Nothing is known to have been served, so everything waits. */
export const UNKNOWN: Configured = { document: { openapi: '3.1.0', paths: {} }, settings: {} };

export function catalogOf({ document, settings }: Configured): Catalog {
  return previewCatalog(document, parseSettings({ ...settings, unsupported: 'skip' }));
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
const withWrites = ({ document, settings }: Configured) => ({ document, settings: { ...settings, readOnly: false } });

function excluding(settings: Settings, operations: Operation[]): Settings {
  const exclude = [...new Set([...(settings.exclude ?? []), ...operations.map(exactPattern)])];
  return withoutBlanks({ ...settings, exclude });
}

/** The settings as they would be if these operations were ticked. */
export function accepting({ document, settings }: Configured, keys: string[]): Settings {
  if (keys.length === 0) return settings;
  const { operations } = previewCatalog(document);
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

/** A lock keeps a tool's name. Settings cannot, so a tool that is renamed waits too, unless `mayRename`. */
function reasonsToWait(before: Catalog, after: Catalog, mayRename = (_: Operation) => false): Map<string, Reason[]> {
  const reasons = new Map(whatWaits(before, after).map(({ operation, reasons }) => [operation.key, reasons]));
  const earlier = servedAs(before, after);
  for (const { name, operation } of after.tools) {
    const was = earlier.get(operation)?.name ?? name;
    if (was !== name && !mayRename(operation))
      reasons.set(operation.key, [...(reasons.get(operation.key) ?? []), { text: `it was named \`${was}\`` }]);
  }
  return reasons;
}

/**
 * The settings for the next version, and what waits in it. `earlier` is what was still undecided in the previous one.
 * `settings` are the previous version's, or else ones that came with the new document.
 */
export function withhold(previous: Configured, { document, settings }: Configured, earlier?: Pending): Withheld {
  const undecided = previewCatalog(previous.document).operations.filter(({ key }) => earlier?.waiting[key]);
  // Their entries are written afresh. One whose operation has moved or gone would stop a server.
  const written = new Set(undecided.map(exactPattern));
  let next: Settings = withoutBlanks({
    ...settings,
    exclude: settings.exclude?.filter((entry) => !written.has(entry)),
  });
  const canTell = isUsable(previous) && isUsable({ document, settings });
  const old = canTell ? { ...previous, settings: excluding(previous.settings, undecided) } : UNKNOWN;
  const before = catalogOf(withWrites(old));
  const afterWith = (settings: Settings) => catalogOf(withWrites({ document, settings }));
  const first = afterWith(isUsable({ document, settings }) ? next : {});

  const waiting = new Map<string, Reason[]>();
  // Leaving a tool out may give its name to another, so this repeats until nothing more waits.
  for (let after = first; ; after = afterWith(next)) {
    // A tool that kept its id may only have lost its name to one that waits, so it is judged last.
    const earlierOf = servedAs(before, after);
    const keptId = (operation: Operation) => earlierOf.get(operation)?.operation.rawName === operation.rawName;
    const sure = reasonsToWait(before, after, keptId);
    const found = sure.size > 0 ? sure : reasonsToWait(before, after);
    for (const [key, reasons] of found) waiting.set(key, reasons);
    next = excluding(
      next,
      after.operations.filter(({ key }) => found.has(key)),
    );
    if (found.size === 0 || !canTell) break;
  }

  const { matches, added } = matchCatalogs(before, first);
  const wasAdded = new Set(earlier?.added);
  for (const match of matches) {
    const reasons = earlier?.waiting[match.before.key];
    if (reasons && waiting.has(match.after.key)) waiting.set(match.after.key, reasons);
  }
  const stillNew = matches.flatMap((match) => (wasAdded.has(match.before.key) ? match.after : []));
  return {
    settings: next,
    waiting: Object.fromEntries(waiting),
    added: canTell ? [...stillNew, ...added].map(({ key }) => key) : [],
  };
}

/**
 * Moves a stale entry to its successor. A tool that waited only because of that entry is ticked again, and one that
 * the move lets in waits like any other.
 */
export function move(reviewed: Configured, present: Configured, pending: Pending, stale: SettingEntry): Withheld {
  const { document } = present;
  const { successor = '' } = stale;
  const before = catalogOf(withWrites(reviewed));
  const ifAccepted = (settings: Settings, keys: string[]) =>
    catalogOf(withWrites({ document, settings: accepting({ document, settings }, keys) }));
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
  const [were, are] = [reasonsToWait(before, unmoved), reasonsToWait(before, moved, (each) => !isPin && isNamed(each))];
  const earlier = servedAs(before, moved);

  /** The rule still counts a moved `fixed` or `omit` as lost, since it cannot know that the move was meant. */
  function remaining(tool: Tool): Reason[] {
    const was = earlier.get(tool.operation);
    const holds = isPin && was && tool.pins().applied.some(({ key }) => key === successor);
    const settled = holds ? toolWidening(was, tool).filter(({ argument }) => argument === stale.entry) : [];
    return (are.get(tool.operation.key) ?? []).filter(({ text }) => !settled.some((each) => each.text === text));
  }

  const had = new Set(unmoved.tools.map(({ operation }) => operation.key));
  const has = (reasons: Reason[] | undefined, { text }: Reason) => reasons?.some((reason) => reason.text === text);
  const waiting = Object.fromEntries(Object.entries(pending.waiting).filter(([key]) => !leftOut.has(key)));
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
