import { holdsExact, nestsTooDeep, printExact } from '../base/exact-json.ts';
import { isObject, type Json, type JsonObject, listOf, objectOf, put } from '../base/json.ts';
import { roundedAt } from '../call/arguments/check-arguments.ts';
import { conform } from '../call/arguments/conform.ts';
import { vanishingFields } from '../call/request/body.ts';
import { setHeader } from '../call/request/headers.ts';
import { fillPath } from '../call/request/path.ts';
import { scalarText } from '../call/request/styles.ts';
import { examplesOf } from '../document/examples.ts';
import type { BodyPlan, CallPlan, ParameterPlan, Tool } from '../mapping/catalog.ts';
import { parameterVanishes } from '../mapping/inputs/empty-values.ts';
import { EACH_ITEM } from '../mapping/restrictions/pinned-fields.ts';
import { resolverFor } from '../schema/references.ts';
import { SAMPLE_FILE, sampleValue } from './value.ts';

const SOME_FIELDS = { depth: 2, count: 8 };
const NO_FIELDS = { depth: 0, count: 0 };
const OPTIONAL_PARAMETERS = 3;
const LONGEST_EXAMPLE = 20_000;

/** Repairs a candidate as a call would, and returns it if it then passes validation. */
function accepted(candidate: Json, schema: unknown, plan: CallPlan, files: boolean): Json | undefined {
  if (candidate === null || nestsTooDeep(candidate) || printExact(candidate).length > LONGEST_EXAMPLE) return undefined;
  const { value, problems } = conform(candidate, schema, {
    resolve: plan.resolve,
    repair: true,
    files,
    maxProblems: 1,
  });
  if (problems.length > 0 || roundedAt(value)) return undefined;
  // Repair turns a file and the digits of a large integer into values that are not JSON.
  return files || holdsExact(value) ? candidate : (value as Json);
}

/** Examples include values that no request may carry, such as `../x` in a path. */
function isSendable(value: Json, parameter: ParameterPlan): boolean {
  try {
    if (parameter.in === 'path') fillPath('/{value}/', [{ parameter: { ...parameter, name: 'value' }, value }]);
    if (parameter.in === 'header') setHeader({}, parameter.name, scalarText(value), parameter.name);
    return !parameterVanishes(parameter, value);
  } catch {
    return false;
  }
}

function without(value: Json, [key, ...rest]: string[]): Json {
  if (key === EACH_ITEM && Array.isArray(value)) return value.map((item) => without(item, rest));
  if (key === undefined || !isObject(value) || !Object.hasOwn(value, key)) return value;
  const { [key]: field = null, ...others } = value;
  return rest.length ? { ...value, [key]: without(field, rest) } : others;
}

/** From the best to the plainest: the document's examples, then values made from its schema, then from the tool's. */
function* candidates(tool: Tool, name: string, schema: unknown, source: JsonObject, files: boolean): Generator<Json> {
  const { document } = tool.catalog;
  const { resolve } = tool.plan();
  yield* examplesOf(source, document);
  if (source.schema !== undefined) {
    yield sampleValue(source.schema, name, {
      resolve: resolverFor(document),
      document,
      hides: 'readOnly',
      optional: SOME_FIELDS,
    });
  }
  yield sampleValue(schema, name, { resolve, document, files, optional: SOME_FIELDS });
  yield sampleValue(schema, name, { resolve, document, files, optional: NO_FIELDS });
  yield name;
  yield { key: 'value' };
}

function sampleParameter(tool: Tool, name: string, schema: unknown, parameter: ParameterPlan): Json | undefined {
  const source = objectOf(
    parameter.mediaType ? objectOf(parameter.source.content)[parameter.mediaType] : parameter.source,
  );
  for (const candidate of candidates(tool, name, schema, { ...parameter.source, ...source }, false)) {
    const value = accepted(candidate, schema, tool.plan(), false);
    if (value !== undefined && (parameter.mediaType || isSendable(value, parameter))) return value;
  }
  return undefined;
}

function sampleBody(tool: Tool, schema: unknown, body: BodyPlan): Json | undefined {
  if (body.kind === 'binary') return SAMPLE_FILE;
  const files = body.kind === 'multipart';
  const unlisted = [...body.omittedFields, ...body.fixedFields.map(({ path }) => path)];
  for (const candidate of candidates(tool, 'body', schema, body.source, files)) {
    const empty = vanishingFields(body, candidate).map((name) => [name]);
    const value = accepted([...unlisted, ...empty].reduce(without, candidate), schema, tool.plan(), files);
    const needsFields = files || body.fixedFields.some(({ path }) => path[0] !== EACH_ITEM);
    if (value !== undefined && (isObject(value) || !needsFields)) return value;
  }
  return files ? {} : undefined;
}

function hasExample({ source }: ParameterPlan): boolean {
  return source.example !== undefined || source.examples !== undefined;
}

/** Arguments that pass validation: the required ones, the body, and a few optional ones that have examples. */
export function sampleArguments(tool: Tool): JsonObject {
  const plan = tool.plan();
  const properties = objectOf(plan.schema.properties);
  const required = listOf(plan.schema.required);
  const args: JsonObject = {};
  let optional = OPTIONAL_PARAMETERS;
  for (const parameter of plan.parameters) {
    if (parameter.value.from !== 'argument') continue;
    const name = parameter.value.argument;
    if (!required.includes(name) && !(hasExample(parameter) && optional-- > 0)) continue;
    const value = sampleParameter(tool, name, properties[name], parameter);
    if (value !== undefined) put(args, name, value);
  }
  const body = plan.body?.listed ? sampleBody(tool, properties.body, plan.body) : undefined;
  return body === undefined ? args : { ...args, body };
}
