import { propertiesOf, type Schema } from './keywords.ts';

/** How a tool takes a file, which JSON has no type for. */
export const FILE_SCHEMA: Schema = {
  type: 'object',
  properties: {
    base64: { type: 'string' },
    text: { type: 'string' },
    filename: { type: 'string' },
    contentType: { type: 'string' },
  },
};
export const FILE_HINT = 'A file: give `base64` or `text`.';
const FILE_FIELDS = Object.keys(propertiesOf(FILE_SCHEMA)).join();

export function isFileSchema(schema: Schema): boolean {
  const properties = propertiesOf(schema);
  return properties.base64 !== undefined && Object.keys(properties).join() === FILE_FIELDS;
}
