import { own } from '../../../lib/base/json.ts';
import type { OperationSettings } from '../../../lib/settings/schema.ts';
import { engine } from '../engine/engine.ts';
import { edit } from '../state/edits.ts';
import type { ToolDetail } from '../worker/tool-detail.ts';
import { withOperation } from './changes.ts';

/** Changes one operation's settings, under the name that they already have, if any. */
export function editOperation(
  { entry }: ToolDetail,
  change: (before: OperationSettings) => OperationSettings | Promise<OperationSettings>,
) {
  return edit(async ({ settings }) =>
    engine().checkSettings(withOperation(settings, entry, await change(own(settings.operations, entry) ?? {}))),
  );
}
