// Reads JSON Schemas, the document's and the tools' alike. It shares no code with the product, and so no mistake.
import { unescape as unescapeUri } from 'node:querystring';

export type Fields = Record<string, unknown>;

/** An object, with where it stands in its document. */
export interface Place {
  root: Fields;
  value: Fields;
  pointer: string;
}

const JSON_TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

export function fieldsIn(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

export function rootOf(value: Fields): Place {
  return { root: value, value, pointer: '' };
}

export function at({ root, value, pointer }: Place, key: string): Place {
  const member = Object.hasOwn(value, key) ? value[key] : undefined;
  return { root, value: fieldsIn(member), pointer: `${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}` };
}

/** The members of a map or a list. */
export function members(place: Place, key: string): [string, Place][] {
  const holder = at(place, key);
  return Object.keys(holder.value).map((name) => [name, at(holder, name)]);
}

/** The target of a local `$ref`. One that dangles gives an empty object. */
function targetOf({ root, value: { $ref } }: Place): Place | undefined {
  if (typeof $ref !== 'string' || !$ref.startsWith('#')) return undefined;
  const keys = $ref.split('/').slice(1);
  return keys.map((key) => unescapeUri(key).replaceAll('~1', '/').replaceAll('~0', '~')).reduce(at, rootOf(root));
}

export function followed(place: Place, hops = 32): Place {
  const target = hops > 0 && targetOf(place);
  return target ? followed(target, hops - 1) : place;
}

/** The schema and all that it reaches by `$ref` and these keywords. */
export function partsOf(schema: Place, keywords = ['allOf', 'anyOf', 'oneOf']): Place[] {
  const found = new Map([[schema.value, schema]]);
  for (const part of found.values()) {
    const next = keywords.flatMap((keyword) => (part.value[keyword] ? members(part, keyword) : []));
    for (const each of [targetOf(part), ...next.map(([, member]) => member)]) {
      if (each && !found.has(each.value)) found.set(each.value, each);
    }
  }
  return [...found.values()];
}

/** Each property, with its schema in every part that declares it. */
export function propertiesOf(schema: Place): Map<string, Place[]> {
  const properties = new Map<string, Place[]>();
  for (const [name, property] of partsOf(schema).flatMap((part) => members(part, 'properties'))) {
    properties.set(name, [...(properties.get(name) ?? []), property]);
  }
  return properties;
}

/**
 * The types that these schemas name for one value, such as `integer`, `array` and `array of string`. Bytes are `file`.
 * Every part counts, so `allOf: [string, integer]` gives both, and a tool that picks one differs.
 */
export function typesOf(schemas: Place[], withItems = true): string[] {
  const typed = schemas.flatMap((schema) => partsOf(schema)).filter((part) => namedTypes(part).length > 0);
  const itemsOf = (part: Place) => typesOf([at(part, 'items')], false).map((type) => `array of ${type}`);
  const items = withItems ? typed.filter((part) => namedTypes(part).includes('array')).flatMap(itemsOf) : [];
  const named = typed.flatMap(namedTypes);
  // There is no way to send null in place of a file.
  const isNullable =
    named.some((type) => type !== 'file') &&
    typed.every(({ value }) => (value.nullable ?? value['x-nullable']) === true);
  return [...new Set([...named, ...items, ...(isNullable ? ['null'] : [])])];
}

function namedTypes({ value: { type, format } }: Place): string[] {
  if (type === 'file' || format === 'binary') return ['file'];
  return JSON_TYPES.filter((each) => [type].flat().includes(each));
}
