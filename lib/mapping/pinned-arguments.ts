import type { Json } from '../document/json.ts';
import type { Site } from './site.ts';

export type Pin = { kind: 'fixed'; value: Json } | { kind: 'omit' };

/** One entry of `fixed` or `omit`. */
export interface PinEntry {
  key: string;
  pin: Pin;
  /** Set for this operation, not for the whole source. */
  specific: boolean;
}

/** The entries that may apply to an operation, strongest first. */
export function pinEntries({ settings, chosen }: Site): PinEntry[] {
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
