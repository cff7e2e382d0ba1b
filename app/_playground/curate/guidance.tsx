import clsx from 'clsx';
import { counted } from '../../../lib/base/wording.ts';
import { lazyPart } from '../shell/lazy-part.tsx';
import { changeSettings } from '../state/edits.ts';
import { showTab, usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { FirstSteps } from './first-steps.tsx';
import { tick } from './ticks.ts';

const UnmatchedNotice = lazyPart(() => import('../settings/unmatched-notice.tsx'));

/** The lowest tool count at which some client starts to drop tools. */
const MANY_TOOLS = 40;
/** Below the list, so that no row moves under the pointer when a notice comes or goes. */
const PLACE = 'm-2 max-h-44 shrink-0 overflow-auto';

export const SEARCH_ID = 'tool-search';

function startFromNone(): void {
  tick({ action: 'only', keys: [] });
  document.getElementById(SEARCH_ID)?.focus();
}

/** On a narrow screen the document, and so its error, is in another pane. */
export function DocumentLink() {
  return (
    <button type="button" className="link lg:hidden" onClick={() => usePlayground.setState({ pane: 'document' })}>
      See why
    </button>
  );
}

/** Shows only the most important notice about the list. */
export function Guidance() {
  const overview = usePlayground((state) => state.overview);
  const isStale = usePlayground((state) => state.documentProblem !== undefined);
  const isUncurated = usePlayground(({ settings }) => !settings.include && !settings.exclude && !settings.disclosure);
  const isExample = usePlayground((state) => state.draft?.pristine === 'example');
  const isEmpty = usePlayground((state) => state.draft?.text === '');
  const waiting = usePlayground(({ review }) => Object.keys(review?.waiting ?? {}).length);
  const isUnreviewed = usePlayground(({ review }) => review !== undefined && !review.isFinished);
  const isReviewShown = usePlayground((state) => state.tab === 'changes');
  if (!overview) return null;

  if (isStale) {
    return (
      <Notice tone="warn" className={PLACE}>
        {isEmpty ? 'The editor is empty.' : 'The document cannot be read as it is now.'} This is the last good preview.{' '}
        <DocumentLink />
      </Notice>
    );
  }
  const [problem] = overview.settingsProblems;
  if (problem) {
    return (
      <Notice
        tone="bad"
        title="A server would refuse to start"
        className={PLACE}
        actions={
          <>
            {problem.includes('unsupported: skip') && (
              <Button small onClick={() => changeSettings({ unsupported: 'skip' })}>
                Skip unsupported operations
              </Button>
            )}
            <Button small onClick={() => showTab('settings')}>
              Open settings
            </Button>
          </>
        }
      >
        {problem}
      </Notice>
    );
  }
  // The review knows the earlier version, and so has better advice on an entry that matches nothing.
  if (isUnreviewed && (waiting > 0 || overview.unmatched[0])) {
    return (
      <Notice
        tone="warn"
        title={
          waiting > 0
            ? `${counted(waiting, 'tool')} ${waiting === 1 ? 'waits' : 'wait'} for you`
            : 'A setting no longer applies'
        }
        className={clsx(PLACE, isReviewShown && 'lg:hidden')}
        actions={
          <Button small onClick={() => showTab('changes')}>
            Review the changes
          </Button>
        }
      />
    );
  }
  if (overview.unmatched[0]) return <UnmatchedNotice unmatched={overview.unmatched[0]} className={PLACE} />;
  if (isExample) return <FirstSteps />;
  if (overview.toolCount <= MANY_TOOLS || !isUncurated) return null;
  return (
    <Notice
      tone="accent"
      title={`${counted(overview.toolCount, 'tool')} are a lot for a model`}
      className={PLACE}
      actions={
        <>
          <Button small variant="primary" onClick={startFromNone}>
            Start from none
          </Button>
          <Button small onClick={() => changeSettings({ disclosure: 'search' })}>
            Keep all, behind search
          </Button>
        </>
      }
    >
      Models choose best among a few. Start from none, search for your task and tick what it needs. Then try a tool and
      connect.
    </Notice>
  );
}
