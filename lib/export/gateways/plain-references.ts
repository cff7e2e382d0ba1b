import { isObject, type Json, type JsonObject, mapValues, objectOf, own, put } from '../../base/json.ts';
import { keysOf, resolveReference } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { mapSubschemas } from '../../schema/walk.ts';

/** The section of `components` for what stands under each of these keys. */
const SECTIONS = new Map([
  ['schema', 'schemas'],
  ['requestBody', 'requestBodies'],
]);
const COLLECTIONS = /^(schemas|parameters|responses|requestBodies|headers|examples|links|securitySchemes)$/;
const DATA = /^(example|value|dataValue|x-.*)$/;

/**
 * The document with these paths, and every `$ref` in the form `#/components/SECTION/NAME`. Arion reads no other, and
 * one into `paths` would need an operation that is left out or edited. Other targets are copied to a new component.
 */
export function withPlainReferences(document: Document, paths: JsonObject): Document {
  const components = mapValues(objectOf(document.components), (section) => ({ ...objectOf(section) }));
  const moved = new Map<string, string>();
  const pending: [section: string, name: string][] = [];

  function plain(reference: string, section: string): string {
    const known = moved.get(`${section} ${reference}`);
    const target = known ? undefined : resolveReference(document, reference);
    if (!target) return known ?? reference;
    components[section] ??= {};
    const entries = objectOf(components[section]);
    const stem = (keysOf(target.pointer).at(-1) ?? '').replace(/[^\w.-]/g, '_') || 'root';
    let name = stem;
    if (target.pointer !== `/components/${section}/${name}`) {
      for (let count = moved.size; Object.hasOwn(entries, name); count++) name = `${stem}_${count}`;
      put(entries, name, target.value);
    }
    moved.set(`${section} ${reference}`, `#/components/${section}/${name}`);
    pending.push([section, name]);
    return `#/components/${section}/${name}`;
  }

  function visitSchema(schema: Json | undefined): Json | undefined {
    if (Array.isArray(schema)) return schema.map(visitSchema) as Json;
    if (!isObject(schema)) return schema;
    // `mapSubschemas` leaves out some keywords, such as `not` and `$defs`.
    return mapValues(
      mapSubschemas(schema, (child) => visitSchema(child) as JsonObject),
      (value, keyword) => {
        if (keyword === '$ref' && typeof value === 'string') return plain(value, 'schemas');
        if (keyword === '$defs' || keyword === 'definitions') return mapValues(objectOf(value), visitSchema);
        return /^(not|if|additionalItems|unevaluated\w+)$/.test(keyword) ? visitSchema(value) : value;
      },
    );
  }

  function visit(value: Json | undefined, section?: string): Json | undefined {
    if (section === 'schemas') return visitSchema(value);
    if (!isObject(value)) return value;
    return mapValues(value, (member, key) => {
      if (key === '$ref' && section && typeof member === 'string') return plain(member, section);
      if (DATA.test(key)) return member;
      if (!COLLECTIONS.test(key)) return visit(member, SECTIONS.get(key));
      if (Array.isArray(member)) return member.map((each) => visit(each, key)) as Json;
      return isObject(member) ? mapValues(member, (each) => visit(each, key)) : member;
    });
  }

  const plainPaths = visit(paths);
  // A subtype is reached through no `$ref`, so every schema is visited.
  for (const name of Object.keys(objectOf(components.schemas))) pending.push(['schemas', name]);
  const done = new Set<string>();
  for (const [section, name] of pending) {
    const entries = objectOf(components[section]);
    if (!done.has(`${section} ${name}`)) put(entries, name, visit(own(entries, name), section));
    done.add(`${section} ${name}`);
  }
  return { ...document, paths: plainPaths, components };
}
