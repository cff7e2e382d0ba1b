import { endOfString, nestsTooDeep, parseExact } from '../../base/exact-json.ts';
import { isObject, parseJson } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { ReservedName } from '../../mapping/catalog.ts';
import { isSameName, looseParts } from '../../mapping/restrictions/wire-names.ts';
import { asEvidentFile } from '../arguments/file-argument.ts';
import { Refusal } from '../outcome.ts';
import { decoded } from './path-readings.ts';
import { scalarText } from './styles.ts';

// The one check of `fixed` and `omit` against what a caller gives, wherever in a request it goes.

/** A name and its value, as a server would read them. */
export type Entry = [name: string, value: unknown];

const partsOfReserved = oncePer(({ name }: ReservedName) => looseParts(name));

/** A reserved name was found, or may hide in something that cannot be read. */
type Finding = 'set' | 'unreadable' | undefined;

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const members = Object.values(value);
  return members.reduce((sum, member) => sum + countKeys(member), Array.isArray(value) ? 0 : members.length);
}

/** Exact, unlike the document loader's quicker count, which a caller's `"\u003a"` could put off by one. */
function countColons(json: string): number {
  let count = 0;
  for (let at = 0; at < json.length; at++) {
    if (json[at] === '"') at = endOfString(json, at) - 1;
    else if (json[at] === ':') count++;
  }
  return count;
}

/** The value of JSON text that every parser reads alike. With a key repeated, some keep the first and some the last. */
export function unambiguousJson(text: string): unknown {
  const value = parseJson(text, parseExact);
  return value === undefined || nestsTooDeep(value) || countKeys(value) !== countColons(text) ? undefined : value;
}

/** What is left of `wanted` below a name, or undefined if the name leads elsewhere. List positions are passed over. */
function below(parts: string[], wanted: string[]): { rest: string[]; overshoots: boolean } | undefined {
  let matched = 0;
  for (const part of parts) {
    if (matched === wanted.length) return { rest: [], overshoots: true };
    if (part === wanted[matched]) matched++;
    else if (!/^(\d*|-)$/.test(part)) return undefined;
  }
  return { rest: wanted.slice(matched), overshoots: false };
}

/** PHP reads a dot or an unclosed bracket in a name as `_`. */
function belowName(name: string, wanted: string[]): ReturnType<typeof below> {
  const flat = name.replace(name.includes(']') ? /\./g : /[.[]/g, '_');
  return below(looseParts(name), wanted) ?? (flat === name ? undefined : below(looseParts(flat), wanted));
}

function isPermitted({ value }: ReservedName, given: unknown): boolean {
  return value !== undefined && given !== undefined && scalarText(given) === scalarText(value);
}

/** A word, and what would make it a key: an XML tag's start before it, or a separator or a comment after it. */
const WORD = /(<(?:[\w.-]+:)?)?([^\s"'{}[\],:=<>/#]+)(["']?\s*(?:[:=#]|\/[*/]))?/g;

function inText(text: string, wanted: string[], reserved: ReservedName): Finding {
  if (!/^\s*[{[<]/.test(text)) return undefined;
  const value = unambiguousJson(text);
  if (value !== undefined) return inValue(value, wanted, reserved);
  // A lenient parser, or one for XML, may still find the name there.
  if (/\\(u[\da-f]{4}|x[\da-f]{2})/i.test(text)) return 'unreadable';
  for (const [, opensTag, word = '', endsKey] of text.replaceAll('\0', '').matchAll(WORD)) {
    if ((opensTag || endsKey) && looseParts(word).includes(wanted[0] ?? '')) return 'unreadable';
  }
  return undefined;
}

function inValue(value: unknown, wanted: string[], reserved: ReservedName): Finding {
  if (typeof value === 'string') return inText(value, wanted, reserved);
  if (typeof value !== 'object' || value === null) return undefined;
  return inEntries(Object.entries(value), wanted, reserved);
}

function inEntries(entries: Iterable<Entry>, wanted: string[], reserved: ReservedName): Finding {
  for (const [name, value] of entries) {
    if (value === undefined || reserved.lookalikes?.includes(name)) continue;
    const found = belowName(decoded(name), wanted);
    if (!found) continue;
    const { rest, overshoots } = found;
    if (rest.length === 0) {
      if (overshoots || !isPermitted(reserved, value)) return 'set';
      continue;
    }
    // `Meta: null` or `meta=x` beside the server's own `meta.team` would replace it.
    const isAbove = rest.length < wanted.length;
    if (isAbove && reserved.keys && (typeof value !== 'object' || !reserved.keys.includes(name))) return 'set';
    const finding = inValue(value, rest, reserved);
    if (finding) return finding;
  }
  return undefined;
}

function membersNamed(object: object, lowerCase: string): unknown[] {
  return Object.entries(object).flatMap(([key, member]) => (key.toLowerCase() === lowerCase ? [member] : []));
}

/** A step of a JSON Patch (RFC 6902), or of SCIM's (RFC 7644, 3.5.2), names its field in a value. */
function inStep(step: unknown, wanted: string[], reserved: ReservedName): Finding {
  if (!isObject(step)) return undefined;
  const ops = membersNamed(step, 'op').map((op) => scalarText(op).toLowerCase());
  if (ops.every((op) => op === 'test')) return undefined;
  const values = membersNamed(step, 'value');
  const writesValue = values.length > 0 && ops.every((op) => op === 'add' || op === 'replace');
  const paths = membersNamed(step, 'path');
  for (const pointer of [
    ...(paths.length > 0 ? paths : ['']),
    ...(ops.includes('move') ? membersNamed(step, 'from') : []),
  ]) {
    const name = scalarText(pointer ?? '')
      .replace(/^urn:[^[]*:|\[[^[\]]*\]/gi, '')
      .replaceAll('/', '.')
      .replaceAll('~1', '/')
      .replaceAll('~0', '~');
    const found = below(name === '' ? [] : looseParts(name), wanted);
    if (!found) continue;
    const { rest, overshoots } = found;
    if (rest.length === 0) {
      if (overshoots || !writesValue || !values.every((value) => isPermitted(reserved, value))) return 'set';
      continue;
    }
    // A step on what holds the field could bring in a value from elsewhere, or clear a fixed one.
    const clears = reserved.value !== undefined && paths.length > 0;
    if (clears || ops.includes('copy') || ops.includes('move')) return 'set';
    const finding = inValue(values, rest, reserved);
    if (finding) return finding;
  }
  return undefined;
}

function refuse(finding: Finding, { name }: ReservedName, source: string): void {
  if (finding === 'set')
    throw new Refusal(`${source}: \`${name}\` is not the caller's to set, in any spelling; leave it out.`);
  if (finding) throw unreadable(name, source);
}

export function unreadable(name: string, source: string, remedy = 'Give it as a JSON object.'): Refusal {
  return new Refusal(
    `${source}: \`${name}\` is not the caller's to set, and this value cannot be checked for it. ${remedy}`,
  );
}

/** Refuses names and values that would set a reserved name. `source` names the argument in the refusal. */
export function refuseReserved(entries: Entry[], reserved: ReservedName[], source: string): void {
  for (const each of reserved) refuse(inEntries(entries, partsOfReserved(each), each), each, source);
}

/** The same for a whole JSON value, which may be a list, JSON text or a patch. */
export function refuseReservedInJson(value: unknown, reserved: ReservedName[], source: string): void {
  const parsed = typeof value === 'string' ? unambiguousJson(value) : value;
  const lists = isObject(parsed) ? membersNamed(parsed, 'operations') : [parsed];
  // Some servers take one step for a list of one.
  const isStep = isObject(parsed) && ['op', 'path'].every((name) => membersNamed(parsed, name).length > 0);
  const steps = [...lists.flat(), ...(isStep ? [parsed] : [])];
  for (const each of reserved) {
    const wanted = partsOfReserved(each);
    refuse(inValue(value, wanted, each), each, source);
    for (const step of steps) refuse(inStep(step, wanted, each), each, source);
  }
}

function clears(value: unknown, wanted: string[], reserved: ReservedName, isObjectAbove: boolean): boolean {
  if (!isObject(value)) return value === null || (isObjectAbove && value !== undefined);
  return Object.entries(value).some(([name, member]) => {
    const rest = reserved.lookalikes?.includes(name) ? [] : (below(looseParts(name), wanted)?.rest ?? []);
    return rest.length > 0 && rest.length < wanted.length && clears(member, rest, reserved, isObjectAbove);
  });
}

/**
 * In a merge patch, null in the place of an object removes its reserved field too. So does any other value that is no
 * object, where `inObjects` shows that objects lead to the field.
 */
export function refuseClearing(patch: unknown, reserved: ReservedName[], inObjects: string[]): void {
  for (const each of reserved) {
    const isObjectAbove = isObject(patch) && inObjects.some((name) => isSameName(name, each.name));
    if (!clears(patch, partsOfReserved(each), each, isObjectAbove)) continue;
    throw new Refusal(
      `\`body\`: this would clear \`${each.name}\`, which is not the caller's to set. Clear the fields beside it one by one.`,
    );
  }
}

/** Refuses a file in the place of an object that has a reserved field, since a server may read it as that object. */
export function refuseFilesAbove(entries: Entry[], reserved: ReservedName[]): void {
  for (const [name, value] of entries) {
    if (![value].flat().some(asEvidentFile)) continue;
    const hidden = reserved.find((each) => below(looseParts(name), partsOfReserved(each))?.rest.length);
    if (hidden) throw unreadable(hidden.name, `\`body.${name}\``);
  }
}

/** The pairs of a query or form. Older servers split at `;` too. */
export function entriesOf(text: string): Entry[] {
  const split = text.includes(';') ? new URLSearchParams(text.replaceAll(';', '&')) : [];
  return [...new URLSearchParams(text), ...split];
}
