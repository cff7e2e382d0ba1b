import { own, put } from '../base/json.ts';
import type { Document } from '../document/document.ts';
import type { ResolvedSettings } from '../settings/resolve.ts';
import type { OperationSettings, Settings } from '../settings/schema.ts';
import type { Operation, Tool } from './catalog.ts';
import type { Report } from './diagnostics.ts';
import { respelledAt } from './restrictions/patterns.ts';

/** One operation being mapped. */
export interface OperationContext {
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

/** Two entries for one operation. The second wins, but neither loses a restriction. */
function merged(under: OperationSettings | undefined, over: OperationSettings | undefined): OperationSettings {
  if (!under || !over) return { ...under, ...over };
  const [fixed, omit] = [{ ...under.fixed, ...over.fixed }, [...(under.omit ?? []), ...(over.omit ?? [])]];
  return { ...under, ...over, fixed, omit };
}

export function operationSettings({ operations }: ResolvedSettings, { rawName, key }: Operation): OperationSettings {
  return merged(own(operations, rawName), own(operations, key));
}

/** The key under `operations` where a change to this operation takes effect: its strongest entry, or a new one. */
export function strongestEntry(
  written: Settings['operations'] = {},
  operations: readonly Operation[],
  operation: Operation,
): string {
  const respelled = Object.keys(written).filter((id) => respelledAt(operations, id).includes(operation));
  return [operation.key, ...respelled, operation.rawName].find((id) => own(written, id)) ?? operation.key;
}

/** The `operations` setting, with each route also under the placeholder names that the document gives it. */
export function withRespelledRoutes(
  written: ResolvedSettings['operations'],
  operations: readonly Operation[],
  used: OperationContext['used'],
): ResolvedSettings['operations'] {
  const all = { ...written };
  for (const [id, chosen] of Object.entries(written)) {
    for (const { key } of respelledAt(operations, id)) {
      put(all, key, merged(chosen, own(all, key)));
      used('operations', id);
    }
  }
  return all;
}

/** Whether `validate: false` holds for this operation. */
export function isUnchecked({ settings, chosen }: Pick<OperationContext, 'settings' | 'chosen'>): boolean {
  return !(chosen.validate ?? settings.validate);
}

/** Whether `validate: false` is set for the source or for any of its operations. */
export function isAnyUnchecked(settings: Pick<Settings, 'validate' | 'operations'>): boolean {
  return [settings, ...Object.values(settings.operations ?? {})].some(({ validate }) => validate === false);
}

/** To find a tool's server and credentials without planning it, which would build its schemas. */
export function contextOf({
  catalog: { document, settings, operations },
  operation,
}: Pick<Tool, 'catalog' | 'operation'>): OperationContext {
  const chosen = operationSettings(settings, operation);
  return { document, settings, operations, operation, chosen, report() {}, used() {} };
}
