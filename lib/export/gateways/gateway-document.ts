// The document that a gateway reads: what Toolwright decides in code is written into it.

import {
  filterValues,
  isObject,
  type Json,
  type JsonObject,
  listOf,
  mapValues,
  objectOf,
  own,
  put,
} from '../../base/json.ts';
import { keysOf, resolved, resolveReference } from '../../base/pointer.ts';
import { unicodeEscape } from '../../base/text.ts';
import type { Document } from '../../document/document.ts';
import { withOperation } from '../../document/paths.ts';
import type { Catalog, ParameterPlan, Tool } from '../../mapping/catalog.ts';
import { operationSettings } from '../../mapping/context.ts';
import { previewCatalog } from '../../mapping/create-catalog.ts';
import { declaredParameters, wireKey } from '../../mapping/inputs/declared-parameters.ts';
import { EACH_ITEM } from '../../mapping/restrictions/pinned-fields.ts';
import { flatten } from '../../schema/all-of.ts';
import { resolverFor } from '../../schema/references.ts';
import { mapSubschemas } from '../../schema/walk.ts';
import { subsetDocument } from '../prune/subset.ts';

/** `tools` are by the operationId that each is to have. */
export function gatewayDocument(catalog: Catalog, tools: Map<string, Tool>, url: string): Document {
  const paths: JsonObject = {};
  for (const [name, tool] of tools) {
    const { key, method } = tool.operation;
    const path = key.slice(method.length + 1);
    const item = objectOf(own(paths, path));
    put(paths, path, withOperation(item, method, operationOf(tool, name)));
  }
  const whole = previewCatalog({ ...withPlainReferences(catalog.document, paths), servers: [{ url }] });
  return subsetDocument(whole, new Map(whole.operations.map((operation) => [operation, operation.source])));
}

function operationOf(tool: Tool, operationId: string): JsonObject {
  const { operation, catalog } = tool;
  const { description } = operationSettings(catalog.settings, operation);
  const parameters = parametersOf(tool);
  const edited = {
    ...operation.source,
    operationId,
    parameters: parameters.length > 0 ? parameters : undefined,
    requestBody: requestBodyOf(tool),
    // It was chosen to be kept, and Arion refuses what is marked.
    deprecated: undefined,
    // Neither gateway makes a tool of these, and their references could lead to an operation that is left out.
    callbacks: undefined,
    // A summary would be shown in place of the description, or before it.
    ...(description !== undefined && { summary: undefined, description }),
  };
  return filterValues(edited, (value) => value !== undefined);
}

/** The parameters that come from the query of the server's URL, which both gateways drop. */
export function serverQueryOf(tool: Tool): ParameterPlan[] {
  return tool.plan().parameters.filter((plan) => plan.in === 'query' && Object.keys(plan.source).length === 0);
}

/** A gateway asks the model for every parameter that it finds, so credentials and omitted ones are left out. */
function parametersOf(tool: Tool): Json[] {
  const sent = new Set(tool.plan().parameters.map((plan) => wireKey(plan.in, plan.name)));
  const declared = declaredParameters(tool.catalog.document, tool.operation).filter(({ name, location }) => {
    const key = wireKey(location, name);
    return sent.has(key) || location === 'path' || key === 'header accept';
  });
  const ofServer = serverQueryOf(tool).flatMap(({ name, value }) =>
    value.from === 'fixed'
      ? { name, in: 'query', required: true, schema: { type: 'string', enum: [value.value] } }
      : [],
  );
  return [...declared.map(({ source }) => source), ...ofServer];
}

/** The same for the fields of the body. */
function requestBodyOf(tool: Tool): Json | undefined {
  const { operation } = tool;
  const { document } = tool.catalog;
  const omitted = tool.plan().body?.omittedFields ?? [];
  if (omitted.length === 0) return operation.source.requestBody;
  const body = resolved(document, operation.source.requestBody);
  const content = mapValues(objectOf(body.content), (media) => {
    const { schema, example, examples, ...rest } = resolved(document, media);
    return { ...rest, schema: omitted.reduce<Json>((left, path) => withoutField(document, left, path), schema ?? {}) };
  });
  return { ...body, content };
}

/** Copies what it changes, since other operations may share the schema. */
function withoutField(document: Document, schema: Json, [name, ...rest]: string[]): Json {
  const node = flatten(schema, resolverFor(document)).schema;
  if (name === EACH_ITEM) return node.items ? { ...node, items: withoutField(document, node.items, rest) } : schema;
  const properties = objectOf(node.properties);
  const field = name === undefined ? undefined : own(properties, name);
  if (name === undefined || field === undefined) return schema;
  if (rest.length > 0) return { ...node, properties: { ...properties, [name]: withoutField(document, field, rest) } };
  const required = listOf(node.required).filter((each) => each !== name);
  return {
    ...node,
    properties: filterValues(properties, (_, key) => key !== name),
    required: required.length > 0 ? required : undefined,
  };
}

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
function withPlainReferences(document: Document, paths: JsonObject): Document {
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

/** Arion reads JSON with libyaml, which refuses or folds these characters, and refuses half a surrogate pair. */
export function documentText(document: Document, indent?: number): string {
  const wellFormed = (_: string, value: unknown) =>
    typeof value === 'string' ? value.replace(/\p{Cs}/gu, '\ufffd') : value;
  return JSON.stringify(document, wellFormed, indent).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    unicodeEscape,
  );
}
