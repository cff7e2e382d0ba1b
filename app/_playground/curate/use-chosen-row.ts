import { usePlayground } from '../state/store.ts';
import type { Row } from '../worker/views.ts';

/** The chosen operation, or else the first tool. */
export function useChosenRow(): Row | undefined {
  return usePlayground(({ overview, selected }) => {
    const rows = overview?.rows ?? [];
    return rows.find(({ key }) => key === selected) ?? rows.find(({ on }) => on) ?? rows[0];
  });
}
