import type { Json } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { Pin, PinEntry, ReservedName } from '../catalog.ts';
import type { OperationContext } from '../context.ts';

/** The entries that may apply to an operation, strongest first. */
export function pinEntries({ settings, chosen }: Pick<OperationContext, 'settings' | 'chosen'>): PinEntry[] {
  const entries = (from: { fixed?: Record<string, Json>; omit?: string[] }, specific: boolean): PinEntry[] => [
    ...(from.omit ?? []).map((key) => ({ key, pin: { kind: 'omit' } as const, specific })),
    ...Object.entries(from.fixed ?? {}).map(([key, value]) => ({
      key,
      pin: { kind: 'fixed', value } as const,
      specific,
    })),
  ];
  return [...entries(chosen, true), ...entries(settings, false)];
}

export const hasPins = oncePer((settings: ResolvedSettings) =>
  [settings, ...Object.values(settings.operations)].some(
    ({ fixed = {}, omit = [] }) => omit.length > 0 || Object.keys(fixed).length > 0,
  ),
);

/** The dotted name in an entry such as `body.meta.team`. */
export function fieldOf({ key }: PinEntry): string | undefined {
  return key.startsWith('body.') ? key.slice('body.'.length) : undefined;
}

export function namesBody(entry: PinEntry): boolean {
  return entry.key === 'body' || fieldOf(entry) !== undefined;
}

/** Orders entries for one name: an operation's own first, and then one that spells the name as the document does. */
export function strongestFirst<T extends { entry: PinEntry; exact: boolean }>(found: T[]): T[] {
  const strength = ({ entry, exact }: T) => (entry.specific ? 2 : 0) + (exact ? 1 : 0);
  return found.toSorted((a, b) => strength(b) - strength(a));
}

/** A pinned name in a place where the server does not send it. */
export function reservedFor(name: string, pin: Pin): ReservedName {
  return pin.kind === 'fixed' ? { name, value: pin.value } : { name };
}
