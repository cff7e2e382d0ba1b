import { isObject, type Json, listOf } from '../../document/json.ts';
import { typesOf } from '../../schema/keywords.ts';
import type { Schema } from '../catalog.ts';
import type { Report } from '../diagnostics.ts';

/** Whether the value holds a number that parsing may have rounded. */
export function isInexact(value: Json | undefined): boolean {
  if (typeof value === 'number') return !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  return typeof value === 'object' && value !== null && Object.values(value).some(isInexact);
}

/** Equal for equal JSON values, whatever the order of their keys. */
export function valueKey(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(valueKey)}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? '';
  const entries = Object.keys(value).map((key) => `${JSON.stringify(key)}:${valueKey(value[key])}`);
  return `{${entries.sort()}}`;
}

export function distinct(values: Json[]): Json[] {
  if (values.every((value) => typeof value !== 'object')) return [...new Set(values)];
  return [...new Map(values.map((value) => [valueKey(value), value])).values()];
}

/** The values that `const` or `enum` allows, when there is one. */
export function allowedValues(schema: Schema): Json[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}

function hasType(value: Json, types: string[]): boolean {
  if (Array.isArray(value)) return types.includes('array');
  if (value === null) return types.includes('null');
  return types.includes(typeof value) || (Number.isInteger(value) && types.includes('integer'));
}

function asType(value: Json, types: string[]): Json {
  if (typeof value === 'object' || hasType(value, types)) return value;
  if (types.includes('string')) return String(value);
  if (value === 'true' || value === 'false') return types.includes('boolean') ? value === 'true' : value;
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : Number.NaN;
  return !isInexact(number) && hasType(number, types) ? number : value;
}

/** Mends an enum that contradicts its type, as unquoted YAML such as `type: string, enum: [1, 2]` does. */
function reconcileEnum(schema: Schema, report: Report, pointer: string): void {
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
  } else {
    delete schema.type;
    report('invalid-schema', "The enum's values do not have the declared type, so the type is ignored.", pointer);
  }
}

/** Copies `enum` and `const` from the source, leaving out what cannot be advertised truthfully. */
export function copyAllowedValues(source: Schema, schema: Schema, report: Report, pointer: string): void {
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
      reconcileEnum(schema, report, pointer);
    } else report('invalid-schema', '`enum` is not a list of values, so it is ignored.', pointer);
  }
}
