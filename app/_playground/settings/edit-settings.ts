import { own } from '../../../lib/base/json.ts';
import type { OperationSettings, Settings } from '../../../lib/settings/schema.ts';
import { engine } from '../engine/engine.ts';
import { setSettings, usePlayground, withoutBlanks } from '../state/store.ts';
import { synced } from '../state/sync.ts';
import type { Checked } from '../worker/settings-text.ts';
import type { ToolDetail } from '../worker/tool-detail.ts';

let queue: Promise<unknown> = Promise.resolve();

/** Queues edits, so that each starts from the result of the last. An edit applies once the worker has validated it. */
export function editSettings(check: (settings: Settings) => Promise<Checked>): Promise<string | undefined> {
  const draftId = usePlayground.getState().draft?.id;
  const edited = queue.then(async () => {
    await synced();
    const checked = await check(usePlayground.getState().settings);
    if ('problem' in checked) return checked.problem;
    if (usePlayground.getState().draft?.id === draftId) setSettings(withoutBlanks(checked.settings));
    await synced();
    return undefined;
  });
  queue = edited.catch(() => 'The caller gets the failure.');
  return edited;
}

/** Changes one operation's settings, under the name that they already have, if any. */
export function editOperation(
  { entry }: ToolDetail,
  change: (before: OperationSettings) => OperationSettings | Promise<OperationSettings>,
) {
  return editSettings(async ({ operations, ...settings }) => {
    const before = own(operations, entry) ?? {};
    const changed = withoutBlanks({ ...operations, [entry]: withoutBlanks({ ...before, ...(await change(before)) }) });
    return engine().checkSettings({ ...settings, operations: changed });
  });
}
