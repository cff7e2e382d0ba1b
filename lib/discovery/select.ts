import { messageOf } from '../base/errors.ts';
import { exactValue, jsonBody } from '../base/exact-json.ts';
import { isObject } from '../base/json.ts';
import { clip } from '../base/text.ts';
import { type Outcome, succeeded, type ToolResult } from '../call/outcome.ts';
import { errorResult, toToolResult } from '../call/result.ts';
import type { Tool } from '../mapping/catalog.ts';
import { compileSelection, type Selection } from './jmespath.ts';

/** A bad expression stops the call. Once the call is made, a selection that fails loses nothing. */
export async function callAndSelect(tool: Tool, call: () => Promise<Outcome>, expression: string): Promise<ToolResult> {
  let selection: Selection;
  try {
    selection = compileSelection(expression);
  } catch (error) {
    return errorResult(`select is not valid JMESPath, so nothing was sent. ${messageOf(error)}`);
  }
  return toToolResult(trimmed(await call(), selection), tool);
}

function trimmed(outcome: Outcome, selection: Selection): Outcome {
  if (outcome.kind !== 'response' || outcome.status >= 300 || outcome.body.kind === 'empty') return outcome;
  // What a write was redirected to is evidence of what happened, and not the response that the selection is for.
  if (!succeeded(outcome)) return outcome;
  const noted = (note: string) => ({ ...outcome, notes: [...outcome.notes, note] });
  if (outcome.body.kind !== 'json') return noted('select was not applied: the response is not JSON.');
  try {
    const value = selection(exactValue(outcome.body));
    const body = jsonBody(value);
    if (value !== null) return { ...outcome, body };
    if (outcome.write) return noted('select matched nothing, so this is the whole response.');
    return { ...noted(`select matched nothing. The response is ${shapeOf(outcome.body.value)}.`), body };
  } catch (error) {
    return noted(`select was not applied. ${messageOf(error)}`);
  }
}

function shapeOf(value: unknown): string {
  if (Array.isArray(value)) return `an array of ${value.length}: start with [] or [0]`;
  return isObject(value) ? `an object with ${clip(Object.keys(value).join(', '), 500)}` : 'a single value';
}
