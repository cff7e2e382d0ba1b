import { usePlayground } from '../state/store.ts';
import { useIsRefused } from './autosave.ts';
import { Question } from './question.tsx';
import { Unsaved } from './unsaved.tsx';
import { WantedDocument } from './wanted-document.tsx';

/** What the page needs to know from the person about the open API, or to tell them. */
export default function Notices() {
  const arrival = usePlayground((state) => state.arrival);
  const hasUnsaved = useIsRefused();
  return (
    <div className="max-h-[45dvh] shrink-0 space-y-2 overflow-y-auto border-b p-2">
      {hasUnsaved && <Unsaved />}
      {arrival?.wanted && !arrival.candidates && <WantedDocument {...arrival} />}
      {arrival?.candidates && <Question {...arrival} />}
    </div>
  );
}
