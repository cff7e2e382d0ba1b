import { listOf } from '../../document/json.ts';
import { branchesOf, propertiesOf, without } from '../../schema/keywords.ts';
import type { Schema } from '../catalog.ts';
import type { Report } from '../diagnostics.ts';

// Closed objects that, read by the letter, no value satisfies.

/** Authors close an object over its branches' properties too, which JSON Schema would refuse one and all. */
export function openToBranches(schema: Schema, report: Report, pointer: string): Schema {
  if (schema.additionalProperties !== false) return schema;
  const declared = propertiesOf(schema);
  const addsFields = (branch: Schema) =>
    branch.$ref || Object.keys(propertiesOf(branch)).some((name) => !Object.hasOwn(declared, name));
  if (![...branchesOf(schema, 'anyOf'), ...branchesOf(schema, 'oneOf')].some(addsFields)) return schema;
  report(
    'keyword-dropped',
    '`additionalProperties: false` beside a union that adds fields is left to the API.',
    pointer,
  );
  return without(schema, 'additionalProperties');
}

/** A name that is both required and forbidden becomes optional, since either half may be the mistake. */
export function admitRequired(schema: Schema, report: Report, pointer: string): Schema {
  if (schema.additionalProperties !== false || !schema.required || schema.patternProperties) return schema;
  const declared = propertiesOf(schema);
  const required = listOf(schema.required).map(String);
  const missing = required.filter((name) => !Object.hasOwn(declared, name));
  if (missing.length === 0) return schema;
  report('invalid-schema', `The closed object requires \`${missing[0]}\` and lacks it, so it is optional.`, pointer);
  const kept = required.filter((name) => Object.hasOwn(declared, name));
  return {
    ...without(schema, 'required'),
    properties: { ...declared, ...Object.fromEntries(missing.map((name) => [name, {}])) },
    ...(kept.length > 0 && { required: kept }),
  };
}
