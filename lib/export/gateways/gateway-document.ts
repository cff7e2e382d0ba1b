// The document that a gateway reads: what Toolwright decides in code is written into it.

import { filterValues, type Json, type JsonObject, listOf, mapValues, objectOf, own, put } from '../../base/json.ts';
import { resolved } from '../../base/pointer.ts';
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
import { subsetDocument } from '../prune/subset.ts';
import { withPlainReferences } from './plain-references.ts';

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
  const omitted = tool.plan().body?.omittedFields;
  // The tool sends no body: it is omitted, or each of its fields is.
  if (!omitted) return undefined;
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

/** Arion reads JSON with libyaml, which refuses or folds these characters, and refuses half a surrogate pair. */
export function documentText(document: Document, indent?: number): string {
  const wellFormed = (_: string, value: unknown) =>
    typeof value === 'string' ? value.replace(/\p{Cs}/gu, '\ufffd') : value;
  return JSON.stringify(document, wellFormed, indent).replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    unicodeEscape,
  );
}
