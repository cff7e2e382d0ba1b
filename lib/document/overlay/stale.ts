/** An action that hides something is a restriction: if it stops matching, as after a rename, what it hid would be served. */
import { type JSONPathQuery, jsonpath } from 'json-p3';
import { isObject, type Json, type JsonObject, objectOf } from '../../base/json.ts';
import { oneLine, someOf } from '../../base/wording.ts';
import { DocumentError } from '../document.ts';
import { METHODS, VENDOR_PATHS } from '../paths.ts';
import { type Expression, isDescendant, type Match, operandsOf, type Selector } from './jsonpath.ts';
import { type Action, type Keys, OPTIONAL_MARK, type Overlay, optsOut } from './overlay.ts';

const { expressions, selectors } = jsonpath;

const PATHS = new RegExp(`^(paths|${VENDOR_PATHS})$`);
const METHOD = new RegExp(`^(${METHODS.join('|')})$`);
const ROUTES_TO_OPERATIONS = [
  [PATHS, /^\//, METHOD],
  [PATHS, /^\//, /^additionalOperations$/, /^[A-Z]/],
];

type Step = ReturnType<typeof stepOf>;

function stepOf(segment: JSONPathQuery['segments'][number]) {
  return {
    isDescendant: isDescendant(segment),
    isWildcard: segment.selectors.some((each) => each instanceof selectors.WildcardSelector),
    names: segment.selectors.flatMap((each) => (each instanceof selectors.NameSelector ? each.name : [])),
    filters: segment.selectors.flatMap((each) => (each instanceof selectors.FilterSelector ? each.expression : [])),
  };
}

/** Whether the steps could end on these levels of some document, or on the way there. */
function mayReach([step, ...later]: Step[], [level, ...deeper]: RegExp[]): boolean {
  if (!step || !level) return !step;
  const fits = step.isWildcard || step.filters.length > 0 || step.names.some((name) => level.test(name));
  return (fits && mayReach(later, deeper)) || (step.isDescendant && mayReach([step, ...later], deeper));
}

/** The strings that a filter wants a field to equal. */
function comparedWith(field: string, expression: Expression): string[] {
  if (expression instanceof expressions.PrefixExpression) return [];
  const operands = operandsOf(expression);
  const isEquality = expression instanceof expressions.InfixExpression && expression.operator === '==';
  if (!isEquality) return operands.flatMap((operand) => comparedWith(field, operand));
  if (!operands.some((operand) => operand.toString() === `@.${field}`)) return [];
  return operands.flatMap((operand) => (operand instanceof expressions.StringLiteral ? operand.value : []));
}

const compared = (field: string, steps: Step[]) =>
  steps.flatMap(({ filters }) => filters.flatMap((filter) => comparedWith(field, filter)));

/** What kind of thing an action hides, if any, and the names that its target gives. */
function hiddenBy(fields: Action['fields'], steps: Step[]): { kind: string; names: string[] } | undefined {
  const [parent, last] = [steps.at(-2), steps.at(-1)];
  // The target may be the switch itself, as in `$.tags[0]['x-internal']`.
  const setsSwitch = !fields.remove && last?.names.some((name) => optsOut({ [name]: fields.update }));
  if (!fields.remove && !setsSwitch && !optsOut(fields.update)) return undefined;
  const owner = setsSwitch ? steps.slice(0, -1) : steps;
  if (ROUTES_TO_OPERATIONS.some((levels) => mayReach(owner, levels))) {
    const paths = owner.flatMap(({ names }) => names.filter((name) => name.startsWith('/')));
    return { kind: 'an operation', names: setsSwitch ? paths : [...paths, ...compared('operationId', owner)] };
  }
  if (!fields.remove) {
    const names = setsSwitch ? [] : compared('name', owner);
    return mayReach(owner, [/^tags$/, /^/]) ? { kind: 'a tag', names } : undefined;
  }
  // A whole list is removed to be replaced, and a response's schema hides nothing of a result.
  if (!last || last.isWildcard || steps.some(({ names }) => names.includes('responses'))) return undefined;
  if (parent?.names.includes('properties')) return { kind: 'a field', names: last.names };
  return parent?.names.includes('parameters') ? { kind: 'a parameter', names: compared('name', [last]) } : undefined;
}

/** Whether a later action writes back what this one removes. The two then correct it, and hide nothing. */
function isWrittenBack(action: Action, { actions }: Overlay, { select, spend }: Selector): boolean {
  const { target } = action.fields;
  spend(actions.length);
  return actions.slice(actions.indexOf(action) + 1).some(({ fields }) => {
    const rest = target.slice(fields.target.length);
    if (fields.remove || !target.startsWith(fields.target) || !/^[.[]/.test(rest)) return false;
    // An object may be an item for a list.
    const values = isObject(fields.update) ? [fields.update, [fields.update]] : [fields.update ?? null];
    return values.some((value) => select(`$${rest}`, value as JsonObject).length > 0);
  });
}

function refusal(cause: string, kind: string): DocumentError {
  return new DocumentError(
    'overlay-stale-restriction',
    `${cause}, so ${kind} that the action hides may be served under another name. Correct or delete the action, or give it \`${OPTIONAL_MARK}: true\`.`,
  );
}

/** Throws for an action that hides something, if its target matched nothing or missed one of the names that it gives. */
export function refuseStale(action: Action, matches: Match[], overlay: Overlay, selector: Selector): void {
  const { fields } = action;
  if (fields[OPTIONAL_MARK] === true) return;
  const hidden = hiddenBy(fields, selector.parse(fields.target).segments.map(stepOf));
  if (!hidden) return;
  const found = new Set(
    matches.flatMap(({ keys, value }) => [keys[1], keys.at(-1), objectOf(value).operationId, objectOf(value).name]),
  );
  const missed = hidden.names.filter((name) => !found.has(name));
  if (matches.length > 0 && missed.length === 0) return;
  if (fields.remove && isWrittenBack(action, overlay, selector)) return;
  const what = matches.length > 0 ? `nothing for ${someOf(missed)}` : 'nothing';
  throw refusal(`\`${oneLine(fields.target)}\` matches ${what}`, hidden.kind);
}

/** An update that mirrors the document always matches. Where a route is gone, it adds the route and hides only that. */
export function refuseStaleInsertion({ fields }: Action, keys: Keys, value: Json): void {
  if (keys.length > 3 || !PATHS.test(String(keys[0])) || fields[OPTIONAL_MARK] === true) return;
  const owners = keys.length === 2 ? [value, ...Object.values(objectOf(value))] : [value];
  if (!owners.some((owner) => optsOut(owner) && !objectOf(owner).responses)) return;
  throw refusal(`The document has no ${oneLine(keys.slice(1).reverse().join(' '))}`, 'an operation');
}
