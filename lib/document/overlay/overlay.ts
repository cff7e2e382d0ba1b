/** OpenAPI Overlays 1.0 and 1.1: https://spec.openapis.org/overlay/v1.1.0.html */
import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import { type Json, type JsonObject, objectOf, textOf, valueKey } from '../../base/json.ts';
import { optOut } from '../opt-out.ts';

/** An overlay as it was written. Messages call it by its name. */
export interface OverlayText {
  name: string;
  text: string;
}

export type Keys = (string | number)[];

export interface Action {
  /** The Action Object, whose `target` and `copy` are strings. */
  fields: JsonObject & { target: string; copy?: string };
  position: { file: string; line: number; column: number };
  /** Where its target matched. Applying fills this in. */
  matches: Keys[];
  /** Whether the document came with exactly this action applied, as a bundle's does. */
  isIncluded?: boolean;
}

export interface Overlay extends OverlayText {
  /** Empty, like `actions`, for an overlay that cannot be read. */
  fields: JsonObject;
  actions: Action[];
}

/** For each entry of a collection that an overlay touched: the action that wrote it, or its index in the text. */
export type Origins = Map<Json | undefined, Map<string, Action | number>>;

/** What overlays did to a document. */
export interface Overlaid {
  overlays: Overlay[];
  /** The result in the author's own version of OpenAPI. */
  corrected: JsonObject;
  origins: Origins;
  originalTitle: string;
}

/** On an action: it may match nothing. */
export const OPTIONAL_MARK = 'x-toolwright-optional';

/**
 * On a bundle's document: `actions` that it already holds, each by its digest, with the pointers that it matched.
 * They are not applied twice. A new version of the document has no such field, and so gets them all.
 * `pruned` leads from the digest of an action that the export cut to that of what is left of it, or to an empty text.
 */
export const INCLUDED_MARK = 'x-toolwright-overlaid';

export function digestOf({ target, update, copy, remove }: JsonObject): string {
  return bytesToHex(sha256(valueKey([target, update, copy, remove]))).slice(0, 16);
}

/** Whether an update keeps the operation, path or tag that gets it from models, as `x-internal: true` does. */
export function optsOut(update: Json | undefined): boolean {
  return optOut({}, { source: objectOf(update) }) !== undefined;
}

/** What the API is known by from one version to the next, whatever an overlay calls it. */
export function originalTitleOf(document: JsonObject): string {
  return textOf(objectOf(document[INCLUDED_MARK]).title) ?? textOf(objectOf(document.info).title) ?? '';
}
