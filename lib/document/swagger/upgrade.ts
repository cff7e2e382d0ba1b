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
  textOf,
} from '../../base/json.ts';
import { child, dereference, resolved, resolveReference } from '../../base/pointer.ts';
import { DATA, type Kind, kindAt, SECTIONS, SWAGGER_SECTIONS } from '../bundle/grammar.ts';
import { referenceTo } from '../bundle/placements.ts';
import type { Document, LoadContext } from '../document.ts';
import { createCopyMeter } from '../survey.ts';
import { mediaTypesOf, upgradeBody, upgradeForm, upgradeResponse } from './content.ts';
import { roleOf, upgradeParameter } from './parameters.ts';
import { serversOf } from './servers.ts';

interface Upgrade {
  swagger: Document;
  location: URL | undefined;
  warn(pointer: string, message: string): void;
  /** Counts, against the limit on copies, a shared object that is repeated where it is used. */
  countCopy(value: JsonObject): JsonObject;
}

const FLOWS: Record<string, string> = { application: 'clientCredentials', accessCode: 'authorizationCode' };

/** Swagger 2.0 to OpenAPI 3.0. Schemas and references are changed in place, so give it a copy. */
export function upgradeSwagger(swagger: Document, { location, size, diagnostics }: LoadContext): Document {
  const warn = (pointer: string, message: string) => {
    diagnostics.push({ severity: 'warning', code: 'swagger-upgrade', message, pointer });
  };
  const upgrade: Upgrade = { swagger, location, warn, countCopy: createCopyMeter(() => size) };
  const { swagger: _version, host, basePath: _basePath, schemes, consumes: _consumes, produces, ...fields } = swagger;
  const { definitions, parameters, responses, securityDefinitions, components, paths, ...rest } = fields;
  const servers = serversOf(swagger, schemes, location);
  const shared = filterValues(objectOf(parameters), (entry) => roleOf(swagger, entry) === 'parameter');
  const sections = {
    schemas: definitions,
    parameters: mapValues(shared, upgradeParameter),
    responses: mapValues(objectOf(responses), (response) => upgradeResponse(response, mediaTypesOf(produces))),
    securitySchemes: mapValues(filterValues(objectOf(securityDefinitions), isObject), upgradeScheme),
  };
  const document = {
    ...rest,
    openapi: '3.0.4',
    ...(servers.length > 0 && !(Array.isArray(swagger.servers) && !host) && { servers }),
    paths: mapValues(objectOf(paths), (item, path) => upgradePathItem(item, child('/paths', path), upgrade)),
    components: { ...objectOf(components), ...filterValues(sections, (it) => Object.keys(objectOf(it)).length > 0) },
  };
  upgradeKeywords(document, 'document', new Set());
  for (const [name, schema] of Object.entries(objectOf(definitions))) addToMappings(name, objectOf(schema), document);
  return document;
}

/** Points references at the moved sections, and gives schemas OpenAPI 3's keywords. */
function upgradeKeywords(value: Json | undefined, kind: Kind, seen: Set<object>): void {
  if (typeof value !== 'object' || value === null || seen.has(value)) return;
  seen.add(value);
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const inner = kindAt(kind, key);
    // Examples and defaults stay as they are, but an extension may hold real references.
    if (inner !== DATA || String(key).startsWith('x-')) upgradeKeywords(member, inner, seen);
  }
  if (Array.isArray(value)) return;
  if (value.$ref) value.$ref = movedReference(value.$ref);
  if (kind !== 'schema') return;
  const { discriminator } = value;
  if (isObject(discriminator) && isObject(discriminator.mapping)) {
    discriminator.mapping = mapValues(discriminator.mapping, movedReference);
  }
  if (value.type === 'file') Object.assign(value, { type: 'string', format: 'binary' });
  if (typeof discriminator === 'string') {
    value.required = [...new Set([...listOf(value.required), discriminator])];
    value.discriminator = { propertyName: discriminator };
  }
  if (value['x-nullable'] === true) value.nullable = true;
  if (typeof value['x-nullable'] === 'boolean') delete value['x-nullable'];
}

function movedReference(reference: Json | undefined): Json | undefined {
  if (typeof reference !== 'string') return reference;
  const [kind, from] = Object.entries(SWAGGER_SECTIONS).find(([, name]) => reference.startsWith(`#/${name}/`)) ?? [];
  return kind ? reference.replace(`#/${from}/`, `#/components/${SECTIONS[kind]}/`) : reference;
}

/** Extensions give a subtype's discriminator value on the subtype. OpenAPI 3 lists it in each ancestor's `mapping`. */
function addToMappings(name: string, subtype: JsonObject, document: Document): void {
  const values = [subtype['x-ms-discriminator-value'], subtype['x-discriminator-value']].filter(textOf).map(String);
  const lineage = new Set(values.length > 0 ? [subtype] : []);
  for (const schema of lineage) {
    const { allOf, $ref, discriminator } = schema;
    for (const part of listOf(allOf)) lineage.add(objectOf(part));
    if (typeof $ref === 'string') lineage.add(objectOf(resolveReference(document, $ref)?.value));
    if (schema === subtype || !isObject(discriminator)) continue;
    const mapping = isObject(discriminator.mapping) ? discriminator.mapping : {};
    for (const value of values)
      put(mapping, value, own(mapping, value) ?? referenceTo(child('/components/schemas', name)));
    discriminator.mapping = mapping;
  }
}

function upgradeScheme(scheme: Json | undefined): Json | undefined {
  const { type, flow, authorizationUrl, tokenUrl, scopes, ...fields } = objectOf(scheme);
  if (type === 'basic') return { ...fields, type: 'http', scheme: 'basic' };
  if (type !== 'oauth2') return scheme;
  const name = String(flow || 'implicit');
  const flows = { [own(FLOWS, name) ?? name]: filterValues({ authorizationUrl, tokenUrl, scopes }, Boolean) };
  return { ...fields, type, flows };
}

function upgradePathItem(item: Json | undefined, pointer: string, upgrade: Upgrade): Json | undefined {
  if (!isObject(item)) return item;
  const { parameters, payload } = splitParameters(item.parameters, pointer, upgrade);
  return mapValues(item, (value, key) => {
    if (key === 'parameters') return parameters;
    if (!isObject(value) || key.startsWith('x-')) return value;
    return upgradeOperation(value, payload, child(pointer, key), upgrade);
  });
}

/** `payload` is the body and form parameters, with references followed. */
function splitParameters(list: Json | undefined, pointer: string, { swagger, warn }: Upgrade) {
  const [parameters, payload]: [JsonObject[], JsonObject[]] = [[], []];
  for (const entry of listOf(list)) {
    const role = roleOf(swagger, entry);
    const parameter = resolved(swagger, entry);
    const name = typeof parameter.name === 'string' ? `"${parameter.name}"` : 'without a name';
    if (role === 'invalid') warn(pointer, `A parameter ${name} was dropped, because it has no "in".`);
    else if (role === 'parameter') parameters.push(upgradeParameter(entry));
    // Swagger gives form fields no `schema`, but generators write one.
    else payload.push(role === 'formData' ? { ...objectOf(parameter.schema), ...parameter } : parameter);
    // An array of arrays has a second delimiter, which OpenAPI 3 cannot express.
    if (objectOf(parameter.items).type === 'array')
      warn(pointer, `The parameter ${name} is an array of arrays: its inner format is lost.`);
  }
  return { parameters, payload };
}

function upgradeOperation(operation: JsonObject, inherited: JsonObject[], pointer: string, upgrade: Upgrade) {
  const { swagger, location } = upgrade;
  const { schemes, parameters: declared, consumes, produces: _, responses, ...fields } = operation;
  const { parameters, payload: own } = splitParameters(declared, pointer, upgrade);
  const payload = choosePayload(own, inherited, pointer, upgrade).map(upgrade.countCopy);
  const [first, types] = [payload[0], mediaTypesOf(consumes ?? swagger.consumes)];
  const servers = schemes ? serversOf(swagger, schemes, location) : [];
  return {
    ...fields,
    ...(servers.length > 0 && { servers }),
    ...(parameters.length > 0 && { parameters }),
    ...(first && { requestBody: first.in === 'body' ? upgradeBody(first, types) : upgradeForm(payload, types) }),
    ...(isObject(responses) && { responses: upgradeResponses(operation, responses, upgrade) }),
  };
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

function upgradeResponses(operation: JsonObject, responses: JsonObject, { swagger, countCopy }: Upgrade): JsonObject {
  // With no `produces`, JSON is assumed, but not of a file: its server may refuse a request for JSON.
  const follow = (value: unknown) => resolved(swagger, value);
  const hasFile = Object.values(responses).some((response) => follow(follow(response).schema).type === 'file');
  const hasOwnTypes = 'produces' in operation || hasFile;
  const produces = mediaTypesOf(operation.produces ?? swagger.produces, hasFile ? '*/*' : undefined);
  return mapValues(responses, (response) => {
    // A shared response takes the media types of the operation that uses it.
    const shared = hasOwnTypes && objectOf(response).$ref ? dereference(swagger, response) : undefined;
    return upgradeResponse(shared ? countCopy(shared.value) : response, produces);
  });
}
