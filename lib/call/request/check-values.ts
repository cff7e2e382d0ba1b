import { type JsonObject, listOf, objectOf, own } from '../../base/json.ts';
import { isJsonType } from '../../base/media-type.ts';
import { oncePer } from '../../base/once.ts';
import type { BodyPlan, ParameterPlan, ReservedName, Tool } from '../../mapping/catalog.ts';
import { parameterVanishes } from '../../mapping/inputs/empty-values.ts';
import { EACH_ITEM } from '../../mapping/restrictions/pinned-fields.ts';
import { PRUNED_MARK } from '../../mapping/restrictions/usage.ts';
import { looseParts } from '../../mapping/restrictions/wire-names.ts';
import type { Arguments } from '../arguments/check-arguments.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import { isWrite } from '../write-status.ts';
import { fieldsSent, vanishing } from './body.ts';
import { argumentOf, type Given } from './path.ts';
import { type Entry, refuseReserved, refuseReservedInJson } from './reserved-names.ts';
import { scalarText } from './styles.ts';
import { checkUndeclared } from './undeclared-arguments.ts';

// PHP reads a dot in a name as `_`, and Rack drops the brackets around one.
const OVERRIDE = /^[\s[\]]*([_.]method|x-http-method(-override)?|x-method-override)([[\]].*)?$/is;

/** Whether a POST of this tool could stand in for an operation that the caller lacks. */
function mayOverride({ operation, catalog }: Tool, allows: CallContext['allows']): boolean {
  if (operation.method !== 'POST') return false;
  // A POST that counts as a read may not become a write.
  return (
    operation.safe || allows !== undefined || catalog.skipped.length > 0 || catalog.document[PRUNED_MARK] !== undefined
  );
}

/** A method that the document itself gives for a name is part of the operation, as `GET` is for a search by POST. */
function isDocumented(method: unknown, schema: JsonObject): boolean {
  const given = ['POST', schema.default, schema.const, ...listOf(schema.enum), ...listOf(schema.examples)];
  return given.some((each) => typeof each === 'string' && each.toUpperCase() === scalarText(method).toUpperCase());
}

/** Rails, Laravel and Spring route a POST by the method that `_method` or a header names. */
function refuseOverride(entries: Entry[], schemas: JsonObject, source: string): void {
  const found = entries.find(
    ([name, value]) => OVERRIDE.test(name) && !isDocumented(value, objectOf(own(schemas, name))),
  );
  if (!found) return;
  throw new Refusal(
    `${source}: \`${found[0]}\` would turn this POST into another operation, which may not be available here. Leave it out, and call that operation's own tool.`,
  );
}

/** The keys of an object become names of their own, or parts of a name, and must not take one that is reserved. */
function checkReserved(tool: Tool, parameter: ParameterPlan, argument: unknown, sent: () => Entry[]): void {
  const { name, style, mediaType } = parameter;
  const { reserved } = tool.plan();
  if (reserved.length === 0) return;
  const isWhole = parameter.in === 'querystring';
  if (typeof argument !== 'object' && !isWhole && !/[;{[<]/.test(scalarText(argument))) return;
  const source = argumentOf(parameter);
  if (isWhole && isJsonType(mediaType ?? '')) refuseReservedInJson(argument, reserved, source);

  const isDeep = style === 'deepObject';
  const isOwn = ([key]: Entry) => !isWhole && (key === name || (isDeep && key.startsWith(`${name}[`)));
  const entries = sent();
  const spread = entries.filter((entry) => !isOwn(entry));
  refuseReserved(spread, reserved, source);

  // The parameter's own name was judged when it became an argument, so only what lies inside it is left.
  const inside = reserved.filter((each) => looseParts(each.name).length > looseParts(name).length);
  if (isDeep) {
    refuseReserved(entries.filter(isOwn), inside, source);
    return;
  }
  const unshared = inside.map((each) => ({ ...each, keys: undefined }));
  refuseReserved([[name, argument]], unshared, source);
}

/** Many servers merge the query into the body, so a query parameter may not repeat a pinned field. */
const pinnedFields = oncePer(({ fixedFields, omittedFields }: BodyPlan): ReservedName[] =>
  [...fixedFields, ...omittedFields.map((path) => ({ path }))].flatMap(({ path, ...pin }) =>
    path.includes(EACH_ITEM) ? [] : { name: path.join('.'), ...pin },
  ),
);

/** A write that loses its filter hits everything. A read may go without an optional value that is empty. */
function checkKept(tool: Tool, parameter: ParameterPlan, value: unknown, isRequired: boolean): void {
  if ((isRequired || isWrite(tool)) && parameterVanishes(parameter, value))
    throw vanishing(argumentOf(parameter), isRequired);
}

/** Refuses a caller's values that would vanish, set a reserved name or change the method. A body checks its own fields. */
export function checkValues(
  tool: Tool,
  values: Given[],
  args: Arguments,
  entriesSent: (given: Given) => Entry[],
  allows: CallContext['allows'],
): void {
  const { schema, body, unchecked } = tool.plan();
  const schemas = objectOf(schema.properties);
  const checksMethod = unchecked !== undefined || mayOverride(tool, allows);
  for (const given of values) {
    const { parameter } = given;
    if (parameter.value.from === 'fixed')
      checkKept(tool, parameter, parameter.value.value, parameter.source.required === true);
    if (parameter.value.from !== 'argument' || !args.has(parameter.value.argument)) continue;
    const name = parameter.value.argument;
    checkKept(tool, parameter, args.get(name), listOf(schema.required).includes(name));
    checkReserved(tool, parameter, args.get(name), () => entriesSent(given));
    if (unchecked) checkUndeclared(tool.plan(), parameter, entriesSent(given));
    if (body && parameter.in === 'query') {
      refuseReserved([[parameter.name, args.get(name)]], pinnedFields(body), argumentOf(parameter));
    }
    if (!checksMethod) continue;
    const entries: Entry[] = [[parameter.name, given.value], ...entriesSent(given)];
    refuseOverride(entries, { [parameter.name]: own(schemas, name) }, argumentOf(parameter));
  }
  if (checksMethod && body?.listed) {
    refuseOverride(fieldsSent(body, args.get('body')), objectOf(objectOf(schemas.body).properties), '`body`');
  }
}
