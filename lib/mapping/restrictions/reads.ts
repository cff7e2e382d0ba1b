// Whether an operation reads or writes. It is decided once, as `Operation.safe`, and everything else asks that.

import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { Operation } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { overridesOf } from '../vendors/extensions.ts';
import { matchPatterns } from './patterns.ts';

/** Any preset believes a document that says "this writes". The opposite grants access, so it must be beyond doubt. */
function hintedSafe(operation: Operation, { rules }: ResolvedSettings): boolean | undefined {
  const { readOnlyHint, destructiveHint } = overridesOf(operation).annotations ?? {};
  if (!readOnlyHint) return readOnlyHint;
  return rules.vendorExtensions && !destructiveHint ? true : undefined;
}

/** Corrects what the methods say, in place. `writes` beats `reads`, and either beats the document's hint. */
export function classify(operations: Operation[], settings: ResolvedSettings, used: OperationContext['used']): void {
  // Where a pattern leaves a doubt, `reads` takes the narrower reading and `writes` the wider.
  const matchReads = matchPatterns(settings.reads, operations, 'reads');
  const matchWrites = matchPatterns(settings.writes, operations, 'writes');
  const hasPatterns = settings.reads.length + settings.writes.length > 0;
  const chosenSafe = (operation: Operation) => {
    const [reads, writes] = [matchReads(operation), matchWrites(operation)];
    for (const pattern of reads) used('reads', pattern);
    for (const pattern of writes) used('writes', pattern);
    return reads.length + writes.length > 0 ? writes.length === 0 : undefined;
  };
  for (const operation of operations) {
    const chosen = hasPatterns ? chosenSafe(operation) : undefined;
    const safe = chosen ?? hintedSafe(operation, settings);
    if (safe === undefined) continue;
    operation.safe = safe;
    operation.classifiedBy = chosen === undefined ? 'hint' : 'setting';
  }
}

/** Why an operation counts as a write, as a clause. */
export function whyWrite({ classifiedBy, method }: Operation): string {
  if (classifiedBy === 'setting') return 'it matches `writes`';
  return classifiedBy === 'hint' ? 'the document marks it as a write' : `${method} is not a safe method`;
}
