import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { child, decoded, type Located, valueAt } from '../../base/pointer.ts';

/** What a reference names: a file, and a JSON pointer or an anchor in it. */
export interface Address {
  file: string;
  fragment: string;
}

export function addressOf(url: URL): Address {
  const [file = ''] = url.href.split('#', 1);
  return { file, fragment: decoded(url.hash.slice(1)) };
}

export function keyOf({ file, fragment }: Address): string {
  return `${file}#${fragment}`;
}

/** A local `$ref`. Only `%` needs encoding for `resolveReference` to read it back. */
export function referenceTo(pointer: string): string {
  return `#${pointer.replaceAll('%', '%25')}`;
}

export function findTarget(content: Json, fragment: string): Located | undefined {
  // Many documents write `#/` for the whole file, and some leave out the pointer's first slash.
  if (fragment === '' || fragment === '/') return content === null ? undefined : { value: content, pointer: '' };
  const pointer = fragment.startsWith('/') ? fragment : `/${fragment}`;
  const anchored =
    pointer === fragment || typeof content !== 'object' || !content ? undefined : anchorsOf(content).get(fragment);
  const value = valueAt(content, anchored ?? pointer);
  return value === undefined ? undefined : { value, pointer: anchored ?? pointer };
}

const anchorsOf = oncePer((content: JsonObject | Json[]) => {
  const anchors = new Map<string, string>();
  const visit = (value: Json | undefined, pointer: string) => {
    if (typeof value !== 'object' || value === null) return;
    if (isObject(value) && typeof value.$anchor === 'string') anchors.set(value.$anchor, pointer);
    for (const [key, member] of Object.entries(value)) visit(member, child(pointer, key));
  };
  visit(content, '');
  return anchors;
});
