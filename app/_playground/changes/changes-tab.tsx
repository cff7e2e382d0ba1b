import { ArrowRight, Check, Undo2 } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { counted } from '../../../lib/base/wording.ts';
import type { Comparison } from '../../../lib/changes/comparison.ts';
import { comparisonSummary } from '../../../lib/changes/text.ts';
import { engine } from '../engine/engine.ts';
import { openVersion } from '../state/drafts.ts';
import { usePlayground } from '../state/store.ts';
import { synced } from '../state/sync.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { formatNumber } from '../ui/numbers.ts';
import { Pending } from '../ui/pending.tsx';
import { isAbort, showError } from '../ui/toast.ts';
import { finishReview } from './decisions.ts';
import type { VersionReview } from './review.ts';
import { OtherChanges, StaleSettings, WaitingTools } from './sections.tsx';
import { provideEarlier } from './start-review.ts';

export default function ChangesTab() {
  const review = usePlayground((state) => state.review);
  const draftId = usePlayground((state) => state.draft?.id);
  return review && <Review key={draftId} review={review} />;
}

/** The latest comparison. It stays while the next is made, so that nothing flickers. */
function useComparison() {
  const overview = usePlayground((state) => state.overview);
  const waiting = usePlayground((state) => state.review?.waiting);
  const [answer, setAnswer] = useState<{ comparison?: Comparison; isKnown?: boolean; error?: string }>({});
  // biome-ignore lint/correctness/useExhaustiveDependencies: the worker compares what these stand for
  useEffect(() => {
    let wanted = true;
    async function compare() {
      await synced();
      const { review } = usePlayground.getState();
      if (!review || !wanted) return;
      await provideEarlier(review.since);
      const compared = wanted && (await engine().compareVersions(review));
      if (compared && wanted) setAnswer(compared);
    }
    compare().catch((error) => wanted && !isAbort(error) && setAnswer({ error: messageOf(error) }));
    return () => {
      wanted = false;
    };
  }, [overview, waiting]);
  return answer;
}

function Review({ review }: { review: VersionReview }) {
  const { comparison, isKnown, error } = useComparison();
  const previousVersion = usePlayground((state) => state.previousVersion);
  const root = useRef<HTMLDivElement>(null);
  const focused = useRef<Element>(null);
  // A decision removes its own button, which would send the keyboard back to the top of the page.
  useEffect(() => {
    if (focused.current?.isConnected === false && document.activeElement === document.body)
      root.current?.focus({ preventScroll: true });
  });
  if (!comparison) return <Pending error={error}>Comparing the versions</Pending>;

  const waiting = Object.keys(review.waiting).length;
  return (
    <section
      ref={root}
      aria-label="Review of the changes"
      tabIndex={-1}
      onFocus={(event) => (focused.current = event.target)}
      className="flex min-h-full flex-col outline-none"
    >
      <div className="flex-1 space-y-5 p-4">
        {isKnown ? (
          <Summary comparison={comparison} waiting={waiting} />
        ) : (
          <Notice tone="warn" title="There is nothing to compare with">
            The earlier version has an error, or has been deleted.
          </Notice>
        )}
        <StaleSettings entries={comparison.staleSettings} />
        <WaitingTools review={review} tools={isKnown ? comparison.tools : []} />
        {isKnown && <OtherChanges review={review} comparison={comparison} />}
      </div>
      <div className="sticky bottom-0 flex flex-wrap items-center justify-between gap-2 border-t bg-canvas px-2 py-1">
        {previousVersion && (
          <Button small variant="ghost" icon={Undo2} onClick={() => openVersion(previousVersion).catch(showError)}>
            Previous version
          </Button>
        )}
        {review.isFinished ? (
          <p role="status" className="flex items-center gap-1 px-2 text-good text-xs">
            <Check aria-hidden size={14} /> Reviewed
          </p>
        ) : (
          <Button small variant={waiting > 0 ? 'secondary' : 'primary'} onClick={finishReview}>
            {waiting > 0 ? `Finish, leaving out ${counted(waiting, 'tool')}` : 'Finish the review'}
          </Button>
        )}
      </div>
    </section>
  );
}

function Summary({ comparison, waiting }: { comparison: Comparison; waiting: number }) {
  const { before, after } = comparison;
  const sizeOf = (what: 'tools' | 'tokens') => [before, after].map((version) => formatNumber(version[what] ?? 0));
  return (
    <div className="space-y-2">
      <dl className="flex flex-wrap gap-x-8 gap-y-2 rounded-lg border bg-canvas px-3 py-2.5">
        <FromTo label="Version" values={[before.version, after.version]} />
        <FromTo label="Tools" values={sizeOf('tools')} />
        <FromTo label="Tokens" values={sizeOf('tokens')} />
      </dl>
      <p className="text-muted text-xs">
        {comparisonSummary(comparison)}
        {waiting > 0 && ` This counts the ${waiting === 1 ? 'tool that waits' : 'tools that wait'} for you.`}
      </p>
    </div>
  );
}

function FromTo({ label, values: [before, after] }: { label: string; values: ReactNode[] }) {
  return (
    <div className="min-w-0">
      <dt className="text-2xs text-muted">{label}</dt>
      <dd className="wrap-anywhere flex items-center gap-1.5 font-semibold tabular-nums">
        {before !== after && (
          <>
            <span className="font-normal text-muted">{before || 'none'}</span>
            <ArrowRight role="img" aria-label="to" size={12} className="shrink-0 text-muted" />
          </>
        )}
        {after || 'none'}
      </dd>
    </div>
  );
}
