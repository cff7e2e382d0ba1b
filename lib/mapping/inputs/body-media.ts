import { type JsonObject, objectOf, valueKey } from '../../base/json.ts';
import { essence, FORM, isJsonType, isTextType } from '../../base/media-type.ts';
import { dereference, resolved } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import type { BodyPlan } from '../catalog.ts';
import { lineage } from '../translation/inheritance.ts';

export interface BodyMedia {
  /** The key under `content`. */
  key: string;
  mediaType: string;
  kind: BodyPlan['kind'];
  source: JsonObject;
}

const PREFERENCE: BodyPlan['kind'][] = ['json', 'form', 'multipart', 'text', 'binary'];

export function isBinarySchema(schema: JsonObject): boolean {
  const raw =
    typeof schema.contentMediaType === 'string' &&
    schema.contentEncoding === undefined &&
    !isTextType(schema.contentMediaType);
  return schema.format === 'binary' || schema.type === 'file' || raw;
}

export function readMedia(document: Document, key: string, source: JsonObject): BodyMedia {
  const type = essence(key);
  const schema = dereference(document, source.schema)?.value;
  const as = (kind: BodyPlan['kind'], mediaType = key) => ({ key, mediaType, kind, source });
  if (type === FORM) return as('form');
  const hasFields = schema !== undefined && schema.type !== 'string' && schema.type !== 'array';
  if (type === 'multipart/form-data' || (type.startsWith('multipart/') && hasFields)) {
    return schema && isBinarySchema(schema) ? as('binary') : as('multipart');
  }
  if (schema && isBinarySchema(schema)) return as('binary');
  if (!type.includes('/') && (hasFields || type.includes('json'))) return as('json', 'application/json');
  // Generators write a range when the code names no type, and such code reads JSON.
  if (type === 'application/*+json' || (/^(\*|application)\/\*$/.test(type) && schema))
    return as('json', 'application/json');
  if (isJsonType(type)) return as('json');
  return isTextType(type) ? as('text', type === 'text/*' ? 'text/plain' : key) : as('binary');
}

function hasFileField(document: Document, { source }: BodyMedia): boolean {
  return lineage(document, objectOf(source.schema))
    .flatMap((part) => Object.values(objectOf(part.properties)))
    .map((property) => resolved(document, property))
    .some((property) => isBinarySchema(property) || isBinarySchema(objectOf(property.items)));
}

/** The media type that a model can fill in best. */
export function chooseMedia(document: Document, content: JsonObject): BodyMedia | undefined {
  const rank = (media: BodyMedia) => (essence(media.key) === 'application/json' ? -1 : PREFERENCE.indexOf(media.kind));
  const all = Object.entries(content)
    .map(([key, value]) => readMedia(document, key, resolved(document, value)))
    .sort((a, b) => rank(a) - rank(b));
  const [best] = all;
  const upload = all.find((media) => media.kind === 'multipart' && media !== best && hasFileField(document, media));
  // Only multipart can carry a file, unless the JSON form has its own way to.
  if (upload && best && (best.kind !== 'json' || valueKey(best.source.schema) === valueKey(upload.source.schema)))
    return upload;
  return best;
}
