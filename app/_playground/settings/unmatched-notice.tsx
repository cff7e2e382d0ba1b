import { canMoveSetting, dropSetting, moveSetting } from '../../../lib/changes/edit-settings.ts';
import type { Unmatched } from '../../../lib/mapping/catalog.ts';
import { edit } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { Prose } from '../ui/prose.tsx';
import { showError } from '../ui/toast.ts';

/** A restriction that matches nothing, with buttons to replace or remove it. */
export default function UnmatchedNotice({ unmatched, className }: { unmatched: Unmatched; className?: string }) {
  const { path, entry, message, successor } = unmatched;
  const settings = usePlayground((state) => state.settings);
  const stale = { setting: path.slice(0, -1).map(String), entry, successor };
  async function move(): Promise<void> {
    const { review } = usePlayground.getState();
    // In a review, a move also decides which tools wait.
    if (review && !review.isFinished) await (await import('../changes/decisions.ts')).moveStale([stale]);
    else await edit((state) => ({ settings: moveSetting(state.settings, stale) }));
  }
  return (
    <Notice
      tone="bad"
      title={<Prose text={`An entry of \`${stale.setting.join('.')}\` would stop a server`} />}
      className={className}
      actions={
        <>
          {canMoveSetting(settings, stale) && (
            <Button small className="max-w-full" onClick={() => move().catch(showError)}>
              <span className="truncate">Use {successor}</span>
            </Button>
          )}
          <Button small onClick={() => edit((state) => ({ settings: dropSetting(state.settings, stale) }))}>
            Remove the entry
          </Button>
        </>
      }
    >
      {message}
    </Notice>
  );
}
