import type { Document } from '../document/document.ts';
import { own } from '../document/json.ts';
import type { ResolvedSettings } from '../settings/resolve.ts';
import type { OperationSettings } from '../settings/schema.ts';
import type { Operation } from './catalog.ts';
import type { Report } from './diagnostics.ts';

/** One operation being mapped. */
export interface Site {
  document: Document;
  settings: ResolvedSettings;
  /** Every operation of the document, for rules that look at how common something is. */
  operations: Operation[];
  operation: Operation;
  /** This operation's entry under `operations`. */
  chosen: OperationSettings;
  report: Report;
  /** Notes that an entry of a source-wide setting applied here, such as `fixed` and `owner`. */
  used(setting: string, entry: string): void;
}

export function operationSettings({ operations }: ResolvedSettings, { rawName, key }: Operation): OperationSettings {
  return { ...own(operations, rawName), ...own(operations, key) };
}
