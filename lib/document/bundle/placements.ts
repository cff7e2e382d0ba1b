import { isObject, type Json, type JsonObject, put } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { child, keysOf, type Located, valueAt } from '../../base/pointer.ts';
import { percentDecoded } from '../../base/url.ts';
import type { Document } from '../document.ts';
import { type Kind, SECTIONS, SWAGGER_SECTIONS } from './grammar.ts';

/** What a reference names: a file, and a JSON pointer or an anchor in it. */
export interface Address {
  file: string;
  fragment: string;
}

export function addressOf(url: URL): Address {
  const [file = ''] = url.href.split('#', 1);
  return { file, fragment: percentDecoded(url.hash.slice(1)) };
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

/** Words that say what a thing is, not which one. */
const GENERIC = /^(\d+|index|schema|items|properties|content|application\/json|parameters|responses)$/;
/** The only pointers that the Swagger upgrade keeps valid. */
const SURVIVES_UPGRADE = /^\/(definitions\/.+|(parameters|responses)\/[^/]+)$/;

export type Placements = ReturnType<typeof createPlacements>;

/** Maps each address to the pointer where its target has been put in the bundle. */
export function createPlacements(document: Document, isSwagger: boolean) {
  const placements = new Map<string, string>();
  const counts = new Map<string, number>();
  const isUsable = (pointer: string) => !isSwagger || SURVIVES_UPGRADE.test(pointer);

  function add(address: Address, pointer: string): void {
    const known = placements.get(keyOf(address));
    if (known === undefined || !isUsable(known)) placements.set(keyOf(address), pointer);
  }

  /** A pointer that a reference may use: the address's own, or one inside that of an enclosing target. */
  function find({ file, fragment }: Address): string | undefined {
    for (let end = fragment.length; end >= 0; end = end === 0 ? -1 : fragment.lastIndexOf('/', end - 1)) {
      const placed = placements.get(keyOf({ file, fragment: fragment.slice(0, end) }));
      if (placed !== undefined && isUsable(placed + fragment.slice(end))) return placed + fragment.slice(end);
    }
    return undefined;
  }

  /** The pointer of the map of components of this kind, if the document's version has one. */
  function sectionOf(kind: Kind): string | undefined {
    const section = (isSwagger ? SWAGGER_SECTIONS : SECTIONS)[kind];
    return section && (isSwagger ? `/${section}` : `/components/${section}`);
  }

  /** Makes a new component for what is at the address. */
  function create(address: Address, section: string) {
    const keys = keysOf(section);
    const holder = keys.reduce(objectAt, document);
    const key = componentName(address, holder, counts);
    const pointer = child(section, key);
    add(address, pointer);
    return { holder, key, pointer, depth: keys.length + 2 };
  }

  return { add, find, sectionOf, create };
}

function objectAt(parent: JsonObject, key: string): JsonObject {
  if (!isObject(parent[key])) put(parent, key, {});
  return parent[key] as JsonObject;
}

/**
 * Names a component after the last distinctive part of its address, since discriminators and models read the name.
 * When that is taken, the file or folder before it comes first: `Pet`, `store_Pet`, `store_Pet_2`.
 * `counts` remembers the last number given to each name.
 */
function componentName({ file, fragment }: Address, taken: JsonObject, counts: Map<string, number>): string {
  const path = new URL(file).pathname
    .replace(/\.\w+$/, '')
    .split('/')
    .map(percentDecoded);
  const keys = keysOf(fragment);
  const distinctive = keys.filter((key) => !GENERIC.test(key));
  // An entry of a section keeps its name, whatever that is.
  const isEntry = keys.length === 1 || /^\/(definitions|\$defs|components\/[^/]+)\/[^/]+$/.test(fragment);
  const own = isEntry ? keys.at(-1) : distinctive.at(-1);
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
