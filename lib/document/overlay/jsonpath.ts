/** JSONPath (RFC 9535) at a bounded cost. json-p3 parses and evaluates; this file counts its steps. */
import {
  type FilterFunction,
  FunctionExpressionType,
  JSONPathEnvironment,
  JSONPathError,
  JSONPathNode,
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
import { BYTES_PER_VALUE, MAX_QUERY_LENGTH } from '../limits.ts';
import { measure } from '../survey.ts';
import type { Action, Keys, Overlay } from './overlay.ts';

const { expressions, selectors } = jsonpath;
export type Expression = jsonpath.expressions.FilterExpression;
type Spend = (steps: number) => void;

const FREE_STEPS = 500_000;
/** The size is that of `measure`. This allows some fifty actions that search the whole document with `..`. */
const STEPS_PER_BYTE = 5;
const MAX_STEPS = 30_000_000;
/** After this many searches of the whole document, the rest are expected to cost as much each. */
const SAMPLED_SEARCHES = 3;
const STEPS_PER_PATTERN = 1000;

export interface Match {
  value: Json;
  keys: Keys;
  /** The collection that holds it. The root has none. */
  holder?: JsonObject | Json[];
}

const tooManySteps = () =>
  new DocumentError(
    'overlay-too-costly',
    'The overlays take too many steps. Write paths from the root in place of `..`, and copy less.',
  );

export type Selector = ReturnType<typeof createSelector>;

/** Queries of one document, which may change between them. They share a budget that grows with it and with `size`. */
export function createSelector(document: JsonObject, size: number) {
  let steps = Math.min(FREE_STEPS + STEPS_PER_BYTE * Math.max(size, measure(document).bytes), MAX_STEPS);
  const spend: Spend = (more) => {
    steps -= more;
    if (steps < 0) throw tooManySteps();
  };
  const environment = createEnvironment(spend);
  const searches = { done: 0, steps: 0 };

  /** Each match once, though JSONPath may list one several times. */
  function select(path: string, root = document): Match[] {
    const query = compile(path, environment);
    meterQuery(query, spend, root);
    const seen = new Map<Match['holder'], Set<string | number | undefined>>();
    const matches: Match[] = [];
    for (const { value, location: keys } of query.lazyQuery(root as JSONValue)) {
      const holder = keys.length > 0 ? valueUnder(root, keys.slice(0, -1)) : undefined;
      const known = seen.get(holder) ?? new Set();
      if (known.has(keys.at(-1))) continue;
      seen.set(holder, known.add(keys.at(-1)));
      matches.push({ value: value as Json, keys, holder });
    }
    return matches;
  }

  /** Searches that will not all fit are refused early, since on a large document the budget lasts for seconds. */
  function selectTarget(action: Action, overlay: Overlay): Match[] {
    const before = steps;
    const matches = select(action.fields.target);
    if (!isSearch(action)) return matches;
    searches.steps += before - steps;
    if (++searches.done !== SAMPLED_SEARCHES) return matches;
    const left = overlay.actions.slice(overlay.actions.indexOf(action) + 1).filter(isSearch).length;
    if ((searches.steps / searches.done) * left > steps) throw tooManySteps();
    return matches;
  }

  return { select, selectTarget, spend, parse: (path: string) => compile(path, environment) };
}

const isSearch = ({ fields }: Action) => fields.target.startsWith('$..');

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
  const environment = new JSONPathEnvironment();
  environment.functionRegister
    .set('length', length)
    .set(
      'match',
      tester((pattern) => `^(?:${pattern})$`),
    )
    .set('search', tester(String));
  return environment;
}

export const isDescendant = (segment: JSONPathQuery['segments'][number]) => segment.toString().startsWith('..');

/** A node and the collections under it. The library's own walk also visits single values, and takes twice as long. */
function* collectionsFrom(start: JSONPathNode, spend: Spend): Generator<JSONPathNode> {
  const pending = [start];
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    const { value, location, root } = node;
    if (typeof value !== 'object' || value === null) continue;
    const keys: Keys = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
    spend(keys.length / 4);
    for (const key of keys.reverse()) {
      const inner = (value as Record<string, JSONValue>)[key];
      if (typeof inner === 'object' && inner !== null) pending.push(new JSONPathNode(inner, [...location, key], root));
    }
  }
}

/** Makes each selector count the nodes that it is given and gives. A descendant segment gives it every collection. */
function meterQuery(query: JSONPathQuery, spend: Spend, root: JsonObject): void {
  for (const segment of query.segments.filter(isDescendant)) {
    Object.assign(segment, { visit: (node: JSONPathNode) => collectionsFrom(node, spend) });
  }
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
    spend(isCompared ? measure(value as Json).bytes / BYTES_PER_VALUE : 0.25);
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

export function operandsOf(expression: Expression): Expression[] {
  if (expression instanceof expressions.LogicalExpression) return [expression.expression];
  if (expression instanceof expressions.PrefixExpression) return [expression.right];
  if (expression instanceof expressions.InfixExpression) return [expression.left, expression.right];
  return expression instanceof expressions.FunctionExtension ? expression.args : [];
}
