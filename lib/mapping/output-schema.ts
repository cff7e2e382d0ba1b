import { filterValues, listOf, objectOf, valueKey } from '../base/json.ts';
import { isJsonType } from '../base/media-type.ts';
import { child, type Located } from '../base/pointer.ts';
import { ANNOTATIONS, relaxOneOf } from '../schema/keywords.ts';
import { assemble } from '../schema/references.ts';
import { typeKeyword, typesOf } from '../schema/types.ts';
import { everywhere } from '../schema/walk.ts';
import type { Schema } from './catalog.ts';
import type { OperationContext } from './context.ts';
import { responsesOf } from './operations.ts';
import { translatorFor } from './translation/translator.ts';

/** The field of `structuredContent` that repeats a result's status and notes, for clients that show nothing else. */
export const NOTES_KEY = 'toolwright/notes';

export const FIRST_CHOICES = ['200', '201', '2XX', 'default'];
const MAX_EXAMPLES = 12;

const STRUCTURE = new Set(['$ref', 'type', 'properties', 'items', 'anyOf', 'allOf', 'additionalProperties']);

/** Keeps a response's shape and none of its promises: real APIs add fields, omit them and send null. */
const loosened = everywhere((strict) => {
  const schema = filterValues(relaxOneOf(strict), (_, keyword) => STRUCTURE.has(keyword) || ANNOTATIONS.has(keyword));
  if (typeof schema.additionalProperties === 'boolean' || strict.patternProperties) delete schema.additionalProperties;
  if (schema.type !== undefined) {
    // An integer that JavaScript cannot hold reaches `structuredContent` as a string.
    const mayBeDigits = /^u?int64$/.test(String(strict.format));
    schema.type = typeKeyword([...typesOf(schema), ...(mayBeDigits ? ['string'] : []), 'null']);
  }
  const values = listOf(strict.enum).filter((value) => value !== null);
  if (values.length > 0 && values.length <= MAX_EXAMPLES) schema.examples = values;
  return schema;
});

function jsonSchemaOf({ value, pointer }: Located): Located | undefined {
  const content = objectOf(objectOf(value).content);
  const type = Object.keys(content).find(isJsonType);
  if (type === undefined) return undefined;
  const { schema } = objectOf(content[type]);
  return schema === undefined ? undefined : { value: schema, pointer: `${child(`${pointer}/content`, type)}/schema` };
}

function chooseResponse({ document, operation, settings }: OperationContext): Located | undefined {
  if (settings.rules.outputChoice === 'first') {
    const responses = responsesOf(document, operation, /^(20[01]|2XX|default)$/i);
    const ordered = FIRST_CHOICES.flatMap((status) =>
      responses.filter((each) => each.status.toUpperCase() === status.toUpperCase()),
    );
    return ordered.map(jsonSchemaOf).find(Boolean);
  }
  const [first, ...others] = responsesOf(document, operation).map(jsonSchemaOf);
  return others.every((other) => other && first && valueKey(other.value) === valueKey(first.value)) ? first : undefined;
}

/** `choosesType` is whether a call can ask for something other than JSON, which no output schema could describe. */
export function buildOutputSchema(context: OperationContext, choosesType: boolean): Schema | undefined {
  const { document, settings, report } = context;
  const { rules } = settings;
  const response = choosesType ? undefined : chooseResponse(context);
  const translator = translatorFor(document, rules, 'output');
  const root = response && translator.expand(translator.translate(() => response.value, response.pointer).schema);
  const isObject = root && (rules.repairSchemas && !root.type ? root.properties : typesOf(root).join() === 'object');
  if (!root || !isObject) {
    report(
      'no-output-schema',
      'The success responses do not share one JSON object schema, so there is no `outputSchema`.',
    );
    return undefined;
  }
  const shape = rules.looseOutput ? loosened : (schema: Schema) => schema;
  const resolve = (reference: string) => shape(translator.resolve(reference));
  const top: Schema = { ...shape(root), type: 'object' };
  // In a map, the notes would otherwise be held to the schema of its values.
  if (rules.looseOutput && top.additionalProperties) {
    top.properties = { ...objectOf(top.properties), [NOTES_KEY]: { type: 'string' } };
  }
  const { schema, loss } = assemble(top, resolve, rules);
  if (loss)
    report('schema-loosened', 'The output schema is too large or recursive, so its deepest parts accept anything.');
  return schema;
}
