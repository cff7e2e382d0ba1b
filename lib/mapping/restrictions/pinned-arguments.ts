import { oncePer } from '../../base/once.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { OperationSettings, Settings, SettingsProblem } from '../../settings/schema.ts';
import type { Pin, PinEntry, ReservedName } from '../catalog.ts';
import type { OperationContext } from '../context.ts';

function entriesOf({ fixed = {}, omit = [] }: OperationSettings, specific: boolean): PinEntry[] {
  return [
    ...omit.map((key) => ({ key, pin: { kind: 'omit' } as const, specific })),
    ...Object.entries(fixed).map(([key, value]) => ({ key, pin: { kind: 'fixed', value } as const, specific })),
  ];
}

/** The entries that may apply to an operation, strongest first. */
export function pinEntries({ settings, chosen }: Pick<OperationContext, 'settings' | 'chosen'>): PinEntry[] {
  return [...entriesOf(chosen, true), ...entriesOf(settings, false)];
}

/** An entry with its place in the settings, and the `id` that it stands under in `operations`, if any. */
export type WrittenPin = PinEntry & { id?: string; path: SettingsProblem['path'] };

export function writtenPins(settings: Pick<Settings, 'fixed' | 'omit' | 'operations'>): WrittenPin[] {
  const placed = (owner: OperationSettings, id?: string) =>
    entriesOf(owner, id !== undefined).map((entry, at) => {
      const path = entry.pin.kind === 'omit' ? ['omit', at] : ['fixed', entry.key];
      return { ...entry, id, path: id === undefined ? path : ['operations', id, ...path] };
    });
  return [
    ...placed(settings),
    ...Object.entries(settings.operations ?? {}).flatMap(([id, owner]) => placed(owner, id)),
  ];
}

export const hasPins = oncePer((settings: ResolvedSettings) => writtenPins(settings).length > 0);

/** The dotted name in an entry such as `body.meta.team`. */
export function fieldOf({ key }: PinEntry): string | undefined {
  return key.startsWith('body.') ? key.slice('body.'.length) : undefined;
}

export const ADDED_PREFIX = 'query:';

/** The name in an entry such as `query:fields`, which holds whether or not the document declares that parameter. */
export function addedParameter(key: string): string | undefined {
  return (key.startsWith(ADDED_PREFIX) && key.slice(ADDED_PREFIX.length)) || undefined;
}

export function namesBody(entry: PinEntry): boolean {
  return entry.key === 'body' || fieldOf(entry) !== undefined;
}

/** Orders entries for one name: an operation's own first, and then one that spells the name as the document does. */
export function strongestFirst<T extends { entry: PinEntry; exact: boolean }>(found: T[]): T[] {
  const strength = ({ entry, exact }: T) => (entry.specific ? 2 : 0) + (exact ? 1 : 0);
  return found.toSorted((a, b) => strength(b) - strength(a));
}

/** The names of the entries for parameters, as the settings spell them. */
export function parameterNames(entries: PinEntry[]): ReservedName[] {
  return entries.filter((entry) => !namesBody(entry)).map(({ key, pin }) => reservedFor(key, pin));
}

/** A pinned name in a place where the server does not send it. */
export function reservedFor(name: string, pin: Pin): ReservedName {
  return pin.kind === 'fixed' ? { name, value: pin.value } : { name };
}
