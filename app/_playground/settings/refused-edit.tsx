import { showTab, usePlayground } from '../state/store.ts';
import { type Field, labelOf, takenBack } from '../state/typed.ts';
import { Button } from '../ui/button.tsx';
import { ToneIcon } from '../ui/notice.tsx';

const { setState } = usePlayground;

function goTo(field: Field): void {
  setState({ sought: field, ...(field.kind === 'operation' && { selected: field.key }) });
  showTab(field.kind === 'operation' ? 'tool' : 'settings');
}

/** A bar under every pane, for as long as an edit is refused. */
export default function RefusedEdit({ field }: { field: Field }) {
  return (
    <section
      aria-label="Refused edit"
      className="flex shrink-0 flex-wrap items-center justify-end gap-x-3 gap-y-1.5 border-t bg-bad-soft px-3 py-2 text-xs"
    >
      <p role="status" className="wrap-anywhere flex gap-2 max-sm:w-full">
        <ToneIcon tone="bad" />
        <span>
          <strong className="font-semibold">Your edit of {labelOf(field)} was not applied.</strong> Calls, links,
          exports and endpoints wait until you fix it or take it back.
        </span>
      </p>
      <div className="flex gap-1.5">
        <Button small onClick={() => goTo(field)}>
          Go to it
        </Button>
        <Button small onClick={() => setState((state) => takenBack(state, field))}>
          Take it back
        </Button>
      </div>
    </section>
  );
}
