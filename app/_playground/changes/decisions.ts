/** What a person can decide in a review. Each decision is one step of the history. */
import { dropSetting, type SettingEntry } from '../../../lib/changes/edit-settings.ts';
import { engine } from '../engine/engine.ts';
import { edit } from '../state/edits.ts';
import { decided } from './review.ts';
import { provideEarlier } from './start-review.ts';
import type { Withheld } from './withhold.ts';

export function leaveOut(keys: string[]): void {
  void edit(({ review }) => ({ review: review && decided(review, keys) }));
}

/** What still waits stays unticked. The next version is compared with this one. */
export function finishReview(): void {
  void edit(({ review }) => ({ review: review && { since: review.since, waiting: {}, added: [], isFinished: true } }));
}

export function dropStale(stale: SettingEntry): void {
  void edit(({ settings }) => ({ settings: dropSetting(settings, stale) }));
}

export async function moveStale(entries: SettingEntry[]): Promise<void> {
  await edit(async ({ settings, review }) => {
    if (!review) return {};
    await provideEarlier(review.since);
    for (const stale of entries) {
      const { settings: moved, ...pending }: Withheld = await engine().moveStale(review, settings, stale);
      [settings, review] = [moved, { ...review, ...pending }];
    }
    return { settings, review };
  });
}
