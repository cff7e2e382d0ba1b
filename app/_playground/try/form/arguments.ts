// A tool's arguments between the form, the JSON view and the message that is sent.

import { messageOf } from '../../../../lib/base/errors.ts';
import {
  holdsExact,
  isExact,
  MAX_NESTING,
  needsExact,
  nestsTooDeep,
  parseExact,
  parseQuoting,
  printExact,
} from '../../../../lib/base/exact-json.ts';
import { isObject, type Json, type JsonObject, mapValues, objectOf } from '../../../../lib/base/json.ts';
import { unquoted } from '../../../../lib/call/arguments/json-text.ts';
import { pathText } from '../../../../lib/call/arguments/problem.ts';
import { SENT_AS } from '../../worker/form-schema.ts';
import { indentJson } from '../../worker/indent-json.ts';
import { controlFor, type Entry, entryOf, type Reading, read } from './entry.ts';
import { hideFileData, restoreFileData } from './file-data.ts';
import type { Shape } from './shape.ts';

export interface JsonView {
  text: string;
  /** The files that labels in the text stand for. */
  hidden: ReadonlyMap<string, string>;
  problem?: string;
}

export interface Typed {
  entry?: Entry;
  /** Set while the last edit was made in the JSON view. */
  json?: JsonView;
}

export function jsonViewOf(value: unknown): JsonView {
  const { shown, hidden } = hideFileData(value);
  return { text: indentJson(printExact(shown)), hidden };
}

/** A message's arguments as the JSON view showed them, before `readArguments` made text of some. */
export function sentText(sent: unknown): string {
  const shown = mapValues(objectOf(sent), (field) => {
    const parsed = typeof field === 'string' ? unquoted(field) : undefined;
    return typeof parsed === 'object' && holdsExact(parsed) ? parsed : field;
  });
  return jsonViewOf(shown).text;
}

/** While the text has an error, the form keeps what it had. */
export function withJsonText({ entry }: Typed, { text, hidden }: JsonView): Typed {
  try {
    // The native parser's message gives a position in the text as it was typed.
    const plain: unknown = JSON.parse(text);
    if (!isObject(plain)) throw new Error('The arguments are one JSON object.');
    if (nestsTooDeep(plain)) throw new Error(`The arguments nest more than ${MAX_NESTING} levels deep.`);
    return { entry: entryOf(restoreFileData(parseExact(text), hidden)), json: { text, hidden } };
  } catch (error) {
    return { entry, json: { text, hidden, problem: messageOf(error) } };
  }
}

export function problemText({ problem }: Reading): string | undefined {
  if (!problem) return undefined;
  const place = pathText(problem.path);
  return place ? `${place}: ${problem.text}` : problem.text;
}

/** A value with each ExactNumber as a string of its digits. */
export function quoted(value: unknown): Json | undefined {
  return (holdsExact(value) ? parseQuoting(printExact(value), needsExact) : value) as Json | undefined;
}

/** Whether an argument that goes as JSON text would reach the API as text. In a URL or a header, digits are digits. */
function staysText(value: unknown, { controls, schema }: Shape): boolean {
  if (!holdsExact(value) || (isExact(value) && schema[SENT_AS] !== 'json')) return false;
  return controls.some((one) => one.kind === 'scalar' && one.types.some((type) => type === 'string' || type === 'any'));
}

/** `sent` is `value` as a message can carry it: an argument with a number that no double holds goes as JSON text. */
export function readArguments({ entry, json }: Typed, shape: Shape) {
  const reading = read(entry, shape);
  const value = objectOf(reading.value);
  const control = controlFor(entry, shape);
  const lost = Object.keys(value).find(
    (name) => control.kind === 'object' && staysText(value[name], control.field(name)),
  );
  const tooLong =
    lost && `${lost}: A number this long keeps its digits only where the document rules out text. Put it in quotes.`;
  return {
    value,
    sent: mapValues(value, (field) => (holdsExact(field) ? printExact(field) : field)) as JsonObject,
    problem: json?.problem ?? problemText(reading) ?? tooLong,
  };
}
