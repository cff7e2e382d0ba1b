import { isObject, type JsonObject, put } from '../../base/json.ts';
import { child, decoded, keysOf } from '../../base/pointer.ts';
import type { Document } from '../document.ts';
import { type Kind, SECTIONS, SWAGGER_SECTIONS } from './grammar.ts';
import { type Address, keyOf } from './targets.ts';

/** Words that say what a thing is, not which one. */
const GENERIC = /^(\d+|index|schema|items|properties|content|application\/json|parameters|responses)$/;
/** The Swagger upgrade moves everything else without telling the references to it. */
const SURVIVES_UPGRADE = /^\/(definitions\/.+|(parameters|responses)\/[^/]+)$/;

export type Homes = ReturnType<typeof createHomes>;

/** Knows where in the bundle each part of each file has been put. */
export function createHomes(document: Document, isSwagger: boolean) {
  const homes = new Map<string, string>();
  const counts = new Map<string, number>();
  const isUsable = (pointer: string) => !isSwagger || SURVIVES_UPGRADE.test(pointer);

  function add(address: Address, pointer: string): void {
    const known = homes.get(keyOf(address));
    if (known === undefined || !isUsable(known)) homes.set(keyOf(address), pointer);
  }

  /** A pointer that a reference may use: the address's own home, or a place inside its ancestor's. */
  function find({ file, fragment }: Address): string | undefined {
    for (let end = fragment.length; end >= 0; end = end === 0 ? -1 : fragment.lastIndexOf('/', end - 1)) {
      const home = homes.get(keyOf({ file, fragment: fragment.slice(0, end) }));
      if (home !== undefined && isUsable(home + fragment.slice(end))) return home + fragment.slice(end);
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
    .map(decoded);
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
