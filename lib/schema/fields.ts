import { listOf, own, put } from '../document/json.ts';
import { branchesOf, COMPOSITIONS, propertiesOf, type Schema, without } from './keywords.ts';

type Expand = (schema: Schema) => Schema;

const keepReferences: Expand = (schema) => schema;

/** The schema and the branches that describe the same value, each reference once. */
function alternativesOf(schema: Schema, expand: Expand): Schema[] {
  const seen = new Set<unknown>();
  const found: Schema[] = [];
  const pending = [schema];
  for (const next of pending) {
    if (seen.has(next.$ref ?? next)) continue;
    seen.add(next.$ref ?? next);
    const expanded = expand(next);
    found.push(expanded);
    for (const keyword of COMPOSITIONS) for (const branch of branchesOf(expanded, keyword)) pending.push(branch);
  }
  return found;
}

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

export function withoutField(schema: Schema, [name, ...deeper]: string[], expand: Expand): Schema {
  if (name === undefined) return schema;
  if (deeper.length === 0) return withoutProperties(schema, [name], expand);
  return changeAlternatives(schema, expand, (object) => {
    const property = own(propertiesOf(object), name);
    if (!property) return object;
    const properties = { ...propertiesOf(object) };
    put(properties, name, withoutField(property, deeper, expand));
    return { ...object, properties };
  });
}

/** The path of the declared field that a dotted name means. A property may have dots in its own name. */
export function findField(schema: Schema, dotted: string, expand: Expand): string[] | undefined {
  for (const object of alternativesOf(schema, expand)) {
    const properties = propertiesOf(object);
    if (Object.hasOwn(properties, dotted)) return [dotted];
    for (const [name, property] of Object.entries(properties)) {
      const deeper = dotted.startsWith(`${name}.`) && findField(property, dotted.slice(name.length + 1), expand);
      if (deeper) return [name, ...deeper];
    }
  }
  return undefined;
}
