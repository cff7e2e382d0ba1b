import { filterValues, isObject, type Json, type JsonObject, mapValues, objectOf, own } from '../../base/json.ts';
import { namedExamples, schemaOf, styleOf, upgradeParameter } from './parameters.ts';

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';

const isMediaType = (type: unknown): type is string => typeof type === 'string' && type.includes('/');
const isFiles = (field: JsonObject) => objectOf(field.items).type === 'file';

export function mediaTypesOf(declared: Json | undefined, fallback = 'application/json'): string[] {
  const types = [declared].flat().filter(isMediaType);
  return types.length > 0 ? types : [fallback];
}

/** Swagger gives a body nothing but a `schema`, but people write its type on the parameter. */
export function upgradeBody(parameter: JsonObject, consumes: string[]): JsonObject {
  const { name: _name, in: _in, required, 'x-example': example, 'x-examples': examples, ...fields } = parameter;
  const { schema = fields.type === undefined ? undefined : fields, ...rest } = fields;
  const forAnyType = filterValues(objectOf(examples), (_, key) => !isMediaType(key));
  const media = (type: string) => {
    const given = own(objectOf(examples), type);
    const named = isObject(given) && Object.values(given).every(isObject) ? given : { default: given };
    const single = own(objectOf(example), type);
    const shown = namedExamples(given === undefined ? forAnyType : named);
    return { schema, ...(shown ?? (single !== undefined && { example: single })) };
  };
  const content = Object.fromEntries(consumes.map((type) => [type, media(type)]));
  return { ...rest, ...(required !== undefined && { required }), content };
}

/** Swagger 2.0, "Parameter Object": fields go in one of two form types, and only multipart carries a file. */
export function upgradeForm(fields: JsonObject[], consumes: string[]): JsonObject {
  const named = Object.fromEntries(fields.filter(({ name }) => name).map((field) => [field.name, field]));
  const properties = mapValues(named, (field) => ({
    ...schemaOf(objectOf(field)),
    ...filterValues(objectOf(field), (_, key) => key === 'description' || key.startsWith('x-')),
  }));
  const required = fields.flatMap((field) => (field.name && field.required ? [field.name] : []));
  const arrays = fields.filter((field) => field.type === 'array' && !isFiles(field));
  const encoding = Object.fromEntries(arrays.map((field) => [field.name, styleOf(field)]));
  const media = { schema: { type: 'object', properties, required }, ...(arrays.length > 0 && { encoding }) };
  const declared = consumes.flatMap((type) => [FORM, MULTIPART].filter((form) => type.toLowerCase().startsWith(form)));
  const hasFile = fields.some((field) => field.type === 'file' || isFiles(field));
  return {
    content: Object.fromEntries((hasFile ? [MULTIPART] : mediaTypesOf(declared, FORM)).map((type) => [type, media])),
    ...(fields.some((field) => field.required === true) && { required: true }),
  };
}

export function upgradeResponse(response: Json | undefined, produces: string[]): JsonObject {
  if (typeof response === 'string') return { description: response };
  const { schema, examples, headers, content: written, ...fields } = objectOf(response);
  if (typeof fields.$ref === 'string') return objectOf(response);
  const content = filterValues(objectOf(written), isObject);
  for (const type of schema ? produces : []) content[type] = { schema };
  for (const [type, example] of Object.entries(objectOf(examples))) {
    if (isMediaType(type)) content[type] = { ...objectOf(content[type]), example };
  }
  const named = namedExamples(filterValues(objectOf(examples), (_, key) => !isMediaType(key)));
  if (named && produces[0]) content[produces[0]] = { ...objectOf(content[produces[0]]), ...named };
  return {
    ...fields,
    ...(isObject(headers) && { headers: mapValues(filterValues(headers, isObject), upgradeParameter) }),
    ...(Object.keys(content).length > 0 && { content }),
  };
}
