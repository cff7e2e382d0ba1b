import { isObject, type Json, type JsonObject, objectOf, put } from '../json.ts';
import { styleOf } from './parameters.ts';

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';

/** The upgrader uses these as keys, so `__proto__` must not pass. */
export function mediaTypesOf(declared: Json | undefined): string[] {
  return [declared].flat().filter((type): type is string => typeof type === 'string' && type.includes('/'));
}

/** Swagger gives form fields no `schema`, but generators write one. */
export function asFormField(parameter: JsonObject): JsonObject {
  return { ...objectOf(parameter.schema), ...parameter };
}

/** Swagger gives a body nothing but a `schema`, but people write its type on the parameter. */
export function asBody(parameter: JsonObject): JsonObject {
  if (parameter.schema !== undefined || parameter.type === undefined) return parameter;
  const { name: _name, in: _in, required: _required, ...schema } = parameter;
  return { ...parameter, schema };
}

/** Swagger 2.0, "Parameter Object": fields go in one of two form types, and only multipart carries a file. */
export function formTypes(fields: JsonObject[], consumes: string[]): string[] {
  if (fields.some((field) => field.type === 'file' || objectOf(field.items).type === 'file')) return [MULTIPART];
  const declared = consumes.flatMap((type) => [FORM, MULTIPART].filter((form) => type.toLowerCase().startsWith(form)));
  return declared.length > 0 ? declared : [FORM];
}

/** The upgrader forgets that a required field makes the form required, and most array encodings. */
export function repairForm(requestBody: JsonObject, fields: JsonObject[]): void {
  if (fields.some((field) => field.required === true)) requestBody.required = true;
  const encoding: JsonObject = {};
  for (const field of fields) {
    const style = objectOf(field.items).type === 'file' ? undefined : styleOf(field);
    if (style) put(encoding, String(field.name), style);
  }
  for (const media of Object.values(objectOf(requestBody.content)).filter(isObject)) {
    delete media.encoding;
    if (Object.keys(encoding).length > 0) media.encoding = encoding;
  }
}
