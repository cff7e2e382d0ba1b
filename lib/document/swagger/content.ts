import { filterValues, isObject, type Json, type JsonObject, mapValues, objectOf, own } from '../../base/json.ts';
import { FORM } from '../../base/media-type.ts';
import { namedExamples, schemaOf, styleOf, upgradeParameter } from './parameters.ts';

const MULTIPART = 'multipart/form-data';

/** Examples are keyed by media type, but people also key them by any name, such as `n/a`. */
const MEDIA_TYPE = /^(\*|application|audio|font|image|message|model|multipart|text|video)\//i;

const isMediaType = (key: string, declared: string[]) => declared.includes(key) || MEDIA_TYPE.test(key);
const isFiles = (field: JsonObject) => objectOf(field.items).type === 'file';

export function mediaTypesOf(declared: Json | undefined, fallback = 'application/json'): string[] {
  const types = [declared].flat().filter((type): type is string => typeof type === 'string' && type.includes('/'));
  return types.length > 0 ? types : [fallback];
}

/** Swagger gives a body nothing but a `schema`, but people write its type on the parameter. */
export function upgradeBody(parameter: JsonObject, consumes: string[]): JsonObject {
  const { name: _name, in: _in, required, 'x-example': example, 'x-examples': examples, ...fields } = parameter;
  const { schema = fields.type === undefined ? undefined : fields, ...rest } = fields;
  const forAnyType = filterValues(objectOf(examples), (_, key) => !isMediaType(key, consumes));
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

/** Whether a schema says no more than its type. */
function isBare(schema: JsonObject): boolean {
  const keywords = Object.keys(schema).filter((key) => !/^(type|title|description|example|properties|x-.*)$/.test(key));
  return schema.type !== 'file' && keywords.length + Object.keys(objectOf(schema.properties)).length === 0;
}

export function upgradeResponse(response: Json | undefined, produces: string[]): JsonObject {
  if (typeof response === 'string') return { description: response };
  const { schema, examples, headers, content: written, ...fields } = objectOf(response);
  if (typeof fields.$ref === 'string') return objectOf(response);
  const content = filterValues(objectOf(written), isObject);
  const shown = Array.isArray(examples) ? Object.fromEntries(examples.entries()) : objectOf(examples);
  for (const type of schema ? produces : []) content[type] = { schema };
  for (const [type, example] of Object.entries(shown)) {
    if (isMediaType(type, produces)) content[type] = { ...objectOf(content[type]), example };
  }
  const named = namedExamples(filterValues(shown, (_, key) => !isMediaType(key, produces)));
  if (named && produces[0]) content[produces[0]] = { ...objectOf(content[produces[0]]), ...named };
  // `produces` is often assumed or inherited. With a bare schema, the examples say better what the response is.
  if (schema && isBare(objectOf(schema)) && Object.keys(shown).length > 0) {
    for (const type of produces) if (Object.keys(objectOf(content[type])).length === 1) delete content[type];
  }
  return {
    ...fields,
    ...(isObject(headers) && { headers: mapValues(filterValues(headers, isObject), upgradeParameter) }),
    ...(Object.keys(content).length > 0 && { content }),
  };
}
