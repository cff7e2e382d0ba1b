import { objectOf, textOf, valueKey } from '../../base/json.ts';
import { essence, isJsonType, isXmlType } from '../../base/media-type.ts';
import { allowedValues } from '../../schema/keywords.ts';
import type { CallPlan } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { responsesOf } from '../operations.ts';
import type { Declared } from './declared-parameters.ts';
import type { Input } from './input.ts';

/** The success responses' media types, without those that only spell the JSON one another way. */
function offeredTypes({ document, operation }: OperationContext): string[] {
  const successes = responsesOf(document, operation);
  const responses = successes.length > 0 ? successes : responsesOf(document, operation, /^default$/);
  const offered = new Map(responses.flatMap(({ value }) => Object.entries(objectOf(value.content))));
  const types = [...offered.keys()].filter((type) => /^[\x20-\x7e]+$/.test(type) && type.includes('/'));
  if (types.length < 2) return types;
  const json = types.find((type) => essence(type) === 'application/json') ?? types.find(isJsonType);
  if (!json) return types;
  const schemaOf = (type: string) => valueKey(objectOf(offered.get(type)).schema);
  const repeatsJson = (type: string) =>
    (isXmlType(type) && !type.includes('svg')) ||
    type.includes('*') ||
    /^(application|text)\/json$/.test(essence(type)) ||
    (essence(type) === 'text/plain' && schemaOf(type) !== '' && schemaOf(type) === schemaOf(json));
  return [json, ...types.filter((type) => type !== json && !repeatsJson(type))];
}

/** Some documents state the type only as the value of an Accept parameter. */
function parameterTypes(parameters: Declared[]): string[] {
  const schema = objectOf(
    parameters.find(({ name, location }) => location === 'header' && /^accept$/i.test(name))?.source.schema,
  );
  const values = [schema.default, ...(allowedValues(schema) ?? [])].flatMap((value) => textOf(value) ?? []);
  return values.filter((value) => /^[\w.+-]+\/[\x20-\x7e]+$/.test(value));
}

export function planAccept(context: OperationContext, input: Input, parameters: Declared[]): CallPlan['accept'] {
  const { settings, chosen, report } = context;
  const declared = [...parameterTypes(parameters), ...offeredTypes(context)];
  const [first] = declared;
  const preferred = first === '*/*' ? 'application/json, */*;q=0.8' : first;
  const choices = [
    ...new Set([...(settings.rules.vendorQuirks ? declared : declared.slice(0, 1)), ...(chosen.accept ?? [])]),
  ];
  const argument = input.has('accept') ? 'accept_type' : 'accept';
  if ((choices.length < 2 && !chosen.accept?.length) || input.has(argument)) return { default: preferred };
  const pin = input.takePin([argument]);
  if (pin) return { default: pin.kind === 'fixed' ? String(pin.value) : preferred };
  report(
    'accept-argument',
    `The response has several media types, so the optional \`${argument}\` argument chooses one.`,
  );
  const description = `The response's media type${first ? `; ${first} by default` : ''}.`;
  input.add(argument, { type: 'string', enum: choices, description }, false);
  return { default: preferred, argument };
}
