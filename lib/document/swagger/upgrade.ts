import { upgradeFromTwoToThree } from '@scalar/openapi-upgrader/2.0-to-3.0';
import type { Diagnostic, Document } from '../document.ts';
import { createCopyMeter } from '../expansion.ts';
import { isObject, type Json, type JsonObject, listOf, mapValues, objectOf } from '../json.ts';
import { child, dereference, valueAt } from '../pointer.ts';
import { isNestedArray, prepareParameter, roleOf } from './parameters.ts';
import { asBody, asFormField, formTypes, mediaTypesOf, repairForm } from './request-body.ts';
import { serversOf } from './servers.ts';

interface UpgradeOptions {
  location?: URL;
  /** Of the input. */
  size: number;
  diagnostics: Diagnostic[];
}

interface Upgrade {
  swagger: Document;
  location: URL | undefined;
  /** The form fields of each operation, by its pointer. */
  forms: Map<string, JsonObject[]>;
  warn(pointer: string, message: string): void;
  /** Counts a shared object that is repeated where it is used. */
  metered(value: JsonObject): JsonObject;
}

/**
 * Swagger 2.0 to OpenAPI 3.0. The library does the reshaping. It throws on malformed parts and guesses at what is
 * implied, so it is handed a document in which everything is well formed and spelt out.
 */
export function upgradeSwagger(swagger: Document, { location, size, diagnostics }: UpgradeOptions): Document {
  const warn = (pointer: string, message: string) => {
    diagnostics.push({ severity: 'warning', code: 'swagger-upgrade', message, pointer });
  };
  const upgrade: Upgrade = { swagger, location, forms: new Map(), warn, metered: createCopyMeter(() => size) };
  const document = upgradeFromTwoToThree(prepareDocument(upgrade)) as Document;
  for (const [pointer, fields] of upgrade.forms) {
    const requestBody = valueAt(document, `${pointer}/requestBody`);
    if (isObject(requestBody)) repairForm(requestBody, fields);
  }
  return document;
}

function prepareDocument(upgrade: Upgrade): Document {
  const { swagger, location } = upgrade;
  const { host: _host, basePath: _basePath, schemes, consumes: _consumes, produces, ...fields } = swagger;
  const { parameters, responses, securityDefinitions, components, paths, ...rest } = fields;
  const servers = serversOf(swagger, schemes, location);
  const shared = entriesWhere(parameters, (entry) => roleOf(swagger, entry) === 'parameter');
  return {
    ...rest,
    swagger: '2.0',
    ...(servers.length > 0 && !(Array.isArray(swagger.servers) && !swagger.host) && { servers }),
    paths: mapValues(objectOf(paths), (item, path) => preparePathItem(item, child('/paths', path), upgrade)),
    components: { ...objectOf(components) },
    produces: orJson(mediaTypesOf(produces)),
    // Each of these sections costs the library a pass over the whole document.
    ...(Object.keys(shared).length > 0 && { parameters: mapValues(shared, (it) => prepareParameter(objectOf(it))) }),
    ...(isObject(responses) && { responses: mapValues(responses, prepareResponse) }),
    ...(isObject(securityDefinitions) && { securityDefinitions: entriesWhere(securityDefinitions, isObject) }),
  };
}

function preparePathItem(item: Json | undefined, pointer: string, upgrade: Upgrade): Json | undefined {
  if (!isObject(item)) return item;
  const { parameters, payload } = splitParameters(item.parameters, pointer, upgrade);
  return mapValues(item, (value, key) => {
    if (key === 'parameters') return parameters;
    if (!isObject(value) || key.startsWith('x-')) return value;
    return prepareOperation(value, payload, child(pointer, key), upgrade);
  });
}

/** `payload` is the body and form parameters, with references followed. */
function splitParameters(list: Json | undefined, pointer: string, { swagger, warn }: Upgrade) {
  const [parameters, payload]: [JsonObject[], JsonObject[]] = [[], []];
  for (const entry of listOf(list)) {
    const role = roleOf(swagger, entry);
    const resolved = objectOf(dereference(swagger, entry)?.value);
    const name = typeof resolved.name === 'string' ? `"${resolved.name}"` : 'without a name';
    if (role === 'invalid') warn(pointer, `A parameter ${name} was dropped, because it has no "in".`);
    else if (role === 'parameter') parameters.push(prepareParameter(objectOf(entry)));
    else payload.push(role === 'formData' ? asFormField(resolved) : asBody(resolved));
    if (isNestedArray(resolved))
      warn(pointer, `The parameter ${name} is an array of arrays: its inner format is lost.`);
  }
  return { parameters, payload };
}

function prepareOperation(operation: JsonObject, inherited: JsonObject[], pointer: string, upgrade: Upgrade) {
  const { swagger, location } = upgrade;
  const { schemes, responses, ...fields } = operation;
  const { parameters, payload: own } = splitParameters(operation.parameters, pointer, upgrade);
  const payload = choosePayload(own, inherited, pointer, upgrade);
  const consumes = mediaTypesOf(operation.consumes ?? swagger.consumes);
  const isForm = payload[0]?.in === 'formData';
  if (isForm) upgrade.forms.set(pointer, payload);
  const servers = schemes ? serversOf(swagger, schemes, location) : [];
  return {
    ...fields,
    ...(servers.length > 0 && { servers }),
    parameters: [...parameters, ...payload.map(upgrade.metered)],
    consumes: isForm ? formTypes(payload, consumes) : orJson(consumes),
    produces: responseTypes(operation, swagger),
    ...(isObject(responses) && { responses: prepareResponses(responses, 'produces' in operation, upgrade) }),
  };
}

/** With no `produces`, JSON is assumed, but not of a file: its server may refuse a request for JSON. */
function responseTypes(operation: JsonObject, swagger: JsonObject): string[] {
  const declared = mediaTypesOf(operation.produces ?? swagger.produces);
  const isFile = (response: Json | undefined) => objectOf(objectOf(response).schema).type === 'file';
  return declared.length === 0 && Object.values(objectOf(operation.responses)).some(isFile)
    ? ['*/*']
    : orJson(declared);
}

/** An operation has one body or a set of form fields, and its own replace those of its path. */
function choosePayload(own: JsonObject[], inherited: JsonObject[], pointer: string, { warn }: Upgrade): JsonObject[] {
  const isOverridden = (shared: JsonObject) =>
    own.some((mine) => mine.in === 'body' || shared.in === 'body' || mine.name === shared.name);
  const all = [...inherited.filter((shared) => !isOverridden(shared)), ...own];
  const fields = all.filter((parameter) => parameter.in === 'formData');
  const kept = fields.length > 0 ? fields : all.slice(0, 1);
  for (const { name } of all.filter((parameter) => !kept.includes(parameter))) {
    warn(pointer, `The body parameter "${name}" was dropped, because a request has one body or one form.`);
  }
  return kept;
}

/** A shared response takes the media types of the operation that uses it. */
function prepareResponses(responses: JsonObject, hasOwnTypes: boolean, upgrade: Upgrade): JsonObject {
  return mapValues(responses, (response) => {
    const shared = hasOwnTypes && objectOf(response).$ref ? dereference(upgrade.swagger, response) : undefined;
    return prepareResponse(shared ? upgrade.metered(shared.value) : response);
  });
}

function prepareResponse(response: Json | undefined): JsonObject {
  if (typeof response === 'string') return { description: response };
  const { content, ...fields } = objectOf(response);
  return isObject(content) ? { ...fields, content: entriesWhere(content, isObject) } : fields;
}

function entriesWhere(map: Json | undefined, keep: (value: Json | undefined) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(objectOf(map)).filter(([, value]) => keep(value)));
}

function orJson(types: string[]): string[] {
  return types.length > 0 ? types : ['application/json'];
}
