import { printExact } from './exact-json.ts';

export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const NO_FIELDS: JsonObject = Object.freeze({});

/** Real documents hold the wrong type anywhere; these three read a wrong type as absence. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : NO_FIELDS;
}

export function listOf(value: unknown): Json[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value === '' ? undefined : value;
  return typeof value === 'number' ? String(value) : undefined;
}

/** Reads a key that a user chose, so that `constructor` or `__proto__` finds nothing inherited. */
export function own<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Writes a key that a user chose: plain assignment to `__proto__` would change the prototype. */
export function put<T>(record: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A copy in which no two places share a node, as YAML aliases do. structuredClone would keep the sharing. */
export function copyOf<T extends Json | undefined>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyOf) as T;
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) put(copy, key, copyOf((value as JsonObject)[key]));
  return copy as T;
}

/** A new object with the same keys. */
export function mapValues<T, U>(object: Readonly<Record<string, T>>, change: (value: T, key: string) => U) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** Text that is the same for equal JSON values, whatever the order of their keys. It is empty for undefined. */
export function valueKey(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(valueKey)}]`;
  if (!isObject(value)) return printExact(value) ?? '';
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${valueKey(value[key])}`)}}`;
}

/** Whether the value holds a number that parsing may have rounded. */
export function isInexact(value: unknown): boolean {
  if (typeof value === 'number') return !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  return typeof value === 'object' && value !== null && Object.values(value).some(isInexact);
}

export function distinct(values: Json[]): Json[] {
  if (values.every((value) => typeof value !== 'object')) return [...new Set(values)];
  return [...new Map(values.map((value) => [valueKey(value), value])).values()];
}

export function filterValues<T>(object: Readonly<Record<string, T>>, keep: (value: T, key: string) => boolean) {
  return Object.fromEntries(Object.entries(object).filter(([key, value]) => keep(value, key)));
}

/** The size of a value's JSON text in UTF-8. */
export function byteLength(value: unknown): number {
  const text = JSON.stringify(value);
  return /[\u0080-\uffff]/.test(text) ? new TextEncoder().encode(text).length : text.length;
}
