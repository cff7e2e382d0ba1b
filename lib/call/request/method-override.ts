import type { Tool } from '../../mapping/catalog.ts';
import { PRUNED_MARK } from '../../mapping/pruned.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import { scalarText } from './styles.ts';

// PHP reads a dot in a name as `_`.
const OVERRIDE = /^(\s*[_.]method|x-http-method(-override)?|x-method-override)$/i;

/** Whether a POST of this tool could stand in for an operation that the caller lacks. */
export function mayOverride({ operation, catalog }: Tool, allows: CallContext['allows']): boolean {
  if (operation.method !== 'POST') return false;
  return allows !== undefined || catalog.skipped.length > 0 || catalog.document[PRUNED_MARK] !== undefined;
}

/** Rails, Laravel and Spring route a POST by the method that `_method` or a header names. */
export function refuseOverride(entries: [string, unknown][], source: string): void {
  const found = entries.find(([name, value]) => OVERRIDE.test(name) && !/^post$/i.test(scalarText(value)));
  if (!found) return;
  throw new Refusal(
    `${source}: \`${found[0]}\` would turn this POST into another operation, which may not be available here. Leave it out, and call that operation's own tool.`,
  );
}
