import type { Json } from '../../../lib/base/json.ts';
import { engine } from '../engine/engine.ts';
import { editOperation } from '../settings/edit-settings.ts';
import { edit } from '../state/edits.ts';
import type { FixedView, ToolDetail } from '../worker/tool-detail.ts';

export const SCOPES = { tool: 'This tool', all: 'All tools' };

/** Sets a fixed argument, or removes it when the value is undefined. */
export function fix(detail: ToolDetail, scope: FixedView['scope'], name: string, value?: Json) {
  const changed = <T>(fixed: Record<string, T> = {}) =>
    Object.fromEntries([
      ...Object.entries(fixed).filter(([other]) => other !== name),
      ...(value === undefined ? [] : [[name, value]]),
    ]);
  if (scope === 'tool') return editOperation(detail, ({ fixed }) => ({ fixed: changed(fixed) }));
  return edit(({ settings }) => engine().checkSettings({ ...settings, fixed: changed(settings.fixed) }));
}
