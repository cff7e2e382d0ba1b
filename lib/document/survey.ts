import { isObject, type Json } from '../base/json.ts';
import { megabytes } from '../base/megabytes.ts';
import { DocumentError } from './document.ts';
import { BYTES_PER_VALUE, checkSize, MAX_DEPTH, MAX_EXPANSION_BYTES, TOO_DEEP } from './limits.ts';

export interface Survey {
  /** Objects and arrays. */
  collections: number;
  /** What `countKeys` finds in the value's JSON text, if no key is repeated there. */
  keys: number;
  /** False when every reference is certain to be a pointer into the value itself. */
  needsBundling: boolean;
}

const COLON = 58;
const SPACE = 32;

/** The only walk that a clean JSON document gets, so it allocates nothing. It also stops at cycles. */
export function survey(value: unknown): Survey {
  const found = { collections: 0, keys: 0, needsBundling: false };
  visit(value, 1, found);
  return found;
}

function visit(value: unknown, depth: number, found: Survey): void {
  if (typeof value === 'string') {
    const first = value.charCodeAt(0);
    if ((first === COLON || first === SPACE) && /^ *:/.test(value)) found.keys++;
    return;
  }
  if (typeof value !== 'object' || value === null) return;
  if (depth > MAX_DEPTH) throw new DocumentError('too-deep', TOO_DEEP);
  checkSize(++found.collections * BYTES_PER_VALUE);
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) visit(value[index], depth + 1, found);
    return;
  }
  for (const key in value) {
    const member = (value as Record<string, unknown>)[key];
    found.keys++;
    if ((key === '$ref' || key === '$id' || key === 'mapping') && leadsElsewhere(key, member)) {
      found.needsBundling = true;
    }
    visit(member, depth + 1, found);
  }
}

function leadsElsewhere(key: string, member: unknown): boolean {
  if (key !== 'mapping') return typeof member === 'string' && (key === '$id' || !member.startsWith('#/'));
  return isObject(member) && Object.values(member).some((to) => isMappedReference(to) && !to.startsWith('#/'));
}

/** A discriminator's `mapping` holds references and schema names alike. */
export function isMappedReference(target: unknown): target is string {
  return typeof target === 'string' && /[/#]|\.(json|ya?ml)$/i.test(target);
}

/**
 * Counts the colons that follow a quote in valid JSON: one per key, and one per string that starts with a colon.
 * JSON.parse drops repeated keys silently; comparing two counts finds them without a second parse.
 */
export function countKeys(json: string): number {
  let keys = 0;
  for (let colon = json.indexOf(':'); colon >= 0; colon = json.indexOf(':', colon + 1)) {
    let quote = colon - 1;
    while (json.charCodeAt(quote) <= SPACE) quote--;
    if (json[quote] !== '"') continue;
    let before = quote - 1;
    while (json[before] === '\\') before--;
    if ((quote - before) % 2 === 1) keys++;
  }
  return keys;
}

/** Returns a function that adds up the values copied in place of references, and throws once they exceed the limit. */
export function createCopyMeter(inputSize: () => number): <T extends Json>(value: T) => T {
  let copied = 0;
  return (value) => {
    copied += Math.max(JSON.stringify(value).length, survey(value).collections * BYTES_PER_VALUE);
    if (copied <= inputSize() + MAX_EXPANSION_BYTES) return value;
    const message = `References add over ${megabytes(MAX_EXPANSION_BYTES)} of copies. Share schemas as components.`;
    throw new DocumentError('too-much-expansion', message);
  };
}

/** About the length of a value's JSON text, with a charge for each value in it, and how deeply it nests. */
export function measure(value: Json | undefined): { bytes: number; depth: number } {
  const size = { bytes: 0, depth: 0 };
  const add = (node: Json | undefined, depth: number) => {
    size.bytes += BYTES_PER_VALUE + (typeof node === 'string' ? node.length : 0);
    if (typeof node !== 'object' || node === null) return;
    size.depth = Math.max(size.depth, depth);
    if (Array.isArray(node)) for (const item of node) add(item, depth + 1);
    else
      for (const key in node) {
        size.bytes += key.length;
        add(node[key], depth + 1);
      }
  };
  add(value, 1);
  return size;
}
