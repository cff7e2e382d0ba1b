/** What a person can decide in a review. Each decision is one step of the history. */
import { dropSetting, type SettingEntry } from '../../../lib/changes/edit-settings.ts';
import { engine } from '../engine/engine.ts';
import { setSettings, usePlayground } from '../state/store.ts';
import { editSettings } from '../state/sync.ts';
import { provideEarlier } from './earlier-version.ts';
import { decided } from './review.ts';

const { getState, setState } = usePlayground;

export function leaveOut(keys: string[]): void {
  setState(({ review }) => ({ review: review && decided(review, keys) }));
}

/** What still waits stays unticked. The next version is compared with this one. */
export function finishReview(): void {
  setState(({ review }) => ({ review: review && { since: review.since, waiting: {}, added: [], isFinished: true } }));
}

export function dropStale(stale: SettingEntry): void {
  setSettings(dropSetting(getState().settings, stale));
}

export async function moveStale(entries: SettingEntry[]): Promise<void> {
  await editSettings(async (present) => {
    const open = getState().review;
    if (!open) return { settings: present };
    let [settings, review] = [present, open];
    await provideEarlier(review.since);
    for (const stale of entries) {
      const { settings: moved, ...pending } = await engine().moveStale(review, settings, stale);
      [settings, review] = [moved, { ...review, ...pending }];
    }
    return { settings, review };
  });
}
