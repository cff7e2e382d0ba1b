import { isObject } from '../../base/json.ts';
import { essence } from '../../base/media-type.ts';
import type { ParameterPlan } from '../catalog.ts';

/** Whether a style writes nothing for a value, or for an item of it (RFC 6570, 2.3). A null key counts as absent. */
export function wouldVanish(value: unknown, isSpread: boolean): boolean {
  if (Array.isArray(value)) return value.length === 0 || value.includes(null) || value.includes(undefined);
  if (!isObject(value)) return false;
  const members = Object.values(value).filter((member) => member !== null && member !== undefined);
  return (
    members.length === 0 || (isSpread && members.some((member) => Array.isArray(member) && wouldVanish(member, false)))
  );
}

/** `deepObject` and JSON can write an empty value. */
export function parameterVanishes({ style, explode, mediaType }: ParameterPlan, value: unknown): boolean {
  if (typeof value !== 'object' || style === 'deepObject') return false;
  if (mediaType && !essence(mediaType).endsWith('x-www-form-urlencoded')) return false;
  return wouldVanish(value, explode || mediaType !== undefined);
}
