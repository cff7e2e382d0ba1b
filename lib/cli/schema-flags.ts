import type * as z from 'zod';
import { UsageError } from '../base/errors.ts';
import { isLongDecimal, quoteNumbers } from '../base/exact-json.ts';
import { isObject, mapValues, parseJson } from '../base/json.ts';
import { LOSES_DIGITS, parseWith, SettingsError } from '../settings/schema.ts';
import { type Flag, type Flags, flagName, type Invocation } from './command.ts';

type Field = z.ZodOptional<z.ZodType>;
type OptionalFields = z.ZodObject<Record<string, Field>>;

/** A flag for each field of a schema. */
export function flagsOf(schema: OptionalFields): Flags {
  return mapValues(schema.shape, (field) => flagOf(field.unwrap()));
}

function flagOf(field: z.ZodType): Flag {
  const description = field.description ?? '';
  switch (field.type) {
    case 'boolean':
      return { description };
    case 'number':
      return { description, value: 'N' };
    case 'enum':
      return { description, value: (field as z.ZodEnum).options.join('|') };
    case 'array':
      return { description, value: 'TEXT', repeats: true };
    case 'record':
      return { description, value: valueTypeOf(field) === 'object' ? 'NAME=JSON' : 'NAME=VALUE', repeats: true };
    default:
      return { description, value: 'TEXT' };
  }
}

function valueTypeOf(record: z.ZodType): string {
  return ((record as z.ZodRecord).valueType as z.ZodType).type;
}

/** The validated value of the flags that belong to this schema. */
export function readFlags<S extends OptionalFields>(schema: S, flags: Invocation['flags']): z.infer<S> {
  const given = Object.entries(flags).flatMap(([key, text]) => {
    const field = schema.shape[key]?.unwrap();
    return field ? [[key, readValue(key, field, text)]] : [];
  });
  if (given.length === 0) return {} as z.infer<S>;
  try {
    return parseWith(schema, Object.fromEntries(given)) as z.infer<S>;
  } catch (error) {
    throw error instanceof SettingsError ? asUsageError(error) : error;
  }
}

export function asUsageError({ problems }: SettingsError): UsageError {
  const lines = problems.map(({ path: [key, ...rest], message }) => {
    const names = rest.filter((part) => typeof part === 'string');
    return `${[flagName(String(key)), ...names].join(' ')}: ${message}`;
  });
  return new UsageError(lines.join('\n'));
}

function readValue(key: string, field: z.ZodType, text: Invocation['flags'][string]): unknown {
  if (field.type === 'number') return /^-?\d+(\.\d+)?$/.test(String(text)) ? Number(text) : text;
  if (field.type !== 'record') return text;
  return Object.fromEntries((text as string[]).flatMap((item) => readEntries(key, item, valueTypeOf(field))));
}

/** `name=value`, `Name: value`, or a JSON object of several. */
function readEntries(key: string, item: string, valueType: string): [string, unknown][] {
  const whole = parseFlagJson(key, item);
  if (isObject(whole)) return Object.entries(whole);
  const [, name, text] = /^([^{].*?)(?:=|: )(.*)$/s.exec(item) ?? [];
  if (name === undefined || text === undefined) {
    throw new UsageError(`${flagName(key)}: Expected NAME=VALUE or a JSON object.`);
  }
  const value = valueType === 'string' ? undefined : parseFlagJson(key, text);
  // Digits that a number would not keep, such as 1.10 or a 64-bit id, stay as they were typed.
  const changed = typeof value === 'number' && String(value) !== text;
  return [[name, value === undefined || changed ? text : value]];
}

/** Refuses a list or an object in which a decimal would be rounded. */
export function parseFlagJson(key: string, text: string): unknown {
  const value = parseJson(text);
  if (typeof value !== 'object' || quoteNumbers(text, isLongDecimal, '') === text) return value;
  throw new UsageError(`${flagName(key)}: ${LOSES_DIGITS}`);
}
