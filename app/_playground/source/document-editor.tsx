import { type ChangeSet, Compartment, EditorState, Prec, type Text } from '@codemirror/state';
import { Decoration, EditorView, keymap } from '@codemirror/view';
import { useEffect, useRef } from 'react';
import { isPastedOverlay, openPasted } from '../start/open.ts';
import { changeText, goBack } from '../state/drafts.ts';
import { type PlaygroundState, usePlayground } from '../state/store.ts';
import { showError } from '../ui/toast.ts';
import { editorSetup } from './editor-setup.ts';
import { isMinified } from './minified.ts';

/** A text longer than this is parsed again only after a pause in typing. */
const LARGE_CHARS = 200_000;
const PAUSE_MS = 400;
const WHOLE_DOCUMENT = /^[\s{]{0,8}["']?(openapi|swagger)["']?\s*:[\s\S]*\binfo\b/m;
const PATHS = /^paths\s*:|"paths"\s*:/m;

const problemLine = new Compartment();

export default function DocumentEditor() {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => mountEditor(parent.current as HTMLElement), []);
  return <div ref={parent} className="min-h-0 flex-1" />;
}

function mountEditor(parent: HTMLElement): () => void {
  const view = new EditorView({ parent });
  /** The draft that the editor's text was made from. Each text that comes from elsewhere gets a new object. */
  let shown: { revision?: string } = {};
  let opened: Text | undefined;
  let pause: ReturnType<typeof setTimeout> | undefined;

  function endPause(): void {
    clearTimeout(pause);
    if (pause) usePlayground.setState({ flushText: undefined });
    pause = undefined;
  }

  function commit(text = view.state.doc, replaces = false): void {
    endPause();
    void changeText(shown, text, replaces);
  }

  /** The editor keeps its history, so undoing this gives the old text, which is then recognised. */
  function startOver(before: Text): void {
    if (pause) commit(before);
    commit(view.state.doc, true);
  }

  /** With no edit left to undo, the next step back is the paste that opened this text. */
  function undoOpening(): boolean {
    if (!usePlayground.getState().back || !(opened && view.state.doc.eq(opened))) return false;
    goBack().catch(showError);
    return true;
  }

  const flush = () => void (pause && commit());

  const extensions = [
    problemLine.of([]),
    Prec.high(keymap.of([{ key: 'Mod-z', run: undoOpening }])),
    EditorView.updateListener.of(({ docChanged, changes, startState, state }) => {
      if (!docChanged) return;
      if (replacesDocument(changes, startState.doc)) return startOver(startState.doc);
      clearTimeout(pause);
      if (state.doc.length < LARGE_CHARS) return commit();
      pause = setTimeout(() => commit(), PAUSE_MS);
      usePlayground.setState({ flushText: commit });
    }),
    EditorView.domEventHandlers({
      blur: flush,
      paste({ clipboardData }) {
        const text = clipboardData?.getData('text/plain') ?? '';
        const { from, to } = view.state.selection.main;
        const isWhole = WHOLE_DOCUMENT.test(text.slice(0, 2000)) || isPastedOverlay(text);
        if (!text || !(to - from === view.state.doc.length || isWhole)) return false;
        openPasted(text).catch(showError);
        return true;
      },
    }),
  ];

  let before: Partial<PlaygroundState> = {};
  function follow(): void {
    const state = usePlayground.getState();
    const { draft, reveal, documentProblem } = state;
    const isOther = draft !== undefined && draft.revision !== shown.revision;
    if (isOther) {
      endPause();
      shown = { revision: draft.revision };
      view.setState(
        EditorState.create({
          doc: draft.text,
          extensions: [editorSetup(isMinified(draft.text)), extensions],
        }),
      );
      opened = view.state.doc;
      view.scrollDOM.scrollTo(0, 0);
    }
    if (isOther || documentProblem !== before.documentProblem) markProblem(view, documentProblem?.position);
    if (reveal && reveal !== before.reveal) goTo(view, reveal);
    // On a narrow screen the editor was hidden, and could not scroll, when the tool was chosen.
    else if (reveal && !reveal.focus && state.pane === 'document' && before.pane !== 'document') goTo(view, reveal);
    before = state;
  }

  // In a task of its own: handing a large text to the worker and to the editor at once would stall the page.
  let following: ReturnType<typeof setTimeout> | undefined;
  const unsubscribe = usePlayground.subscribe(() => {
    clearTimeout(following);
    following = setTimeout(follow);
  });
  follow();
  return () => {
    flush();
    unsubscribe();
    clearTimeout(following);
    view.destroy();
  };
}

/** All of the text goes, or most of it along with its `paths`. What takes its place is no edit of that document. */
function replacesDocument(changes: ChangeSet, before: Text): boolean {
  let removed = '';
  changes.iterChangedRanges((from, to) => {
    removed += before.sliceString(from, to);
  });
  return removed.length > before.length / 2 && (removed.length === before.length || PATHS.test(removed));
}

/** The text may have become shorter since the position was found. */
function offsetOf(text: Text, { line, column }: { line: number; column: number }): number {
  const { from, to } = text.line(Math.min(line, text.lines));
  return Math.min(from + column - 1, to);
}

function markProblem(view: EditorView, position?: { line: number }): void {
  const mark = Decoration.line({ class: 'cm-problem' });
  const marks = EditorView.decorations.compute(['doc'], ({ doc }) =>
    Decoration.set(position ? [mark.range(offsetOf(doc, { ...position, column: 1 }))] : []),
  );
  view.dispatch({ effects: problemLine.reconfigure(marks) });
}

function goTo(view: EditorView, { focus, ...position }: NonNullable<PlaygroundState['reveal']>): void {
  const anchor = offsetOf(view.state.doc, position);
  view.dispatch({
    selection: { anchor },
    effects: EditorView.scrollIntoView(anchor, { y: 'start', yMargin: 64, xMargin: 200 }),
  });
  if (focus) view.focus();
}
