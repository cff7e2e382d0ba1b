import { isObject, objectOf, own } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { CallPlan, ParameterPlan } from '../../mapping/catalog.ts';
import { looseParts } from '../../mapping/restrictions/wire-names.ts';
import { isCredentialName } from '../../settings/credential-names.ts';
import type { Arguments } from '../arguments/check-arguments.ts';
import { Refusal } from '../outcome.ts';
import { argumentOf } from './path.ts';
import { type Entry, refuseReserved } from './reserved-names.ts';
import { scalarText } from './styles.ts';

// Arguments that the document does not declare, which `validate: false` lets through. They only ever go in the query.

/** The tool's parameters, and a query parameter for each argument that is none of them. */
export function parametersFor(plan: CallPlan, args: Arguments): ParameterPlan[] {
  if (!plan.unchecked) return plan.parameters;
  const declared = objectOf(plan.schema.properties);
  const undeclared = [...args].flatMap(([name, value]): ParameterPlan[] => {
    if (own(declared, name) !== undefined) return [];
    const style = { style: isObject(value) ? 'deepObject' : 'form', explode: true, allowReserved: false };
    return [
      { name, in: 'query', value: { from: 'argument', argument: name }, ...style, multiSegment: false, source: {} },
    ];
  });
  return [...plan.parameters, ...undeclared];
}

/** Here not even the fixed value is the caller's to send. */
const reservedIn = oncePer(({ reserved, unchecked }: CallPlan) =>
  [...reserved, ...(unchecked?.reserved ?? [])].map(({ name }) => ({ name, keys: [] })),
);

/** Salesforce reads `_HttpMethod`, Google `$httpMethod`, and Facebook a plain `method`, which may also be a filter. */
function namesMethod([name, value]: Entry): boolean {
  const [word = ''] = looseParts(name.replace(/^[$.]/, ''));
  if (/^method$/i.test(name)) return /^\s*(get|head|post|put|patch|delete)\s*$/i.test(scalarText(value));
  return /^x?(http)?method(override)?$/.test(word);
}

/** The names that a parameter sends and the document does not declare: its own, or the keys of an object. */
function undeclaredEntries(plan: CallPlan, parameter: ParameterPlan, sent: Entry[]): Entry[] {
  if (!plan.parameters.includes(parameter) || parameter.value.from !== 'argument') return sent;
  const keys = objectOf(objectOf(own(objectOf(plan.schema.properties), parameter.value.argument)).properties);
  const isDeclared = (name: string) =>
    name === parameter.name || name.startsWith(`${parameter.name}[`) || own(keys, name) !== undefined;
  return sent.filter(([name]) => !isDeclared(name));
}

/** Refuses an undeclared name that is pinned, carries a credential, or leads to another operation. */
export function checkUndeclared(plan: CallPlan, parameter: ParameterPlan, sent: Entry[]): void {
  const source = argumentOf(parameter);
  const entries = undeclaredEntries(plan, parameter, sent);
  if (entries.length > 0 && !plan.unchecked?.takesUndeclared) {
    throw new Refusal(`${source}: this tool takes only the arguments that it lists.`);
  }
  refuseReserved(entries, reservedIn(plan), source);
  if (entries.some(namesMethod)) {
    throw new Refusal(`${source}: this could turn the call into another operation. Call that operation's own tool.`);
  }
  if (entries.some(([name]) => isCredentialName(name) || isCredentialName(looseParts(name)[0] ?? ''))) {
    throw new Refusal(`${source}: a credential is never an argument; leave it out.`);
  }
}
