import { changeAlternatives, type Expand } from '../../schema/fields.ts';
import { FILE_SCHEMA } from '../../schema/files.ts';
import { allowedValues, without } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import { mapSubschemas } from '../../schema/walk.ts';
import type { Schema } from '../catalog.ts';
import { withSentence } from '../plain-text.ts';
import { isBinarySchema } from './body-media.ts';

export function fileSchema(description?: unknown): Schema {
  return {
    ...FILE_SCHEMA,
    description: withSentence(description as string | undefined, 'A file: give `base64` or `text`.'),
  };
}

/** A file lies at most in a list within a union. */
const MAX_PART_DEPTH = 2;

function asPart(part: Schema, name: string, expand: Expand, everyString: boolean, depth = 0): Schema {
  const schema = expand(part);
  if (isBinarySchema(schema)) return fileSchema(schema.description);
  const types = typesOf(schema);
  if (depth < MAX_PART_DEPTH && (schema.items || schema.anyOf)) {
    const changed = mapSubschemas(schema, (each, keyword) =>
      keyword === 'items' || keyword === 'anyOf' ? asPart(each, name, expand, everyString, depth + 1) : each,
    );
    return changed === schema ? part : changed;
  }
  const looksLikeUpload = /^(files?|image|attachments?|upload|document|photo|media|content)(\[\])?$|[_-]file$/i.test(
    name,
  );
  if (!types.includes('string') || allowedValues(schema) || !(everyString || looksLikeUpload)) return part;
  return {
    anyOf: [without(schema, 'description'), fileSchema()],
    ...(schema.description && { description: schema.description }),
  };
}

/**
 * A multipart body whose file parts are file objects. Any string part takes one too, since some documents
 * declare an upload as a plain string; `everyString` false says so only where the name suggests it.
 */
export function withFileFields(body: Schema, expand: Expand, everyString: boolean): Schema {
  return changeAlternatives(body, expand, (object) =>
    mapSubschemas(object, (part, keyword, name) =>
      keyword === 'properties' || keyword === 'additionalProperties'
        ? asPart(part, name ?? '', expand, everyString)
        : part,
    ),
  );
}
