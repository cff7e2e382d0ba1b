import { objectOf } from '../document/json.ts';
import type { Schema } from './keywords.ts';

export function isFileSchema(schema: Schema): boolean {
  const { base64, text } = objectOf(schema.properties);
  return base64 !== undefined && text !== undefined;
}
