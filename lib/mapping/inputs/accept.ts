import { type Json, type JsonObject, objectOf, textOf, valueKey } from '../../base/json.ts';
import { essence, isJsonType, isTextType, isXmlType } from '../../base/media-type.ts';
import { resolved } from '../../base/pointer.ts';
import { allowedValues } from '../../schema/keywords.ts';
import type { CallPlan } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { successResponses } from '../operations.ts';
import { isBinarySchema } from './body-media.ts';
import type { Declared } from './declared-parameters.ts';
import type { Input } from './input.ts';

type Content = Map<string, Json | undefined>;

/** The success responses' Media Type Objects, by media type. */
function successContent({ document, operation }: OperationContext): Content {
  const responses = successResponses(document, operation);
  const offered: Content = new Map();
  for (const { value } of responses) {
    const content = objectOf(value.content);
    for (const type of Object.keys(content)) {
      if (/^[\x20-\x7e]+$/.test(type) && type.includes('/')) offered.set(type, content[type]);
    }
  }
  return offered;
}

/** Their media types, without those that only spell the JSON one another way. */
function offeredTypes(offered: Content): string[] {
  const types = [...offered.keys()];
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

/**
 * The types under which a file may come, beside the preferred one. A server that has only the file answers 406 to a
 * request for JSON alone. A type with the same fields as the preferred one, such as Protobuf, is no file.
 */
function downloadTypes({ document }: OperationContext, offered: Content, first: string): string[] {
  const schemaOf = (type: string) => resolved(document, resolved(document, offered.get(type)).schema);
  const repeatsJson = (type: string) =>
    isJsonType(first) &&
    Object.keys(schemaOf(type)).length > 0 &&
    valueKey(schemaOf(type)) === valueKey(schemaOf(first));
  const isFile = (type: string) =>
    isBinarySchema(schemaOf(type)) ||
    (!isTextType(type) &&
      !type.endsWith('*/*') &&
      !/\*\+/.test(type) &&
      !isStructured(schemaOf(type)) &&
      !repeatsJson(type));
  const files = [...offered.keys()].filter((type) => type !== first && isFile(type));
  // Generators label a file as JSON when the code names no type, so its real one is unknown.
  return isJsonType(first) && isBinarySchema(schemaOf(first)) ? ['*/*'] : files;
}

function isStructured(schema: JsonObject): boolean {
  return Boolean(schema.properties ?? schema.items ?? schema.allOf);
}

function defaultAccept(context: OperationContext, offered: Content, first: string | undefined): string | undefined {
  if (first === '*/*') return 'application/json, */*;q=0.8';
  if (!first || !offered.has(first) || !context.settings.rules.vendorQuirks) return first;
  return [first, ...downloadTypes(context, offered, first).map((type) => `${type};q=0.8`)].join(', ');
}

export function planAccept(context: OperationContext, input: Input, parameters: Declared[]): CallPlan['accept'] {
  const { settings, chosen, report } = context;
  const offered = successContent(context);
  const declared = [...parameterTypes(parameters), ...offeredTypes(offered)];
  const [first] = declared;
  const preferred = defaultAccept(context, offered, first);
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
