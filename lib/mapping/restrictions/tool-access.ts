/** What one tool lets a caller do that its earlier self did not. A reload, an export, a diff and the lock all ask this. */

import { valueKey } from '../../base/json.ts';
import { PLACEHOLDER } from '../../document/paths.ts';
import type { Role } from '../../settings/config.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { Candidate, Catalog, Operation, Pin, PinEntry } from '../catalog.ts';
import { isUnchecked, operationSettings } from '../context.ts';
import { methodOf } from '../matching/match-operations.ts';
import { compilePatterns } from './patterns.ts';
import { hasPins } from './pinned-arguments.ts';
import { looseParts, partsOf, startsWith } from './wire-names.ts';

/** An entry of `fixed` or `omit` that holds for a tool. */
export interface HeldPin {
  key: string;
  kind: Pin['kind'];
  /** As in the settings. A lock does not know it, since it holds no value. */
  entry?: PinEntry;
  /** Set for a field that the body does not declare. */
  undeclared?: boolean;
}

export interface ToolAccess {
  /** `GET /pets/{id}` */
  key: string;
  safe: boolean;
  classifiedBy?: Operation['classifiedBy'];
  unchecked: boolean;
  /** Strongest first. A function, since it may have to plan the tool. */
  pins(): HeldPin[];
}

export function skipsChecks(settings: ResolvedSettings, operation: Operation): boolean {
  return isUnchecked({ settings, chosen: operationSettings(settings, operation) });
}

export function heldPins(tool: Candidate): Required<HeldPin>[] {
  const { applied } = tool.pins();
  const undeclared = new Set(tool.plan().body?.undeclared?.map(({ entry }) => entry.key));
  return applied
    .filter((entry) => applied.find(({ key }) => key === entry.key) === entry)
    .map((entry) => ({ key: entry.key, kind: entry.pin.kind, entry, undeclared: undeclared.has(entry.key) }));
}

export function accessOf(tool: Candidate, settings: ResolvedSettings): ToolAccess {
  const { key, safe, classifiedBy } = tool.operation;
  const pins = () => (hasPins(settings) ? heldPins(tool) : []);
  return { key, safe, classifiedBy, unchecked: skipsChecks(settings, tool.operation), pins };
}

/** Which of a route's placeholders an entry names, or -1. */
function placeOf({ key }: HeldPin, route: string): number {
  const spelt = (name: string) => looseParts(name).join('.');
  return (route.match(PLACEHOLDER) ?? []).findIndex((placeholder) => spelt(placeholder.slice(1, -1)) === spelt(key));
}

export interface Widening {
  kind: 'pin-lost' | 'server' | 'security' | 'unchecked' | 'unconfirmed' | 'became-read' | 'became-write';
  /** It names settings, and never their values. */
  text: string;
  /** The entry of `fixed` or `omit`. */
  argument?: string;
}

/** The entries that held for the earlier tool, and now do not or have another value. */
export function pinsLost(before: ToolAccess, after: ToolAccess): (HeldPin & { isChanged: boolean })[] {
  const old = before.pins();
  const kept = old.length > 0 ? after.pins() : [];
  return old.flatMap((pin) => {
    // An entry for `body` covers `body.team`.
    const now = kept.find(({ key }) => startsWith(partsOf(pin.key), partsOf(key)));
    const place = placeOf(pin, before.key);
    // The entry may still apply while the field or the path segment that it was written for has another name.
    const holds = now && (pin.undeclared || !now.undeclared) && (place < 0 || place === placeOf(now, after.key));
    if (holds && now.kind === pin.kind && (!pin.entry || valueKey(pin.entry.pin) === valueKey(now.entry?.pin)))
      return [];
    return { ...pin, isChanged: Boolean(holds) };
  });
}

export function accessWidening(before: ToolAccess, after: ToolAccess): Widening[] {
  const found = pinsLost(before, after).map(
    ({ key, kind, isChanged }): Widening => ({
      kind: 'pin-lost',
      text: `\`${key}\` in \`${kind}\` ${isChanged ? 'changed' : 'no longer holds'}`,
      argument: key,
    }),
  );
  if (after.unchecked && !before.unchecked) found.push({ kind: 'unchecked', text: '`validate` is off' });
  // Clients call a read without asking, and it may be sent twice.
  if (after.safe && !before.safe) found.push({ kind: 'became-read', text: 'a write now counts as a read' });
  // A setting that calls the same request a write only adds care. When the document does, the API has changed.
  const isSameMethod = methodOf(before) === methodOf(after);
  const isBySetting = isSameMethod && [before, after].some(({ classifiedBy }) => classifiedBy === 'setting');
  if (before.safe && !after.safe && !isBySetting) found.push({ kind: 'became-write', text: 'a read is now a write' });
  return found;
}

export function compileRole({ include, exclude = [], readOnly }: Role, { operations }: Pick<Catalog, 'operations'>) {
  const included = include ? compilePatterns(include, operations, 'include') : () => true;
  const excluded = compilePatterns(exclude, operations, 'exclude');
  return (operation: Operation) => (operation.safe || !readOnly) && included(operation) && !excluded(operation);
}
