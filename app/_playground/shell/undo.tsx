import { Redo2, Undo2 } from 'lucide-react';
import { useStore } from 'zustand';
import { whenSynced } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { IconButton } from '../ui/button.tsx';

const history = usePlayground.temporal;
const go = (way: 'undo' | 'redo') => whenSynced(() => history.getState()[way]());

export function UndoButtons() {
  const canUndo = useStore(history, (state) => state.pastStates.length > 0);
  const canRedo = useStore(history, (state) => state.futureStates.length > 0);
  return (
    <>
      <IconButton label="Undo" icon={Undo2} disabled={!canUndo} onClick={() => go('undo')} />
      <IconButton label="Redo" icon={Redo2} disabled={!canRedo} onClick={() => go('redo')} />
    </>
  );
}

/** Whether the event comes from a text field, which handles its own undo and paste. */
export function isInTextField({ target }: Event): boolean {
  const textual = 'textarea, [contenteditable], input:not([type=checkbox], [type=radio])';
  return target instanceof Element && target.closest(textual) !== null;
}

export function listenForUndo(): () => void {
  const onKeyDown = (event: KeyboardEvent) => {
    if (!(event.metaKey || event.ctrlKey) || event.key.toLowerCase() !== 'z' || isInTextField(event)) return;
    event.preventDefault();
    void go(event.shiftKey ? 'redo' : 'undo');
  };
  addEventListener('keydown', onKeyDown);
  return () => removeEventListener('keydown', onKeyDown);
}
