import { Compartment, type Extension } from '@codemirror/state';
import {
  Decoration,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
  MatchDecorator,
  placeholder,
  ViewPlugin,
} from '@codemirror/view';
import { showError } from '../ui/toast.ts';

const theme = EditorView.theme({
  '&': { height: '100%', fontSize: '12px', color: 'var(--color-ink)', backgroundColor: 'var(--color-surface)' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '19px', fontVariantLigatures: 'none' },
  '.cm-content': { padding: '8px 0', caretColor: 'var(--color-ink)' },
  '.cm-gutters': {
    backgroundColor: 'var(--color-surface)',
    color: 'var(--color-muted)',
    border: 'none',
    fontSize: '11px',
  },
  '.cm-lineNumbers .cm-gutterElement': { padding: '0 6px 0 12px' },
  '.cm-activeLine, .cm-activeLineGutter': {
    backgroundColor: 'color-mix(in srgb, var(--color-accent) 9%, transparent)',
  },
  '&.cm-focused .cm-activeLineGutter': { color: 'var(--color-accent)', boxShadow: 'inset 2px 0 var(--color-accent)' },
  '.cm-placeholder': { color: 'var(--color-muted)' },
  '.cm-problem': { backgroundColor: 'var(--color-bad-soft)', boxShadow: 'inset 2px 0 var(--color-bad)' },
  '.cm-panels': {
    backgroundColor: 'var(--color-canvas)',
    color: 'inherit',
    borderColor: 'var(--color-line)',
    zIndex: '10',
  },
  '.cm-textfield, .cm-button': {
    background: 'var(--color-surface)',
    border: '1px solid var(--color-line-strong)',
    borderRadius: '5px',
    fontSize: '12px',
  },
  '.cm-searchMatch': { backgroundColor: 'var(--color-warn-soft)', outline: '1px solid var(--color-warn)' },
});

const TOKENS = {
  comment: /(?<=^|\s)(?:#|\/\/)(?:\s.*|$)/,
  keyword:
    /"(?:[^"\\]|\\.){0,500}"(?=\s*:)|(?<=^\s{0,80}(?:- )?)[^\s"#{[-][^\s]{0,300}(?=:(?:\s|$))|(?<=[{,] )[\w$-]+(?=: )/,
  string: /"(?:[^"\\]|\\.)*"|(?<=[:[,-] ?)'[^']*'/,
  constant: /(?<=[:[,-] ?)(?:-?\d+(?:\.\d+)?|true|false|null)(?=\s*(?:[,\]}]|$))/,
};
const MARKS = Object.keys(TOKENS).map((name) =>
  Decoration.mark({ attributes: { style: `color: var(--code-token-${name})` } }),
);

/** Colours what is on screen, line by line. A parser would have to read 13 MB before it could colour the last line. */
const colours = new MatchDecorator({
  regexp: new RegExp(
    Object.values(TOKENS)
      .map(({ source }) => `(${source})`)
      .join('|'),
    'g',
  ),
  decoration: (match) => MARKS[match.slice(1).findIndex((group) => group !== undefined)] ?? null,
});

const colouring = ViewPlugin.define(
  (view) => ({
    marks: colours.createDeco(view),
    update(update) {
      if (update.docChanged || update.viewportChanged) this.marks = colours.createDeco(update.view);
    },
  }),
  { decorations: ({ marks }) => marks },
);

const editing = new Compartment();
let editingCommands: Extension | undefined;

/** Undo, search and key bindings are a third of the editor's code, and someone who only reads never needs them. */
function loadEditing(_: Event, view: EditorView): void {
  import('./editor-commands.ts').then(({ commands }) => {
    editingCommands = commands;
    if (editing.get(view.state) !== commands) view.dispatch({ effects: editing.reconfigure(commands) });
  }, showError);
}

/** Select All cannot wait for the lazy key bindings: a browser would select only the lines that are rendered. */
function selectAll(view: EditorView): boolean {
  view.dispatch({ selection: { anchor: 0, head: view.state.doc.length }, userEvent: 'select' });
  return true;
}

/** An editor for JSON and YAML. Tab is left alone, so that a keyboard can always leave it. */
export function editorSetup(isMinified: boolean): Extension {
  return [
    theme,
    // The visible part of one very long line may start inside a string, which would invert the colours.
    isMinified ? EditorView.lineWrapping : [colouring, highlightActiveLine(), highlightActiveLineGutter()],
    lineNumbers(),
    placeholder('Paste an OpenAPI document, as JSON or YAML'),
    keymap.of([{ key: 'Mod-a', run: selectAll }]),
    editing.of(editingCommands ?? []),
    EditorView.domEventObservers({ focus: loadEditing, pointerenter: loadEditing }),
    EditorView.contentAttributes.of({ 'aria-label': 'OpenAPI document', tabindex: '0' }),
  ];
}
