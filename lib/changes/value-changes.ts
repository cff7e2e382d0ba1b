/** How the values that one argument takes have changed, leaving its fields aside. */
import { distinct, isObject, type Json, valueKey } from '../base/json.ts';
import { oneLine, someOf } from '../base/wording.ts';
import { boundOf } from '../schema/dialects.ts';
import { ANNOTATIONS, allowedValues, type Schema, without } from '../schema/keywords.ts';
import { admits } from '../schema/types.ts';
import { mapSubschemas } from '../schema/walk.ts';
import type { Change } from './comparison.ts';
import { unorderedKey } from './equality.ts';
import { typesOfForm } from './schema-forms.ts';

/** A change before it is known which argument it belongs to, since many may share one schema. */
export interface Difference extends Pick<Change, 'kind' | 'breaks' | 'before' | 'after'> {
  /** What follows the argument's name in the message. */
  text: string;
  /** Set when it is about a field of the value. */
  field?: string;
}

const shown = (value: Json | undefined) => (value === undefined ? 'none' : oneLine(valueKey(value), 60));

/** Empty when any type will do. */
export function typesTaken(forms: Schema[]): string[] {
  const types = forms.map(typesOfForm);
  return types.some((each) => each.length === 0) ? [] : [...new Set(types.flat())].sort();
}

function typeChanges(old: Schema[], now: Schema[]): Difference[] {
  const [before, after] = [typesTaken(old), typesTaken(now)];
  if (before.join() === after.join()) return [];
  const breaks = after.length > 0 && (before.length === 0 || !before.every((type) => admits(after, type)));
  const words = (types: string[]) => types.join(' or ') || 'any type';
  return [{ kind: 'argument-type', text: `takes ${words(after)} (was ${words(before)})`, breaks, before, after }];
}

/** Undefined unless each form lists its values. Null is left to the types. */
function valuesTaken(forms: Schema[]): Json[] | undefined {
  const lists = forms.filter(({ type }) => type !== 'null').map(allowedValues);
  if (lists.length === 0 || lists.includes(undefined)) return undefined;
  return distinct((lists as Json[][]).flat()).filter((value) => value !== null);
}

function enumChanges(old: Schema[], now: Schema[]): Difference[] {
  const [before, after] = [valuesTaken(old), valuesTaken(now)];
  const kind = 'argument-values';
  if (!after) return before ? [{ kind, text: 'is no longer limited to a list of values', breaks: false, before }] : [];
  const listed = (values: Json[]) => someOf(values.map(shown));
  if (!before) return [{ kind, text: `takes only ${listed(after)}`, breaks: true, after }];
  const missingFrom = (values: Json[], others: Json[]) => {
    const keys = new Set(others.map(valueKey));
    return values.filter((value) => !keys.has(valueKey(value)));
  };
  const [lost, gained] = [missingFrom(before, after), missingFrom(after, before)];
  const found: Difference[] = [];
  if (lost.length > 0) found.push({ kind, text: `no longer takes ${listed(lost)}`, breaks: true, before: lost });
  if (gained.length > 0) found.push({ kind, text: `also takes ${listed(gained)}`, breaks: false, after: gained });
  return found;
}

/** Of all the forms together, so that a value may move from one branch of a union to another. */
export function valueChanges(old: Schema[], now: Schema[]): Difference[] {
  return [...typeChanges(old, now), ...enumChanges(old, now)];
}

type Narrows = (before: Schema, after: Schema, keyword: string) => boolean;

const raised: Narrows = (before, after, keyword) => Number(after[keyword]) > Number(before[keyword] ?? 0);
const lowered: Narrows = (before, after, keyword) => Number(after[keyword]) < Number(before[keyword] ?? Infinity);
const isSet: Narrows = (_, after, keyword) => after[keyword] !== undefined && after[keyword] !== false;

function tighter(side: 'minimum' | 'maximum'): Narrows {
  return (before, after) => {
    const [old, now] = [boundOf(before, side), boundOf(after, side)];
    if (!old || !now) return now !== undefined;
    if (old.at === now.at) return now.exclusive && !old.exclusive;
    return now.at > old.at === (side === 'minimum');
  };
}

const LIMITS = Object.entries<Narrows>({
  minimum: tighter('minimum'),
  exclusiveMinimum: tighter('minimum'),
  maximum: tighter('maximum'),
  exclusiveMaximum: tighter('maximum'),
  minLength: raised,
  minItems: raised,
  minProperties: raised,
  maxLength: lowered,
  maxItems: lowered,
  maxProperties: lowered,
  multipleOf: isSet,
  uniqueItems: isSet,
  pattern: isSet,
  // A format that is only now written down most often names what the API always took.
  format: (before, after) => before.format !== undefined && after.format !== undefined && after.format !== 'int64',
});

/** Which way such a rule moved is hard to tell, so any that is new or different may refuse a call. */
const RULES = `not if then else contains propertyNames patternProperties unevaluatedProperties
  dependentRequired dependentSchemas`.split(/\s+/);

function ruleKey(rule: Json | undefined): string {
  const bare = (schema: Schema): Schema => mapSubschemas(without(schema, ...ANNOTATIONS), bare);
  return unorderedKey(isObject(rule) ? bare(rule) : rule);
}

export function limitChanges(old: Schema, now: Schema): Difference[] {
  const kind = 'argument-limit';
  const found: Difference[] = [];
  for (const [keyword, narrows] of LIMITS) {
    const [before, after] = [old[keyword], now[keyword]];
    if (before === after || valueKey(before) === valueKey(after)) continue;
    const text = `has \`${keyword}\` ${shown(after)} (was ${shown(before)})`;
    found.push({ kind, text, breaks: narrows(old, now, keyword), before, after });
  }
  for (const keyword of RULES) {
    const [before, after] = [old[keyword], now[keyword]];
    if (before === after || ruleKey(before) === ruleKey(after)) continue;
    const text = after === undefined ? 'no longer has its' : before === undefined ? 'has a new' : 'has another';
    found.push({ kind, text: `${text} \`${keyword}\` rule`, breaks: after !== undefined });
  }
  const [wasClosed, isClosed] = [old.additionalProperties === false, now.additionalProperties === false];
  if (wasClosed !== isClosed) {
    found.push({ kind, text: `${isClosed ? 'no longer takes' : 'takes'} undeclared fields`, breaks: isClosed });
  }
  return found;
}

export function annotationChanges(old: Schema, now: Schema): Difference[] {
  const found: Difference[] = [];
  if (old.default !== now.default && valueKey(old.default) !== valueKey(now.default)) {
    const [before, after] = [old.default, now.default];
    const text = `has the default ${shown(after)} (was ${shown(before)})`;
    // A call that leaves the argument out now does something else, unless only the spelling changed: 1 for "1".
    const spelt = (value: Json) => valueKey(value).replaceAll('"', '');
    const breaks = before !== undefined && after !== undefined && spelt(before) !== spelt(after);
    found.push({ kind: 'argument-default', text, breaks, before, after });
  }
  if (old.description !== now.description) {
    const [before, after] = [old.description, now.description];
    found.push({ kind: 'description', text: 'has a new description', breaks: false, before, after });
  }
  return found;
}
