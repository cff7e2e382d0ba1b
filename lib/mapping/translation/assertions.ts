import { distinct, isInexact, isObject, type Json, type JsonObject, listOf, mapValues } from '../../base/json.ts';
import { withNumericBounds } from '../../schema/dialects.ts';
import type { Schema } from '../../schema/keywords.ts';
import { hasType, typeKeyword, typesOf } from '../../schema/types.ts';
import type { Report } from '../diagnostics.ts';
import type { TranslationContext } from './definitions.ts';

const TYPES = new Map([
  ...['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'].map((type) => [type, type] as const),
  ...Object.entries({ int: 'integer', long: 'integer', float: 'number', double: 'number', bool: 'boolean' }),
  ...Object.entries({ file: 'string', date: 'string', datetime: 'string' }),
]);

/** Gives the keyword's value as every validator takes it, or undefined when it is malformed. */
type Reader = (value: Json) => Json | undefined;

function number(value: Json, test = (read: number) => !Number.isNaN(read)): number | undefined {
  const read = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  return typeof read === 'number' && test(read) ? read : undefined;
}

const count: Reader = (value) => number(value, (read) => Number.isInteger(read) && read >= 0);
const text: Reader = (value) => (typeof value === 'string' ? value : undefined);
const names: Reader = (value) =>
  Array.isArray(value) ? [...new Set(value.filter((name) => typeof name !== 'object').map(String))] : undefined;

export function readType(value: Json): Json | undefined {
  if (typeof value === 'string') return TYPES.get(value) ?? TYPES.get(value.toLowerCase());
  // YAML reads an unquoted `null` in a list of types as the value.
  const types = (Array.isArray(value) ? value : [value]).map((name) => TYPES.get(String(name).toLowerCase()));
  return types.length > 0 && types.every((name) => name !== undefined) ? typeKeyword(types) : undefined;
}

const READERS = new Map<string, Reader>(
  Object.entries({
    type: readType,
    format: text,
    pattern: (value) => (typeof value === 'string' && isPortablePattern(value) ? value : undefined),
    contentEncoding: text,
    contentMediaType: text,
    minimum: number,
    maximum: number,
    exclusiveMinimum: number,
    exclusiveMaximum: number,
    multipleOf: (value) => number(value, (read) => read > 0),
    minLength: count,
    maxLength: count,
    minItems: count,
    maxItems: count,
    minProperties: count,
    maxProperties: count,
    uniqueItems: (value) => (typeof value === 'boolean' ? value : undefined),
    required: names,
    dependentRequired: (value) => (isObject(value) ? mapValues(value, (list) => names(list ?? []) ?? []) : undefined),
  } satisfies Record<string, Reader>),
);

/** Whether every supported JavaScript engine takes the pattern under `/u`, as clients compile it. */
export function isPortablePattern(pattern: string): boolean {
  // Newer engines than Node 20 accept inline modifiers and a group name used twice.
  if (/\(\?[ims-]+:/.test(pattern)) return false;
  const groups = pattern.match(/\(\?<\w+>/g) ?? [];
  try {
    new RegExp(pattern, 'u');
  } catch {
    return false;
  }
  return new Set(groups).size === groups.length;
}

/** The keywords that test a value without a subschema, in the spelling that draft-07 and 2020-12 share. */
export function readAssertions(written: JsonObject, report: Report, pointer: string): Schema {
  const source = withNumericBounds(written);
  const schema: Schema = {};
  for (const keyword in source) {
    const read = READERS.get(keyword);
    const value = source[keyword];
    if (!read || value === undefined || (value === null && keyword !== 'type')) continue;
    // This boolean belongs to the parent's `required`.
    if (typeof value === 'boolean' && keyword === 'required') continue;
    const result = read(value);
    if (result !== undefined && !(typeof result === 'number' && isInexact(result))) {
      if (keyword !== 'required' || (result as Json[]).length > 0) schema[keyword] = result;
      if (value === 'file' && keyword === 'type') schema.format = 'binary';
    } else if (result !== undefined) {
      report('keyword-dropped', `A \`${keyword}\` too large to keep exact is left to the API.`, pointer);
    } else if (keyword === 'pattern' && typeof value === 'string') {
      report('pattern-moved', 'A pattern that clients cannot compile is given in the description instead.', pointer);
    } else {
      report(
        'invalid-schema',
        `\`${keyword}\` cannot be ${JSON.stringify(value).slice(0, 40)}, so it is ignored.`,
        pointer,
      );
    }
  }
  return schema;
}

function asType(value: Json, types: string[]): Json {
  if (typeof value === 'object' || hasType(value, types)) return value;
  if (types.includes('string')) return String(value);
  if (value === 'true' || value === 'false') return types.includes('boolean') ? value === 'true' : value;
  const read = number(value);
  return read !== undefined && !isInexact(read) && hasType(read, types) ? read : value;
}

type Reporting = Pick<TranslationContext, 'report' | 'takesEitherReading'>;

/** Repairs an enum that contradicts its type, as unquoted YAML such as `type: string, enum: [1, 2]` does. */
function reconcileEnum(schema: Schema, { report, takesEitherReading }: Reporting, pointer: string): void {
  const types = typesOf(schema);
  const values = listOf(schema.enum);
  if (types.length === 0 || values.every((value) => value === null || hasType(value, types))) return;
  const converted = distinct(values.map((value) => asType(value, types)));
  if (converted.some((value) => value !== null && hasType(value, types))) {
    schema.enum = converted;
    report('invalid-schema', `The enum's values were read as ${types.join(' or ')}, the declared type.`, pointer);
  } else if (schema.type === 'array') {
    delete schema.enum;
    schema.items = { enum: values };
    report('invalid-schema', "The array's enum lists single values, so it was applied to the items.", pointer);
  } else if (!takesEitherReading) {
    delete schema.type;
    report('invalid-schema', "The enum's values do not have the declared type, so the type is ignored.", pointer);
  }
}

/** Copies `enum` and `const` from the source, leaving out what cannot be advertised truthfully. */
export function copyAllowedValues(source: Schema, schema: Schema, context: Reporting, pointer: string): void {
  const { report } = context;
  for (const keyword of ['enum', 'const'] as const) {
    const value = source[keyword];
    if (value === undefined) continue;
    if (isInexact(value)) {
      report(
        'unsafe-number',
        `The ${keyword} holds a number too large to keep exact, so it is left to the API.`,
        pointer,
      );
    } else if (keyword === 'const') schema.const = value;
    else if (Array.isArray(value) && value.length > 0) {
      schema.enum = distinct(value);
      reconcileEnum(schema, context, pointer);
    } else report('invalid-schema', '`enum` is not a list of values, so it is ignored.', pointer);
  }
}
