import { isObject } from '../../base/json.ts';

/** Protocol versions up to 2025-11-25 take only an object as `structuredContent`. */
export function asStructured(value: unknown): Record<string, unknown> {
  return isObject(value) ? value : { result: value };
}
