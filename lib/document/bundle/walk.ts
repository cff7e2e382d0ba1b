import { isObject, type Json, type JsonObject, objectOf } from '../../base/json.ts';
import { child } from '../../base/pointer.ts';
import { parseUrl } from '../../base/url.ts';
import { DocumentError } from '../document.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import { isMappedReference } from '../survey.ts';
import { DATA, type Kind, kindAt } from './grammar.ts';

/** Where a part of the bundle was written. */
interface Origin {
  /** The URL of its file. */
  file: string;
  /** The nearest `$id`, made absolute. */
  id?: string;
  /** The targets that were copied in on the way here. */
  copied: string[];
}

/** A place in the bundle: `holder[key]`. */
interface Place {
  holder: JsonObject | Json[];
  key: string | number;
  pointer: string;
  depth: number;
  kind: Kind;
  origin: Origin;
}

/** A place that holds a Reference Object or, in a discriminator's mapping, the bare string. */
export interface Reference extends Place {
  written: string;
}

export interface Findings {
  /** Objects that have been searched. */
  seen: Set<object>;
  reference(reference: Reference): void;
  /** A URL that `$id` or `$anchor` gives to a place. */
  identifier(url: string, pointer: string): void;
}

export function valueIn({ holder, key }: Place): Json | undefined {
  return (holder as JsonObject)[key];
}

/** Finds the references at and below a place. */
export function walk(place: Place, findings: Findings): void {
  const value = valueIn(place);
  if (typeof value !== 'object' || value === null || place.kind === DATA || findings.seen.has(value)) return;
  if (place.depth > MAX_DEPTH) throw new DocumentError('too-deep', TOO_DEEP);
  findings.seen.add(value);
  const isSchema = place.kind === 'schema' && isObject(value);
  const here = isSchema ? identify(value, place, findings) : place;
  if (isObject(value) && typeof value.$ref === 'string') findings.reference({ ...here, written: value.$ref });
  if (isSchema && value.discriminator) findMappings(value, here, findings);
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (typeof member !== 'object') continue;
    const kind = kindAt(place.kind, key);
    const pointer = child(place.pointer, key);
    walk({ holder: value, key, pointer, depth: place.depth + 1, kind, origin: here.origin }, findings);
  }
}

/** JSON Schema 2020-12, section 8.2. `$id` is removed, since every reference under it becomes a pointer. */
function identify(schema: JsonObject, place: Place, findings: Findings): Place {
  let { origin } = place;
  if (typeof schema.$id === 'string') {
    const id = parseUrl(schema.$id, origin.id ?? origin.file);
    if (id) findings.identifier(id.href, place.pointer);
    // Up to draft 7, an `$id` that is a fragment was an anchor.
    if (id && !schema.$id.startsWith('#')) origin = { ...origin, id: id.href };
    delete schema.$id;
  }
  for (const anchor of [schema.$anchor, schema.$dynamicAnchor]) {
    const url = typeof anchor === 'string' ? parseUrl(`#${anchor}`, origin.id ?? origin.file) : undefined;
    if (url) findings.identifier(url.href, place.pointer);
  }
  return origin === place.origin ? place : { ...place, origin };
}

function findMappings(schema: JsonObject, place: Place, findings: Findings): void {
  const holder = objectOf(objectOf(schema.discriminator).mapping);
  for (const [key, written] of Object.entries(holder)) {
    const pointer = child(`${place.pointer}/discriminator/mapping`, key);
    if (isMappedReference(written)) findings.reference({ ...place, holder, key, pointer, written });
  }
}
