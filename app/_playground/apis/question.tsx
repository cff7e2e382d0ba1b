import { counted } from '../../../lib/base/wording.ts';
import { edit, useBlocked, whenSettled } from '../state/edits.ts';
import { type Arrival, usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { useAction } from '../ui/use-action.ts';
import { adopt } from './arrival.ts';
import { hasOwnSettings } from './list.ts';

/** By where the open document's settings came from: to keep the API's, and to replace them. */
const ANSWERS = {
  link: ['Yes, keep my settings', "Yes, take the link's"],
  file: ['Yes, keep my settings', "Yes, take the config's"],
  page: ['Yes, with its earlier settings', 'Yes, with those made here'],
};

/** Asks whether the open document is a version of a stored API. Until the answer it is an API of its own. */
export function Question({ candidates = [], settingsFrom }: Arrival) {
  const [isBusy, run] = useAction();
  const isBlocked = useBlocked() !== undefined;
  const hasSettings = usePlayground(hasOwnSettings);
  const [keeping, taking] = ANSWERS[settingsFrom ?? 'page'];
  // Text that is still being typed belongs to the document as it is now, and would be left behind.
  const join = (id: string, keepsApiSettings: boolean) => run(() => whenSettled(() => adopt(id, keepsApiSettings)));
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
              <Button small disabled={isBusy || isBlocked} onClick={() => join(id, true)}>
                {hasSettings ? keeping : 'Yes, a new version'}
              </Button>
              {hasSettings && (
                <Button small disabled={isBusy || isBlocked} onClick={() => join(id, false)}>
                  {taking}
                </Button>
              )}
            </li>
          ))}
        </ul>
        <Button small className="mt-1.5" onClick={() => edit(() => ({ arrival: undefined }))}>
          No, keep it separate
        </Button>
      </Notice>
    </section>
  );
}
