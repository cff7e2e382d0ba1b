import { listOf, textOf } from '../../base/json.ts';
import { relaxOneOf, type Schema, without } from '../../schema/keywords.ts';
import { rewrite } from '../../schema/walk.ts';
import { withSentence } from '../plain-text.ts';

const RULES = [
  ...['required', 'enum', 'minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum', 'multipleOf'],
  ...['minLength', 'maxLength', 'pattern', 'minItems', 'maxItems', 'uniqueItems', 'minProperties', 'maxProperties'],
];
/** These have no short form in words. */
const CONDITIONS = ['not', 'if', 'then', 'else', 'dependentRequired', 'contains', 'propertyNames'];

function withRulesAsProse(schema: Schema): Schema {
  const rules = RULES.flatMap((keyword) => {
    const values = [schema[keyword] ?? []].flat().map((value) => JSON.stringify(value));
    return values.length > 0 ? `${keyword} ${values.join(', ')}` : [];
  });
  const closed = schema.additionalProperties === false ? ['additionalProperties'] : [];
  // Branches that only these rules told apart come to overlap.
  const rest = relaxOneOf(without(schema, ...RULES, ...CONDITIONS, ...closed));
  if (rules.length === 0) return rest;
  return { ...rest, description: withSentence(textOf(schema.description), `Documented: ${rules.join('; ')}.`) };
}

/**
 * The input schema to list under `validate: false`. Some clients validate arguments, so the document's rules become
 * prose. Types stay, since without them a model sends numbers and objects as text.
 */
export function uncheckedSchema(schema: Schema, required: string[]): Schema {
  const others = listOf(schema.required).filter((name) => !required.includes(String(name)));
  return { ...rewrite({ ...schema, required: others }, withRulesAsProse), ...(required.length > 0 && { required }) };
}
