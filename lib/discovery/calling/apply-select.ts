// Applies a `select` to a response. Only calls that have one load this file.

import { messageOf } from '../../base/errors.ts';
import { exactValue, jsonBody } from '../../base/exact-json.ts';
import { compileSelection, type Selection } from '../../base/jmespath.ts';
import { isObject, objectOf, own } from '../../base/json.ts';
import { clip } from '../../base/text.ts';
import { refused } from '../../call/call-tool.ts';
import { type Outcome, type ResponseBody, type ResponseOutcome, succeeded } from '../../call/outcome.ts';
import { outputSchemaOf } from '../../call/result/structured.ts';
import type { Schema, Tool } from '../../mapping/catalog.ts';
import { selectArgument } from '../../mapping/select-argument.ts';

const EXAMPLE = 'An example: items[].{id: id, name: name}';
const MAX_QUOTED_CHARS = 200;

interface Trimming {
  name: string;
  expression: string;
  selection: Selection;
  isDefault: boolean;
}

interface Origin {
  isDefault: boolean;
  isListed: boolean;
  /** Whether the caller gives it beside the arguments, where it is always called `select`. */
  isOuter: boolean;
}

/** A bad expression stops the call. Once the call is made, a selection that fails loses nothing. */
export async function callAndTrim(
  tool: Tool,
  call: () => Promise<Outcome>,
  expression: unknown,
  { isDefault, isListed, isOuter }: Origin,
): Promise<Outcome> {
  const name = isOuter ? 'select' : (selectArgument(tool) ?? 'select');
  if (typeof expression !== 'string') return refused(tool, `${name} takes a JMESPath as a string. ${EXAMPLE}`);
  let selection: Selection;
  try {
    selection = compileSelection(expression);
  } catch (error) {
    const hasOwn = isOuter && own(objectOf(tool.plan().schema.properties), name) !== undefined;
    const advice = hasOwn ? `${EXAMPLE}\nThe API's own select goes inside "arguments".` : EXAMPLE;
    return refused(tool, `${name} is not valid JMESPath. ${messageOf(error)}\n${advice}`);
  }
  const whole = await call();
  // What a write was redirected to is evidence of what happened, and not the response that the selection is for.
  if (whole.kind !== 'response' || whole.status >= 300 || !succeeded(whole)) return whole;
  const outcome = trimmed(whole, { name, expression, selection, isDefault });
  const schema = isListed && outcome.selected ? outputSchemaOf(tool) : undefined;
  return schema ? withinSchema(outcome, whole, schema, name) : outcome;
}

function noted(outcome: ResponseOutcome, note: string): ResponseOutcome {
  return { ...outcome, notes: [...outcome.notes, note] };
}

function trimmed(outcome: ResponseOutcome, { name, expression, selection, isDefault }: Trimming): ResponseOutcome {
  const { body: from, write } = outcome;
  const subject = isDefault ? `This tool's default ${name}` : name;
  if (from.kind === 'empty') return outcome;
  if (from.kind === 'binary') return noted(outcome, `${subject} was not applied: the response is not JSON or text.`);
  let value: unknown;
  try {
    value = selection(from.kind === 'json' ? exactValue(from) : from.text);
  } catch (error) {
    return noted(outcome, `${subject} was not applied. ${messageOf(error)}`);
  }
  if (from.kind === 'text' && findsNothing(value)) {
    return noted(
      outcome,
      `${subject} was not applied: the response is not JSON. Text takes a slice, such as [0:2000].`,
    );
  }
  // A write cannot be repeated to see more, and a model did not choose the default.
  if (findsNothing(value) && (write || isDefault) && !findsNothing(from.kind === 'json' && from.value)) {
    return noted(outcome, `${subject} matched nothing, so this is the whole response.`);
  }
  const body: ResponseBody =
    from.kind === 'text' && typeof value === 'string' ? { kind: 'text', text: value } : jsonBody(value);
  const result = { ...outcome, body, selected: { expression, from } };
  if (isDefault) {
    const everything = write ? '' : `\nFor the whole response, pass ${name}: "@".`;
    return noted(result, `${subject} was applied: ${clip(expression, MAX_QUOTED_CHARS)}${everything}`);
  }
  if (from.kind === 'text')
    return value === '' ? noted(result, `The text has ${from.text.length} characters.`) : result;
  return findsNothing(value)
    ? noted(result, `${name} matched nothing. The response is ${outline(from.value)}.`)
    : result;
}

/** `{id: id}` gives `{"id": null}` where there is no such field, and a list of those where it is projected. */
function findsNothing(value: unknown): boolean {
  const parts = Array.isArray(value) ? value : isObject(value) ? Object.values(value) : undefined;
  return parts ? parts.length > 0 && parts.every(findsNothing) : value === null;
}

function outline(value: unknown): string {
  if (isObject(value)) return `an object with ${clip(Object.keys(value).join(', '), 500)}`;
  if (!Array.isArray(value)) return 'a single value';
  return `an array of ${value.length}${isObject(value[0]) ? `, the first ${outline(value[0])}` : ''}: start with [] or [0]`;
}

/** A client throws away a result that breaks the tool's `outputSchema`. A loose schema takes any new field. */
async function withinSchema(outcome: ResponseOutcome, whole: ResponseOutcome, schema: Schema, name: string) {
  if (outcome.body.kind !== 'json') return outcome;
  const { nonconformance } = await import('../../call/response/output-check.ts');
  const bodies = [outcome.body, jsonBody({ selected: exactValue(outcome.body) })];
  const body = bodies.find((each) => !nonconformance(each, schema));
  if (!body) return noted(whole, `${name} was not applied: what it picks does not fit the tool's outputSchema.`);
  // The notes on a long result build on the expression, so it must give the body as it is shown.
  const wrapping = body === outcome.body ? '' : ' | {selected: @}';
  const selected = outcome.selected && { ...outcome.selected, expression: outcome.selected.expression + wrapping };
  return { ...outcome, body, selected, nonconformance: undefined };
}
