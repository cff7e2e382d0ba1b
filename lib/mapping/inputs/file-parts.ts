// The schemas of uploads: a body that is one file, and the parts of a multipart body.

import { textOf } from '../../base/json.ts';
import { changeAlternatives, type Expand } from '../../schema/fields.ts';
import { FILE_HINT, FILE_SCHEMA } from '../../schema/files.ts';
import { allowedValues, without } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import { mapSubschemas } from '../../schema/walk.ts';
import type { Schema } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { withSentence } from '../plain-text.ts';
import { isBinarySchema } from './body-media.ts';

const UPLOAD_NAME = /^(files?|image|attachments?|upload|document|photo|media|content)(\[\])?$|[_-]file$/i;
/** A file lies at most in a list within a union. */
const MAX_PART_DEPTH = 2;

export function fileSchema(description?: unknown): Schema {
  return { ...FILE_SCHEMA, description: withSentence(textOf(description), FILE_HINT) };
}

function asPart(part: Schema, name: string, expand: Expand, everyString: boolean, depth = 0): Schema {
  const schema = expand(part);
  if (isBinarySchema(schema)) return fileSchema(schema.description);
  if (depth < MAX_PART_DEPTH && (schema.items || schema.anyOf)) {
    const changed = mapSubschemas(schema, (each, keyword) =>
      keyword === 'items' || keyword === 'anyOf' ? asPart(each, name, expand, everyString, depth + 1) : each,
    );
    return changed === schema ? part : changed;
  }
  if (!typesOf(schema).includes('string') || allowedValues(schema) || !(everyString || UPLOAD_NAME.test(name)))
    return part;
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

/** Every part needs a name, so a multipart body that is declared as one value takes whatever fields it is given. */
export function asParts({ report }: OperationContext, schema: Schema, pointer: string): Schema {
  if (schema.type === undefined || typesOf(schema).includes('object')) return schema;
  report('invalid-schema', 'The multipart body declares no fields, so it takes any.', pointer);
  return { type: 'object', description: withSentence(textOf(schema.description), 'One field for each part.') };
}
