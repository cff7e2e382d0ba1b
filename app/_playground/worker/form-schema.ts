// A tool's input schema, with what the form needs to know besides.

import { objectOf } from '../../../lib/base/json.ts';
import { propertiesOf, type Schema } from '../../../lib/schema/keywords.ts';

/** The kind of body that an argument is: `json` can hold a null, and `text` has lines. */
export const SENT_AS = 'x-sent-as';

export function withSentAs(schema: Schema, name: string, kind: string | undefined): Schema {
  const properties = propertiesOf(schema);
  if (!kind || !properties[name]) return schema;
  return { ...schema, properties: { ...properties, [name]: { ...objectOf(properties[name]), [SENT_AS]: kind } } };
}

/** The schema of a tool that calls another, with the other's fields under `arguments`. */
export function withArguments(schema: Schema, { $defs, ...called }: Schema): Schema {
  return { ...schema, $defs, properties: { ...propertiesOf(schema), arguments: called } };
}
