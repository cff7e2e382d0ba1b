// What a person has entered, kept apart from the schema so that it outlives an edit to the document. The value is
// computed from it each time, so no older value exists that could be sent in its place.

import { isExact, nestsTooDeep, parseExact, printExact } from '../../../../lib/base/exact-json.ts';
import { isObject, parseJson, put, valueKey } from '../../../../lib/base/json.ts';
import { asFile } from '../../../../lib/call/arguments/file-argument.ts';
import type { Path } from '../../../../lib/call/arguments/problem.ts';
import { hasType } from '../../../../lib/schema/types.ts';
import { type Control, type ObjectControl, type ScalarControl, type Shape, shapeOf } from './shape.ts';

export interface Row {
  key: string;
  entry?: Entry;
  /** Its key was typed, so it stays an editable row even while that key spells a declared name. */
  isAdded?: boolean;
}

/** `branch` is the index of the control that was chosen in a union. A field that is left out has no entry. */
export type Entry = { branch?: number } & (
  | { kind: 'text'; text: string }
  | { kind: 'value'; value: unknown }
  | { kind: 'object'; rows: Row[] }
  | { kind: 'list'; items: (Entry | undefined)[] }
  /** Once it is read, a file becomes an object. */
  | { kind: 'file'; file?: File; problem?: string }
);

export interface Reading {
  /** It may hold ExactNumbers. */
  value?: unknown;
  /** The first thing that keeps the value from being what the form shows. */
  problem?: { path: Path; text: string };
}

const ANYTHING = shapeOf({ anyOf: [{}, { type: 'object' }, { type: 'array' }] });

export function entryOf(value: unknown): Entry | undefined {
  if (value === undefined) return undefined;
  if (Array.isArray(value)) return { kind: 'list', items: value.map(entryOf) };
  if (!isObject(value)) return { kind: 'value', value };
  return { kind: 'object', rows: Object.entries(value).map(([key, field]) => ({ key, entry: entryOf(field) })) };
}

const failure = (text: string, ...path: Path): Reading => ({ problem: { path, text } });

/** Text as the first of the control's types that takes it. */
export function readText(text: string, { types, values }: ScalarControl): Reading {
  if (text === '') return {};
  if (values.includes(text)) return { value: text };
  const parsed = parseJson(text, parseExact);
  // 12.50 would lose a digit as a number, so it stays text where text is allowed.
  const isFaithful = parsed !== undefined && (typeof parsed !== 'number' || String(parsed) === text);
  if (isFaithful && values.some((value) => value === parsed)) return { value: parsed };
  for (const type of types) {
    if (type === 'string') return { value: text };
    if (type === 'number' || type === 'integer') {
      if (isFaithful && hasType(parsed, [type])) return { value: parsed };
    } else if (isFaithful) return nestsTooDeep(parsed) ? failure('This nests too deep.') : { value: parsed };
    else return /^\s*["[{]/.test(text) ? failure('Finish the JSON, or put the text in quotes.') : { value: text };
  }
  // Bounds and fractions are for the server to judge, as it would for a model.
  if (typeof parsed === 'number' || isExact(parsed)) return { value: parsed };
  return types.length === 0 ? { value: text } : failure('This is not a number.');
}

/** What a text control shows. */
export function textIn(entry: Entry | undefined, control: ScalarControl): string {
  if (entry?.kind === 'text') return entry.text;
  if (entry?.kind !== 'value' || entry.value === null || entry.value === '') return '';
  const { value } = entry;
  if (typeof value !== 'string') return printExact(value);
  return control.types.includes('string') || readText(value, control).value === value ? value : printExact(value);
}

function allows({ types, values }: ScalarControl, value: unknown): boolean {
  return hasType(value, types) || values.some((each) => each === value);
}

/** The other value that a control's text could mean, where both text and a number or a boolean are allowed. */
export function otherReading(entry: Entry | undefined, control: ScalarControl): unknown {
  if (!control.types.includes('string')) return undefined;
  const text = textIn(entry, control);
  const { value } = entry?.kind === 'value' ? entry : readText(text, control);
  if (typeof value !== 'string') return text || undefined;
  const parsed = parseJson(text, parseExact);
  return typeof parsed !== 'string' && allows(control, parsed) ? parsed : undefined;
}

/** The one value that these controls allow, as with a discriminator. */
export function constantOf([control, another]: Control[]): unknown {
  const isChoice = !another && control?.kind === 'scalar' && control.types.length === 0;
  return isChoice && control.values.length === 1 ? control.values[0] : undefined;
}

export function plainValue(entry: Entry | undefined): unknown {
  return read(entry, ANYTHING).value;
}

/** How well a control suits an entry: zero when it cannot show it at all. */
function suitability(entry: Entry, control: Control): number {
  if (control.kind === 'file') return entry.kind === 'object' && asFile(plainValue(entry)) ? Infinity : 0;
  if (control.kind === 'scalar') {
    if (entry.kind === 'value') return allows(control, entry.value) ? 2 : 1;
    return entry.kind === 'text' ? 1 : 0;
  }
  if (control.kind === 'list') {
    if (entry.kind !== 'list') return 0;
    // The first item decides, and only by its own level: lists within a recursive union would multiply the work.
    const first = entry.items[0]?.kind === 'list' ? entryOf([]) : entry.items[0];
    return 1 + (first ? Math.max(...control.item(0).controls.map((each) => suitability(first, each))) : 0);
  }
  if (entry.kind !== 'object') return 0;
  const keys = new Set(entry.rows.map(({ key }) => key));
  const hasOtherTag = entry.rows.some(({ key, entry }) => {
    const tag = constantOf(control.field(key).controls);
    return tag !== undefined && valueKey(tag) !== valueKey(plainValue(entry));
  });
  if (hasOtherTag) return Number.MIN_VALUE;
  const missing = control.required.filter((name) => !keys.has(name)).length;
  return (1 + control.names.filter((name) => keys.has(name)).length) / (1 + missing);
}

export function holds(entry: Entry | undefined, value: null | ''): boolean {
  return entry?.kind === 'value' && entry.value === value;
}

/** The control that shows an entry: the one that was chosen, or else the one that suits it best. */
export function controlFor(entry: Entry | undefined, { controls }: Shape): Control {
  const chosen = controls[entry?.branch ?? -1];
  if (!entry || holds(entry, null)) return chosen ?? controls[0];
  if (entry.kind === 'file') return controls.find(({ kind }) => kind === 'file') ?? { kind: 'file', title: 'file' };
  if (chosen && suitability(entry, chosen) > 0) return chosen;
  const scores = controls.map((control) => suitability(entry, control));
  const best = Math.max(...scores);
  // A value of another kind than its schema names must still be shown.
  return (best > 0 && controls[scores.indexOf(best)]) || controlFor({ ...entry, branch: undefined }, ANYTHING);
}

/** A control's entry when it is added or chosen. An object gets its discriminator, and keeps what it shares with `before`. */
export function freshEntry(control: Control, before?: Entry): Entry {
  if (control.kind === 'scalar') return entryOf(constantOf([control])) ?? { kind: 'text', text: '' };
  if (control.kind === 'file') return { kind: 'file' };
  if (control.kind === 'list') return { kind: 'list', items: Array(control.tupleLength).fill(undefined) };
  const kept = before?.kind === 'object' ? before.rows : [];
  const rows = control.names.flatMap((key): Row[] => {
    const constant = constantOf(control.field(key).controls);
    if (constant === undefined) return kept.filter((row) => row.key === key);
    return control.required.includes(key) || kept.some((row) => row.key === key)
      ? [{ key, entry: entryOf(constant) }]
      : [];
  });
  return { kind: 'object', rows };
}

/** A new item or key starts empty, unless it is an object or a list, which starts open. */
export function blankEntry({ controls: [control] }: Shape): Entry | undefined {
  return control.kind === 'object' || control.kind === 'list' ? freshEntry(control) : undefined;
}

function within(key: string | number, { problem }: Reading): Reading['problem'] {
  return problem && { ...problem, path: [key, ...problem.path] };
}

function readRows(rows: Row[], control: ObjectControl): Reading {
  const value: Record<string, unknown> = {};
  let problem: Reading['problem'];
  for (const { key, entry, isAdded } of rows) {
    const field = read(entry, control.field(key));
    problem ??= within(key, field);
    if (field.value === undefined) continue;
    if (isAdded && key === '') problem ??= { path: [], text: 'A value has no key.' };
    else if (Object.hasOwn(value, key)) problem ??= { path: [key], text: 'This key is given twice.' };
    else put(value, key, field.value);
  }
  return { value, problem };
}

/** The value that the form shows. Empty fields, items and keys are left out. */
export function read(entry: Entry | undefined, shape: Shape): Reading {
  if (!entry || entry.kind === 'value') return { value: entry?.value };
  if (entry.kind === 'file') return entry.file ? failure(entry.problem ?? 'The file is being read.') : {};
  const control = controlFor(entry, shape);
  if (entry.kind === 'text') return readText(entry.text, control as ScalarControl);
  if (entry.kind === 'object') return control.kind === 'object' ? readRows(entry.rows, control) : read(entry, ANYTHING);
  if (control.kind !== 'list') return {};
  const items = entry.items.map((item, index) => read(item, control.item(index)));
  const gap = items.findIndex((item) => item.value === undefined);
  const wouldShift =
    gap !== -1 && gap < control.tupleLength && items.slice(gap).some((item) => item.value !== undefined);
  return {
    value: items.flatMap(({ value }) => (value === undefined ? [] : [value])),
    problem:
      items.map((item, index) => within(index, item)).find(Boolean) ??
      (wouldShift ? { path: [gap], text: 'Fill this in, or the later items would move up.' } : undefined),
  };
}
