// Reads the operations of a Swagger 2.0 or OpenAPI 3 document, with none of the product's code.
import { parse } from 'yaml';
import { at, type Fields, fieldsIn, followed, members, type Place, rootOf } from './schemas.ts';

export interface SourceParameter {
  name: string;
  location: string;
  schema: Place;
  /** Where a diagnostic about it must point. */
  pointer: string;
}

export interface SourceOperation {
  /** `GET /pets/{id}` */
  key: string;
  pointer: string;
  isOptedOut: boolean;
  parameters: SourceParameter[];
  /** The schema for each media type. */
  body?: Map<string, Place>;
}

const METHOD = /^(get|put|post|delete|options|head|patch|trace|query)$/;

export function readSource(text: string): SourceOperation[] {
  const root = rootOf(/^\s*\{/.test(text) ? JSON.parse(text) : parse(text, { merge: true }));
  const paths = [...members(root, 'paths'), ...members(root, 'x-ms-paths')].filter(([path]) => !path.startsWith('x-'));
  return paths.flatMap(([path, entry]) => {
    const item = followed(entry);
    const methods = Object.keys(item.value).filter((key) => METHOD.test(key));
    return [
      ...methods.map((method) => readOperation(`${method.toUpperCase()} ${path}`, item, at(item, method))),
      ...members(item, 'additionalOperations').map(([method, each]) => readOperation(`${method} ${path}`, item, each)),
    ];
  });
}

function readOperation(key: string, item: Place, operation: Place): SourceOperation {
  const isSwagger = 'swagger' in item.root;
  // An operation's parameter replaces its path's.
  const byName = new Map(
    [item, operation]
      .flatMap((owner) => parametersOf(owner, isSwagger))
      .map((parameter) => [wireName(parameter), parameter]),
  );
  const all = [...byName.values()];
  return {
    key,
    pointer: operation.pointer,
    isOptedOut: isOptedOut(item, operation),
    parameters: all.filter(({ location }) => !isPayload(location)),
    body: isSwagger ? swaggerBody(all, operation) : requestBody(operation),
  };
}

export function wireName({ name, location }: { name: string; location: string }): string {
  return `${location} ${location === 'header' ? name.trim().toLowerCase() : name}`;
}

function isPayload(location: unknown): boolean {
  return location === 'body' || location === 'formData';
}

function parametersOf(owner: Place, isSwagger: boolean): SourceParameter[] {
  let index = 0;
  return members(owner, 'parameters').map(([, entry]) => {
    const parameter = followed(entry);
    const { name, in: location, schema } = parameter.value;
    const [[, media] = []] = members(parameter, 'content');
    // Diagnostics point into the OpenAPI 3 form of a Swagger document, whose lists hold no body or form field.
    const upgraded = parameter === entry ? `${owner.pointer}/parameters/${index}` : `/components${parameter.pointer}`;
    if (!isPayload(location)) index++;
    return {
      name: String(name),
      location: String(location),
      schema: schema || media ? at(media ?? parameter, 'schema') : parameter,
      pointer: isSwagger ? upgraded : parameter.pointer,
    };
  });
}

function requestBody(operation: Place): SourceOperation['body'] {
  if (!operation.value.requestBody) return undefined;
  const content = members(followed(at(operation, 'requestBody')), 'content');
  return new Map(content.map(([type, media]) => [type, at(followed(media), 'schema')]));
}

function swaggerBody(parameters: SourceParameter[], operation: Place): SourceOperation['body'] {
  const fields = parameters.filter(({ location }) => location === 'formData');
  if (fields.length > 0) {
    const properties = Object.fromEntries(fields.map(({ name, schema }) => [name, schema.value]));
    return new Map([['multipart/form-data', { ...operation, value: { type: 'object', properties } }]]);
  }
  const body = parameters.findLast(({ location }) => location === 'body');
  const consumes = [operation.value.consumes ?? operation.root.consumes ?? 'application/json'].flat();
  return body && new Map(consumes.map((type) => [String(type), body.schema]));
}

/** By the extensions that docs/mapping.md lists. */
function isOptedOut(item: Place, operation: Place): boolean {
  const names = Object.values(at(operation, 'tags').value);
  const tags = members(rootOf(item.root), 'tags').flatMap(([, { value }]) =>
    names.includes(value.name) ? [value] : [],
  );
  const says = (owner: Fields) =>
    [owner['x-mcp'], owner['x-scalar-expose'], fieldsIn(owner['x-scalar-expose']).enabled].includes(false) ||
    [owner['x-internal'], owner['x-scalar-ignore']].includes(true) ||
    [fieldsIn(owner['x-mcp']).skip, fieldsIn(owner['x-speakeasy-mcp']).disabled].includes(true);
  return [operation.value, item.value, item.root, ...tags].some(says);
}
