import { listOf } from '../base/json.ts';
import { branchesOf, COMPOSITIONS, propertiesOf, type Schema, without } from './keywords.ts';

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
