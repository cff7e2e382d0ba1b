import { isObject, type Json, type JsonObject, objectOf, own } from './json.ts';
import { percentDecoded } from './url.ts';

const MAX_REFERENCE_HOPS = 64;

/** Appends one key to a JSON pointer (RFC 6901). */
export function child(pointer: string, key: string | number): string {
  if (typeof key === 'number' || !/[~/]/.test(key)) return `${pointer}/${key}`;
  return `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

export function pointerTo(keys: readonly (string | number)[]): string {
  return keys.reduce<string>(child, '');
}

export function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => (key.includes('~') ? key.replaceAll('~1', '/').replaceAll('~0', '~') : key));
}

export function valueAt(root: Json | undefined, pointer: string): Json | undefined {
  let value = root;
  for (const key of keysOf(pointer)) {
    if (Array.isArray(value)) value = /^\d+$/.test(key) ? value[Number(key)] : undefined;
    else value = isObject(value) ? own(value, key) : undefined;
  }
  return value;
}

export interface Located<T = Json> {
  value: T;
  pointer: string;
}

/** The target of a local `$ref` such as `#/components/schemas/Pet`. */
export function resolveReference(root: JsonObject, reference: string): Located | undefined {
  if (reference !== '#' && !reference.startsWith('#/')) return undefined;
  // A fragment should be percent-encoded, but documents also name things like `100%` as they are.
  const fragment = reference.slice(1);
  for (const pointer of fragment.includes('%') ? [percentDecoded(fragment), fragment] : [fragment]) {
    const value = valueAt(root, pointer);
    if (value !== undefined) return { value, pointer };
  }
  return undefined;
}

/**
 * Follows a chain of Reference Objects; fields beside a `$ref` override the target's.
 * Gives undefined when the value is no object or the chain dangles or loops.
 */
export function dereference(root: JsonObject, value: unknown, pointer = ''): Located<JsonObject> | undefined {
  let at = { value, pointer };
  let overrides: JsonObject | undefined;
  for (let hops = 0; hops < MAX_REFERENCE_HOPS && isObject(at.value); hops++) {
    if (typeof at.value.$ref !== 'string') {
      return { value: overrides ? { ...at.value, ...overrides } : at.value, pointer: at.pointer };
    }
    const { $ref, ...siblings } = at.value;
    if (Object.keys(siblings).length > 0) overrides = { ...siblings, ...overrides };
    const target = resolveReference(root, $ref);
    if (!target) return undefined;
    at = target;
  }
  return undefined;
}

/** The object that a value is or refers to. It is empty when there is none. */
export function resolved(root: JsonObject, value: unknown): JsonObject {
  return objectOf(dereference(root, value)?.value);
}
