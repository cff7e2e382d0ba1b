import { useOpenDialog } from '../start/open.ts';
import { showTab } from '../state/store.ts';

const link = (text: string, onClick: () => void) => (
  <button type="button" className="link" onClick={onClick}>
    {text}
  </button>
);

const STEPS = Object.entries({
  open: <>{link('Open your document', () => useOpenDialog.setState({ shown: {} }))}, or paste it anywhere.</>,
  tick: <>Tick the tools that your task needs.</>,
  try: <>{link('Try one', () => showTab('try'))}, from samples or live.</>,
  connect: <>Press Connect to use them in your client.</>,
});

/** The steps from a document to a connected client, shown while an example is open. */
export function FirstSteps() {
  return (
    <aside
      aria-label="First steps"
      className="m-2 shrink-0 space-y-2 rounded-lg border bg-canvas p-3 text-xs [@media(height<600px)]:hidden"
    >
      <p className="font-semibold text-sm">From OpenAPI to an MCP server</p>
      <ol className="space-y-1.5">
        {STEPS.map(([name, step], index) => (
          <li key={name} className="flex gap-2">
            <span
              aria-hidden
              className="grid size-4.5 shrink-0 place-content-center rounded-full bg-accent-soft font-semibold text-2xs text-accent"
            >
              {index + 1}
            </span>
            <span>{step}</span>
          </li>
        ))}
      </ol>
    </aside>
  );
}
