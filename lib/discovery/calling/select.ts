import { isObject, own } from '../../base/json.ts';
import { unquoted } from '../../call/arguments/json-text.ts';
import type { Invoke, Outcome } from '../../call/outcome.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { defaultSelect, selectArgument } from '../../mapping/select-argument.ts';

export interface SelectOptions {
  /** Who reads the result. A client holds a listed tool to its `outputSchema`, and a script gets no default. */
  via: 'list' | 'search' | 'script';
  /** An expression that came beside the arguments, as in search mode. */
  select?: string | null;
}

function isBlank(expression: unknown): boolean {
  return expression == null || (typeof expression === 'string' && !expression.trim());
}

/** Separates the expression from the arguments that are the API's. */
function takeExpression(tool: Tool, args: unknown): { expression?: unknown; rest: unknown } {
  const name = selectArgument(tool);
  const given = typeof args === 'string' ? unquoted(args) : args;
  if (!name || !isObject(given) || own(given, name) === undefined) return { rest: args };
  const { [name]: expression, ...rest } = given;
  return { expression, rest };
}

/** Calls a tool, and trims its response by the call's own expression or else by the tool's default. */
export async function invokeSelecting(
  invoke: Invoke,
  tool: Tool,
  args: unknown,
  { via, select }: SelectOptions,
): Promise<Outcome> {
  const { expression: inside, rest } = takeExpression(tool, args);
  const chosen = [select, inside].find((each) => !isBlank(each));
  const expression = chosen ?? (via === 'script' ? undefined : defaultSelect(tool));
  if (expression === undefined || expression === '@') return invoke(tool, rest);
  const { callAndTrim } = await import('./apply-select.ts');
  return callAndTrim(tool, () => invoke(tool, rest), expression, {
    isDefault: chosen === undefined,
    isListed: via === 'list',
    isOuter: via === 'search' && (chosen === undefined || chosen === select),
  });
}
