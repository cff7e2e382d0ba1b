import { type Json, type JsonObject, objectOf, own } from '../base/json.ts';
import { oncePer } from '../base/once.ts';
import { keysOf } from '../base/pointer.ts';
import type { Position } from './document.ts';
import { DocumentError } from './document.ts';
import type { Action, Overlaid } from './overlay/overlay.ts';
import { VENDOR_PATHS } from './paths.ts';
import { sourceKeys } from './swagger/source-keys.ts';
import { readValue } from './syntax/read.ts';

export type Locator = (pointer: string) => Position | undefined;

/** From alternating keys and offsets. Of a repeated key, the last counts. */
const offsetsIn = oncePer((written: (string | number)[]) => {
  const offsets = new Map<string, number>();
  for (let at = 0; at < written.length; at += 2) offsets.set(written[at] as string, written[at + 1] as number);
  return offsets;
});

/**
 * Finds where a pointer into the loaded Document was written in its text, or else its nearest ancestor.
 * What an overlay wrote is found at its action. It finds nothing for the empty pointer, or in a text that does not parse.
 */
export async function createLocator(text: string, overlaid?: Overlaid): Promise<Locator> {
  // Keys and offsets alternate: a Map for each of a large document's collections takes twice as long.
  const entries = new Map<Json | undefined, (string | number)[]>();
  const onEntry = (collection: Json, key: string | number, offset: number) => {
    const known = entries.get(collection);
    if (known) known.push(String(key), offset);
    else entries.set(collection, [String(key), offset]);
  };
  try {
    const { value, source } = await readValue(text, { onEntry });
    const keysInText = translator(overlaid?.corrected ?? objectOf(value));
    return (pointer) => {
      const { keys, action } = beforeOverlays(keysInText(keysOf(pointer)), overlaid);
      if (action) return { ...action.position, offset: 0 };
      let offset: number | undefined;
      let node: Json | undefined = value;
      for (const key of keys) {
        const found = offsetsIn(entries.get(node) ?? []).get(key);
        if (found === undefined) break;
        offset = found;
        node = (node as JsonObject)[key];
      }
      return offset === undefined ? undefined : source.positionOf(offset);
    };
  } catch (error) {
    if (error instanceof DocumentError) return () => undefined;
    throw error;
  }
}

/** Returns a function from keys into the loaded Document to keys into the text, where loading has moved things. */
function translator(root: JsonObject): (keys: string[]) => string[] {
  const isSwagger = String(root.openapi ?? root.swagger).startsWith('2');
  const asPaths = { ...root, paths: root[VENDOR_PATHS] };
  return (keys) => {
    const [first, path = ''] = keys;
    const isVendor = first === 'paths' && !own(objectOf(root.paths), path) && own(objectOf(asPaths.paths), path);
    const written = isSwagger ? sourceKeys(isVendor ? asPaths : root, keys) : keys;
    return isVendor ? written.with(0, VENDOR_PATHS) : written;
  };
}

/** Follows keys back through the overlays: to the action that wrote the value, or past the items that they removed. */
function beforeOverlays(keys: string[], overlaid: Overlaid | undefined): { keys: string[]; action?: Action } {
  let node: Json | undefined = overlaid?.corrected;
  let action: Action | undefined;
  const written = keys.map((key) => {
    const origin = overlaid?.origins.get(node)?.get(key);
    node = typeof node === 'object' && node !== null ? own(node as JsonObject, key) : undefined;
    if (typeof origin === 'object') action = origin;
    return typeof origin === 'number' ? String(origin) : key;
  });
  return { keys: written, action };
}
