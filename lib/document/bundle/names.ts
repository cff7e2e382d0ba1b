import type { JsonObject } from '../json.ts';
import { decoded, keysOf } from '../pointer.ts';
import type { Address } from './targets.ts';

/** Words that say what a thing is, not which one. */
const GENERIC = /^(\d+|index|schema|items|properties|content|application\/json|parameters|responses)$/;

/**
 * Names a component after the last telling part of its address, since discriminators and models read the name.
 * When that is taken, the file or folder before it comes first: `Pet`, `store_Pet`, `store_Pet_2`.
 * `counts` remembers the last number given to each name.
 */
export function componentName({ file, fragment }: Address, taken: JsonObject, counts: Map<string, number>): string {
  const path = new URL(file).pathname
    .replace(/\.\w+$/, '')
    .split('/')
    .map(decoded);
  const keys = keysOf(fragment);
  const telling = keys.filter((key) => !GENERIC.test(key));
  // An entry of a section keeps its name, whatever that is.
  const isEntry = keys.length === 1 || /^\/(definitions|\$defs|components\/[^/]+)\/[^/]+$/.test(fragment);
  const own = isEntry ? keys.at(-1) : telling.at(-1);
  const words = [...path.filter((word) => word !== '' && word !== 'index'), ...(own ? [own] : [])].map(safe);
  const short = words.at(-1) ?? 'Component';
  if (!Object.hasOwn(taken, short)) return short;
  const long = words.slice(-2).join('_');
  let name = long;
  while (Object.hasOwn(taken, name)) {
    counts.set(long, (counts.get(long) ?? 1) + 1);
    name = `${long}_${counts.get(long)}`;
  }
  return name;
}

/** OpenAPI 3.1, section 4.8.7.1. */
function safe(word: string): string {
  return word.replace(/[^\w.-]+/g, '_');
}
