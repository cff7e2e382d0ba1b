import { type JsonObject, listOf, objectOf, own } from '../../base/json.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { PRUNED_MARK } from '../../mapping/restrictions/pruned.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import type { Entry } from './reserved-names.ts';
import { scalarText } from './styles.ts';

// PHP reads a dot in a name as `_`.
const OVERRIDE = /^(\s*[_.]method|x-http-method(-override)?|x-method-override)$/i;

/** Whether a POST of this tool could stand in for an operation that the caller lacks. */
export function mayOverride({ operation, catalog }: Tool, allows: CallContext['allows']): boolean {
  if (operation.method !== 'POST') return false;
  return allows !== undefined || catalog.skipped.length > 0 || catalog.document[PRUNED_MARK] !== undefined;
}

/** A method that the document itself gives for a name is part of the operation, as `GET` is for a search by POST. */
function isDocumented(method: unknown, schema: JsonObject): boolean {
  const given = ['POST', schema.default, schema.const, ...listOf(schema.enum), ...listOf(schema.examples)];
  return given.some((each) => typeof each === 'string' && each.toUpperCase() === scalarText(method).toUpperCase());
}

/** Rails, Laravel and Spring route a POST by the method that `_method` or a header names. */
export function refuseOverride(entries: Entry[], schemas: JsonObject, source: string): void {
  const found = entries.find(
    ([name, value]) => OVERRIDE.test(name) && !isDocumented(value, objectOf(own(schemas, name))),
  );
  if (!found) return;
  throw new Refusal(
    `${source}: \`${found[0]}\` would turn this POST into another operation, which may not be available here. Leave it out, and call that operation's own tool.`,
  );
}
