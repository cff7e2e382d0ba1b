import { compile, isRegistered, type JSONValue, TreeInterpreter } from '@jmespath-community/jmespath';
import { asDouble, digitsOf, holdsExact, isExact, printExact } from './exact-json.ts';
import { groupBy } from './group-by.ts';
import { isObject, mapValues, own } from './json.ts';
import { isIdentifier } from './text.ts';

// This file replaces methods of the library's interpreter, so package.json pins its version.
type Interpreter = typeof TreeInterpreter;
type Node = ReturnType<typeof compile>;
type Value = ReturnType<Interpreter['visit']>;
type Charge = (units: number) => void;

export type Selection = (value: unknown) => unknown;

const MAX_EXPRESSION_LENGTH = 2000;
/** Work is counted in units: one per value, and one per this many characters of a string. */
const CHARS_PER_UNIT = 16;
const BASE_UNITS = 200_000;
const UNITS_PER_INPUT_UNIT = 20;
const MAX_UNITS = 20_000_000;
/** How much larger than the response any value on the way may be. */
const MAX_GROWTH = 3;
/** These hand on the values that they are given, so exact numbers can pass through them. */
const REARRANGES = /^(not_null|to_array|reverse|values|items|from_items|merge|map|zip|(sort|max|min|group)_by)$/;
const TOO_COSTLY = 'The expression does too much work or builds too large a value. Simplify it.';

/**
 * Throws on bad syntax. The selection throws on a wrong type, and when it passes its budget. An ExactNumber that it
 * picks stays one.
 */
export function compileSelection(expression: string): Selection {
  if (expression.length > MAX_EXPRESSION_LENGTH) {
    throw new Error(`An expression takes at most ${MAX_EXPRESSION_LENGTH} characters.`);
  }
  const tree = compile(expression);
  refuseUnrunnable(tree);
  return (value) => boundedInterpreter(value).search(tree, value as JSONValue) ?? null;
}

/** Finds what would fail on any response, so that no request is spent on it. */
function refuseUnrunnable(part: unknown): void {
  if (typeof part !== 'object' || part === null) return;
  const node = part as Node;
  if (node.type === 'Literal') return;
  // The library runs `let` in a fresh interpreter, which would not be metered.
  if (node.type === 'LetExpression') throw new Error('let is not supported.');
  if (node.type === 'Function' && !isRegistered(node.name)) throw new Error(`There is no function ${node.name}().`);
  for (const child of Object.values(node)) refuseUnrunnable(child);
}

/** The library's interpreter, metered at each node, and kept from inherited fields. */
function boundedInterpreter(input: unknown): Interpreter {
  const interpreter = new (TreeInterpreter.constructor as new () => Interpreter)();
  const visit = interpreter.visit.bind(interpreter);
  const sizeOf = createSizer();
  const maxSize = BASE_UNITS + MAX_GROWTH * sizeOf(input);
  let left = Math.min(BASE_UNITS + UNITS_PER_INPUT_UNIT * sizeOf(input), MAX_UNITS);
  const charge: Charge = (units) => {
    left -= units;
    if (left < 0 || units > maxSize) throw new Error(TOO_COSTLY);
  };
  const references = new WeakSet<object>();
  /** The references whose results a function sorts or groups by. */
  const keys = new WeakSet<object>();

  function evaluate(node: Node, value: Value): Value {
    if (node.type === 'Field') return isObject(value) ? ((own(value, node.name) as Value) ?? null) : null;
    if (node.type === 'Slice' && typeof value === 'string' && (node.step ?? 1) === 1) return sliceText(value, node);
    if (node.type === 'Unary') {
      return visit({ ...node, operand: literal(computable(interpreter.visit(node.operand, value))) }, value);
    }
    if (node.type !== 'Comparator' && node.type !== 'Arithmetic') return visit(node, value);
    const sides = [interpreter.visit(node.left, value), interpreter.visit(node.right, value)];
    const [left, right] = sides.map(node.type === 'Comparator' ? comparable(sides) : computable) as [Value, Value];
    if (node.type === 'Comparator' && node.name !== 'EQ' && node.name !== 'NE') return compare(node.name, left, right);
    return visit({ ...node, left: literal(left), right: literal(right) }, value);
  }

  interpreter.visit = (node, value) => {
    const result = evaluate(node, value) ?? null;
    if (node.type === 'ExpressionReference') references.add(result as object);
    charge(sizeOf(result));
    return keys.has(node) ? computable(result) : result;
  };
  guardFunctions(interpreter, charge, references, keys);
  return interpreter;
}

/** Counts in UTF-16 units, as the notes on a cut result do. The library counts code points, and would skip text. */
function sliceText(text: string, { start, stop }: { start: number | null; stop: number | null }): string {
  const splitsPair = (at: number) => /[\udc00-\udfff]/.test(text.at(at) ?? '');
  const whole = (at: number) => (at !== 0 && splitsPair(at) ? at - 1 : at);
  return text.slice(whole(start ?? 0), whole(stop ?? text.length));
}

function literal(value: Value): Node {
  return { type: 'Literal', value: value as JSONValue };
}

/** A value as the library can work with it, and as `structuredContent` has it: large integers are strings. */
function computable(value: unknown): Value {
  if (isExact(value)) return typeof value === 'bigint' ? String(value) : asDouble(value);
  if (!holdsExact(value)) return value as Value;
  if (Array.isArray(value)) return value.map(computable) as Value;
  return mapValues(value as Record<string, unknown>, computable) as Value;
}

/** A large integer is compared by value with another integer, also one in quotes: both sides become their rank. */
function comparable(sides: unknown[]): (side: unknown) => Value {
  const isInteger = (side: unknown) =>
    typeof side === 'bigint' || Number.isSafeInteger(side) || (typeof side === 'string' && /^-?\d{1,999}$/.test(side));
  if (!sides.some((side) => typeof side === 'bigint') || !sides.every(isInteger)) return computable;
  return (side) => sides.filter((other) => BigInt(other as bigint) < BigInt(side as bigint)).length;
}

/** Orders strings too, as other implementations do: a filter on a date would otherwise silently match nothing. */
function compare(operator: string, left: Value, right: Value): boolean | null {
  if (typeof left !== typeof right || (typeof left !== 'number' && typeof left !== 'string')) return null;
  if (left === right) return operator.endsWith('E');
  return left > (right as typeof left) === operator.startsWith('G');
}

function guardFunctions(
  { runtime }: Interpreter,
  charge: Charge,
  references: WeakSet<object>,
  keys: WeakSet<object>,
): void {
  const call = runtime.callFunction.bind(runtime);

  function compute(name: string, args: unknown[]): JSONValue {
    const [first] = args;
    if (name === 'to_string' && args.length === 1) return printExact(first);
    if (name === 'to_number' && isExact(first)) return first as unknown as JSONValue;
    const result = call(name, args.map(computable));
    if (!/^(sort|max|min)$/.test(name) || !Array.isArray(first)) return result;
    // These give back items of their list, which get their digits again.
    const originals = groupBy<unknown, unknown>(first.toReversed(), computable);
    const original = (item: unknown) => (originals.get(item)?.pop() ?? item) as JSONValue;
    return Array.isArray(result) ? result.map(original) : original(result);
  }

  runtime.callFunction = (name, args) => {
    // The library takes any object with this field for a piece of syntax.
    if (args.some((arg) => isObject(arg) && arg.expref && !references.has(arg))) {
      throw new Error('A function cannot take an object with an expref field.');
    }
    charge(addedChars(name, args) / CHARS_PER_UNIT);
    if (name.endsWith('_by') && isObject(args[1])) keys.add(args[1]);
    if (!REARRANGES.test(name)) return holdsExact(args) ? compute(name, args) : call(name, args);
    if (name !== 'max_by' && name !== 'min_by') return call(name, args);
    // The library's own pair finds nothing when the keys are strings.
    return (call('sort_by', args) as JSONValue[]).at(name === 'max_by' ? -1 : 0) ?? null;
  };
}

/** The functions that can build a huge value in one step pay before they run. */
function addedChars(name: string, args: unknown[]): number {
  const size = (index: number) => (args[index] as { length?: number } | null)?.length ?? 0;
  if (name === 'join') return size(0) * size(1);
  // A replacement may hold `$'`, which stands for the rest of the subject.
  if (name === 'replace') return size(0) * size(2) * (String(args[2]).includes('$') ? size(0) : 1);
  if (name === 'split') return size(0) * (size(1) === 0 ? CHARS_PER_UNIT : 1);
  return name.startsWith('pad_') ? Math.abs(Number(args[1])) || 0 : 0;
}

/** Measures a value as it would be written out, visiting each shared part once. */
function createSizer(): (value: unknown) => number {
  const sizes = new Map<object, number>();
  return function sizeOf(value): number {
    if (typeof value === 'string') return 1 + value.length / CHARS_PER_UNIT;
    if (isExact(value)) return sizeOf(digitsOf(value));
    if (typeof value !== 'object' || value === null) return 1;
    let size = sizes.get(value);
    if (size === undefined) {
      size = 1;
      if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
      else for (const [key, item] of Object.entries(value)) size += key.length / CHARS_PER_UNIT + sizeOf(item);
      sizes.set(value, size);
    }
    return size;
  };
}

/** A field's name as JMESPath writes it. */
export function jmesPathKey(name: string): string {
  return isIdentifier(name) ? name : JSON.stringify(name);
}
