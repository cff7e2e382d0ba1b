import { counted } from '../../../lib/base/wording.ts';
import { type Arrival, usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { useAction } from '../ui/use-action.ts';
import { adopt } from './arrival.ts';
import { hasOwnSettings } from './list.ts';

/** Asks whether the open document is a version of a stored API. Until the answer it is an API of its own. */
export function Question({ candidates = [], settingsFrom }: Arrival) {
  const [isBusy, run] = useAction();
  const isBroken = usePlayground((state) => !state.overview || state.documentProblem !== undefined);
  const hasSettings = usePlayground(hasOwnSettings);
  return (
    <section aria-label="Which API is this?">
      <Notice tone="accent" title="Is this a new version of an API that you have?">
        <p>Until you say so, it has none of that API's settings, overlays or endpoints.</p>
        <ul className="space-y-1.5 pt-1.5">
          {candidates.map(({ id, name, shared, total }) => (
            <li key={id} className="flex flex-wrap items-center gap-1.5">
              <span className="mr-1.5">
                <span className="font-medium">{name}</span> shares {shared} of its {counted(total, 'operation')}.
              </span>
              <Button
                small
                disabled={isBusy || isBroken}
                onClick={() => run(() => adopt(id, { keepsApiSettings: true }))}
              >
                {hasSettings ? 'Yes, keep my settings' : 'Yes, a new version'}
              </Button>
              {hasSettings && (
                <Button small disabled={isBusy || isBroken} onClick={() => run(() => adopt(id))}>
                  {settingsFrom === 'link' ? "Yes, take the link's" : 'Yes, take the new ones'}
                </Button>
              )}
            </li>
          ))}
        </ul>
        <Button small className="mt-1.5" onClick={() => usePlayground.setState({ arrival: undefined })}>
          No, keep it separate
        </Button>
      </Notice>
    </section>
  );
}
