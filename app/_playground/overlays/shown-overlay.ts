import { create } from 'zustand';
import { usePlayground } from '../state/store.ts';

/** The overlay that is open in a dialog, and the line to scroll to. */
export const useShownOverlay = create<{ name?: string; line?: number }>(() => ({}));

export function showOverlay(name?: string, line?: number): void {
  useShownOverlay.setState({ name, line });
  if (name) usePlayground.setState({ pane: 'document' });
}
