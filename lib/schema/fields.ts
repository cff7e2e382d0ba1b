import { listOf, objectOf } from '../base/json.ts';
import { branchesOf, COMPOSITIONS, propertiesOf, READ_ONLY, type Schema, without } from './keywords.ts';
import { everywhere } from './walk.ts';

/** Gives a reference's target in its place, and any other schema as it is. */
export type Expand = (schema: Schema) => Schema;

const keepReferences: Expand = (schema) => schema;

/** Changes an object's own keywords, and those of every branch that describes the same value. */
export function changeAlternatives(schema: Schema, expand: Expand, change: (object: Schema) => Schema): Schema {
  const done = new Map<unknown, Schema | undefined>();
  const visit = (node: Schema): Schema => {
    const key = node.$ref ?? node;
    if (done.has(key)) return done.get(key) ?? node;
    done.set(key, undefined);
    const expanded = expand(node);
    let result = change(expanded);
    for (const keyword of COMPOSITIONS) {
      const branches = branchesOf(result, keyword);
      const changed = branches.map(visit);
      if (changed.some((branch, index) => branch !== branches[index])) result = { ...result, [keyword]: changed };
    }
    if (result === expanded) return node;
    done.set(key, result);
    return result;
  };
  return visit(schema);
}

function withoutOwn(object: Schema, names: ReadonlySet<unknown>): Schema {
  const properties = Object.entries(propertiesOf(object));
  const required = listOf(object.required);
  const remaining = properties.filter(([name]) => !names.has(name));
  const stillRequired = required.filter((name) => !names.has(name));
  if (remaining.length === properties.length && stillRequired.length === required.length) return object;
  return {
    ...without(object, 'required', 'minProperties'),
    ...(object.properties && { properties: Object.fromEntries(remaining) }),
    ...(stillRequired.length > 0 && { required: stillRequired }),
  };
}

export function withoutProperties(schema: Schema, names: readonly string[], expand = keepReferences): Schema {
  if (names.length === 0) return schema;
  const unwanted = new Set(names);
  return changeAlternatives(schema, expand, (object) => withoutOwn(object, unwanted));
}

/** Records fields that calls accept and lists leave out. */
export function withReadOnly(schema: Schema, fields: Schema): Schema {
  return changeAlternatives(schema, keepReferences, (object) =>
    object.$ref ? object : { ...object, [READ_ONLY]: { ...objectOf(object[READ_ONLY]), ...fields } },
  );
}

/** The schema to list. An object with unlisted fields is not listed as closed, or a client would refuse them. */
export const withoutReadOnly = everywhere((schema) => {
  if (!schema[READ_ONLY]) return schema;
  return without(schema, READ_ONLY, ...(schema.additionalProperties === false ? ['additionalProperties'] : []));
});
