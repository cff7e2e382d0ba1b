import { engine } from '../engine/engine.ts';
import { showOverlay } from '../overlays/shown-overlay.ts';
import { usePlayground } from '../state/store.ts';
import { showError } from '../ui/toast.ts';

/** Scrolls the editor to a pointer or an operation. With `focus`, it also moves the focus there, or opens the overlay that wrote it. */
export function reveal(target: { pointer: string } | { key: string }, { focus }: { focus: boolean }): void {
  engine()
    .locate(target)
    .then((position) => {
      if (position?.file === undefined) return position && revealPosition(position, focus);
      if (focus) showOverlay(position.file, position.line);
    }, showError);
}

export function revealPosition({ line, column }: { line: number; column: number }, focus = true): void {
  usePlayground.setState({ reveal: { line, column, focus }, ...(focus && { pane: 'document' }) });
}

/** Shows an operation in the inspector and in the editor. */
export function choose(key: string, { stay = false } = {}): void {
  const { tab } = usePlayground.getState();
  usePlayground.setState({ selected: key, ...(!stay && { pane: 'inspector', tab: tab === 'try' ? tab : 'tool' }) });
  reveal({ key }, { focus: false });
}
