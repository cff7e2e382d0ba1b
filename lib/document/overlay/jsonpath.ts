/** JSONPath (RFC 9535) at a bounded cost. json-p3 parses and evaluates; this file counts its steps. */
import {
  type FilterFunction,
  FunctionExpressionType,
  JSONPathEnvironment,
  JSONPathError,
  JSONPathNodeList,
  type JSONPathQuery,
  type JSONValue,
  jsonpath,
  Nothing,
} from 'json-p3';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { memoize } from '../../base/once.ts';
import { patternTest } from '../../base/pattern.ts';
import { oneLine } from '../../base/wording.ts';
import { DocumentError } from '../document.ts';
import { BYTES_PER_VALUE, MAX_DEPTH } from '../limits.ts';
import { METHODS, VENDOR_PATHS } from '../paths.ts';
import { sizeOf } from '../survey.ts';
import type { Keys } from './overlay.ts';

const { expressions, selectors } = jsonpath;
type Expression = jsonpath.expressions.FilterExpression;
type Spend = (steps: number) => void;

/** The parser recurses once for each bracket. */
const MAX_QUERY_LENGTH = 4000;
const FREE_STEPS = 500_000;
/** The size is that of `sizeOf`. This allows a few dozen actions that search the whole document with `..`. */
const STEPS_PER_BYTE = 2;
const MAX_STEPS = 30_000_000;
const STEPS_PER_PATTERN = 1000;

export interface Match {
  value: Json;
  keys: Keys;
  /** The collection that holds it. The root has none. */
  holder?: JsonObject | Json[];
}

/** Queries of one document, which may change between them. They share a budget that grows with it and with `size`. */
export function createSelector(document: JsonObject, size: number) {
  let steps = Math.min(FREE_STEPS + STEPS_PER_BYTE * Math.max(size, sizeOf(document).bytes), MAX_STEPS);
  const spend: Spend = (more) => {
    steps -= more;
    if (steps >= 0) return;
    const message = 'The overlays take too many steps. Write paths from the root in place of `..`, and copy less.';
    throw new DocumentError('overlay-too-costly', message);
  };
  const environment = createEnvironment(spend);

  /** Each match once, though JSONPath may list one several times. */
  function select(path: string): Match[] {
    const query = compile(path, environment);
    meterQuery(query, spend, document);
    const seen = new Map<Match['holder'], Set<string | number | undefined>>();
    const matches: Match[] = [];
    for (const { value, location: keys } of query.lazyQuery(document as JSONValue)) {
      const holder = keys.length > 0 ? valueUnder(document, keys.slice(0, -1)) : undefined;
      const known = seen.get(holder) ?? new Set();
      if (known.has(keys.at(-1))) continue;
      seen.set(holder, known.add(keys.at(-1)));
      matches.push({ value: value as Json, keys, holder });
    }
    return matches;
  }

  return { select, spend, namesIn: (path: string) => namesIn(compile(path, environment)) };
}

function valueUnder(root: JsonObject, keys: Keys): JsonObject {
  return keys.reduce((node: JsonObject, key) => node[key] as JsonObject, root);
}

function compile(path: string, environment: JSONPathEnvironment): JSONPathQuery {
  const refusal = (cause: string) =>
    new DocumentError('invalid-overlay', `\`${oneLine(path)}\` is not JSONPath (RFC 9535): ${cause}`);
  if (!path.trim().startsWith('$')) throw refusal('it must start with `$`, the whole document.');
  if (path.length > MAX_QUERY_LENGTH) throw refusal(`it has over ${MAX_QUERY_LENGTH} characters. Split the action.`);
  try {
    return environment.compile(path.trim());
  } catch (error) {
    if (error instanceof RangeError) throw refusal('it is nested too deeply.');
    if (!(error instanceof JSONPathError)) throw error;
    const cause = error.message.replace(/ \('.*':\d+\)$/s, '');
    throw refusal(`${cause}, at character ${error.token.index + 1}. Write a name with signs in it as ['/pets'].`);
  }
}

/** The library's own `match` and `search` backtrack, which a stranger's pattern could make endless. */
function createEnvironment(spend: Spend): JSONPathEnvironment {
  const { ValueType, LogicalType } = FunctionExpressionType;
  const testOf = memoize((pattern) => {
    spend(STEPS_PER_PATTERN);
    const test = patternTest(pattern);
    if (test) return test;
    const message = `The regular expression ${oneLine(pattern, 80)} is invalid, too large, or looks ahead or back.`;
    throw new DocumentError('invalid-overlay', message);
  });
  const tester = (anchor: (pattern: string) => string): FilterFunction => ({
    argTypes: [ValueType, ValueType],
    returnType: LogicalType,
    call(text: unknown, pattern: unknown) {
      if (typeof text !== 'string' || typeof pattern !== 'string') return false;
      spend((text.length * (1 + pattern.length / BYTES_PER_VALUE)) / 4);
      return testOf(anchor(pattern))(text);
    },
  });
  const length: FilterFunction = {
    argTypes: [ValueType],
    returnType: ValueType,
    call(value: unknown) {
      if (Array.isArray(value)) return value.length;
      const parts = typeof value === 'string' ? [...value] : isObject(value) ? Object.keys(value) : undefined;
      spend((parts?.length ?? 0) / 4);
      return parts?.length ?? Nothing;
    },
  };
  const environment = new JSONPathEnvironment({ maxRecursionDepth: MAX_DEPTH + 3 });
  environment.functionRegister
    .set('length', length)
    .set(
      'match',
      tester((pattern) => `^(?:${pattern})$`),
    )
    .set('search', tester(String));
  return environment;
}

/** Makes each selector count the nodes that it is given and gives. A descendant segment gives it every node. */
function meterQuery(query: JSONPathQuery, spend: Spend, root: JsonObject): void {
  for (const selector of query.segments.flatMap((segment) => segment.selectors)) {
    const resolve = selector.resolve.bind(selector);
    selector.resolve = (node) => {
      const found = resolve(node);
      // A node carries the keys that lead to it, so a deep one costs more.
      spend((1 + found.length) * (1 + node.location.length / 8));
      return found;
    };
    if (selector instanceof selectors.FilterSelector) meterExpression(selector.expression, spend, root);
  }
}

function meterExpression(expression: Expression, spend: Spend, root: JsonObject, isCompared = false): void {
  const evaluate = expression.evaluate.bind(expression);
  expression.evaluate = (context) => {
    // In a filter within a filter, the library would take the outer `@` for `$`.
    context.rootValue = root as JSONValue;
    // Its other way passes all results as arguments, which a long list overflows.
    context.lazy = true;
    const result = evaluate(context);
    const value = result instanceof JSONPathNodeList ? result.nodes[0]?.value : result;
    spend(isCompared ? sizeOf(value as Json).bytes / BYTES_PER_VALUE : 0.25);
    return result;
  };
  if (expression instanceof expressions.FilterQuery) meterQuery(expression.path, spend, root);
  const operands = operandsOf(expression);
  // Two parts of the document are compared value by value.
  const comparesValues =
    expression instanceof expressions.InfixExpression &&
    !expression.logical &&
    !operands.some((operand) => operand instanceof expressions.FilterExpressionLiteral);
  for (const operand of operands) meterExpression(operand, spend, root, comparesValues);
}

function operandsOf(expression: Expression): Expression[] {
  if (expression instanceof expressions.LogicalExpression) return [expression.expression];
  if (expression instanceof expressions.PrefixExpression) return [expression.right];
  if (expression instanceof expressions.InfixExpression) return [expression.left, expression.right];
  return expression instanceof expressions.FunctionExtension ? expression.args : [];
}

/** What a query says of operations, without a document: whether it could select one, and those that it names. */
function namesIn({ segments }: JSONPathQuery) {
  const steps = segments.map((segment) => ({
    isDescendant: segment.toString().startsWith('..'),
    names: segment.selectors.flatMap((each) => (each instanceof selectors.NameSelector ? each.name : [])),
    isOpen: segment.selectors.some(
      (each) => each instanceof selectors.WildcardSelector || each instanceof selectors.FilterSelector,
    ),
  }));
  const reaches = (at: number, [level, ...deeper]: RegExp[]): boolean => {
    const step = steps[at];
    if (!step || !level) return !step;
    const fits = step.isOpen || step.names.some((name) => level.test(name));
    return (fits && reaches(at + 1, deeper)) || (step.isDescendant && reaches(at, deeper));
  };
  const filters = segments
    .flatMap((segment) => segment.selectors)
    .flatMap((each) => (each instanceof selectors.FilterSelector ? each.expression : []));
  return {
    maySelectOperation: ROUTES_TO_OPERATIONS.some((levels) => reaches(0, levels)),
    paths: steps.flatMap(({ names }) => names.filter((name) => name.startsWith('/'))),
    operationIds: filters.flatMap(comparedIds),
  };
}

const PATHS = new RegExp(`^(paths|${VENDOR_PATHS})$`);
const METHOD = new RegExp(`^(${METHODS.join('|')})$`);
const ROUTES_TO_OPERATIONS = [
  [PATHS, /^\//, METHOD],
  [PATHS, /^\//, /^additionalOperations$/, /^[A-Z]/],
];

function comparedIds(expression: Expression): string[] {
  if (expression instanceof expressions.PrefixExpression) return [];
  const operands = operandsOf(expression);
  const isEquality = expression instanceof expressions.InfixExpression && expression.operator === '==';
  if (!isEquality) return operands.flatMap(comparedIds);
  if (!operands.some((operand) => operand.toString() === '@.operationId')) return [];
  return operands.flatMap((operand) => (operand instanceof expressions.StringLiteral ? operand.value : []));
}
