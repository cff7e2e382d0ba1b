import { type Json, objectOf, valueKey } from '../document/json.ts';
import { child, type Located } from '../document/pointer.ts';
import { assemble } from '../schema/references.ts';
import { typesOf } from '../schema/types.ts';
import type { Schema } from './catalog.ts';
import { isJsonType } from './media-type.ts';
import { responsesOf } from './responses.ts';
import { loosened } from './schema/reshape.ts';
import { translatorFor } from './schema/translator.ts';
import type { Site } from './site.ts';
import { maxSchemaBytes } from './size-budget.ts';

const FIRST_CHOICES = ['200', '201', '2XX', 'DEFAULT'];

function jsonSchemaOf({ value, pointer }: Located): Located<Json> | undefined {
  const content = objectOf(objectOf(value).content);
  const type = Object.keys(content).find(isJsonType);
  const schema = type === undefined ? undefined : objectOf(content[type]).schema;
  return type === undefined || schema === undefined
    ? undefined
    : { value: schema, pointer: `${child(`${pointer}/content`, type)}/schema` };
}

function chooseResponse({ document, operation, settings }: Site): Located | undefined {
  if (settings.rules.outputChoice === 'first') {
    const responses = responsesOf(document, operation, /^(20[01]|2XX|default)$/i);
    const ordered = FIRST_CHOICES.flatMap((status) => responses.filter((each) => each.status.toUpperCase() === status));
    return ordered.map(jsonSchemaOf).find(Boolean);
  }
  const [first, ...others] = responsesOf(document, operation).map(jsonSchemaOf);
  return others.every((other) => other && first && valueKey(other.value) === valueKey(first.value)) ? first : undefined;
}

/** `choosesType` is whether a call can ask for something other than JSON, which no output schema could describe. */
export function outputSchemaOf(site: Site, choosesType: boolean): Schema | undefined {
  const { document, settings, report } = site;
  const { rules } = settings;
  const response = choosesType ? undefined : chooseResponse(site);
  const translator = translatorFor(document, { direction: 'output', polish: rules.polish, hide: 'writeOnly' });
  const root = response && translator.expand(translator.translate(() => response.value, response.pointer).schema);
  const isObject = root && (rules.polish && !root.type ? root.properties : typesOf(root).join() === 'object');
  if (!root || !isObject) {
    report(
      'no-output-schema',
      'The success responses do not share one JSON object schema, so there is no `outputSchema`.',
    );
    return undefined;
  }
  const shape = rules.looseOutput ? loosened : (schema: Schema) => schema;
  const { schema, loss } = assemble(
    { ...shape(root), type: 'object' },
    (reference) => shape(translator.resolve(reference)),
    {
      references: rules.references,
      maxBytes: maxSchemaBytes(rules),
    },
  );
  if (loss)
    report('schema-loosened', 'The output schema is too large or recursive, so its deepest parts accept anything.');
  return schema;
}
