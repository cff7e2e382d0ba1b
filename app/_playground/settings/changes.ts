import { own } from '../../../lib/base/json.ts';
import type { OperationSettings, Settings } from '../../../lib/settings/schema.ts';

/** Leaves out what says nothing, so that links and configs hold choices only. */
export function withoutBlanks<T extends object>(record: T): T {
  const isBlank = (value: unknown) =>
    value === undefined || (typeof value === 'object' && value !== null && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(record).filter(([, value]) => !isBlank(value))) as T;
}

export function withOperation(settings: Settings, entry: string, change: OperationSettings): Settings {
  const changed = withoutBlanks({ ...own(settings.operations, entry), ...change });
  return { ...settings, operations: withoutBlanks({ ...settings.operations, [entry]: changed }) };
}
