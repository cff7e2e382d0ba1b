import { filterValues, isObject, listOf, objectOf } from '../../base/json.ts';
import { type MergeOptions, merge } from '../../schema/all-of.ts';
import { type Schema, without } from '../../schema/keywords.ts';
import { inline, resolverFor } from '../../schema/references.ts';
import { impliedType, typeOfValue, typesOf } from '../../schema/types.ts';
import { rewrite } from '../../schema/walk.ts';
import type { ClientProfile } from '../../settings/clients.ts';
import { moveToProse } from './prose.ts';

type Subset = NonNullable<ClientProfile['subset']>;

/** Inlining can grow a schema exponentially, so beyond this many nodes a reference is given by its type alone. */
const MAX_INLINED_NODES = 1500;
const MAX_REFERENCE_DEPTH = 4;
const WORTH_SAYING = ['exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'uniqueItems'];
const ANY_VALUE: Schema[] = [{ type: 'string' }, { type: 'number' }, { type: 'boolean' }, { type: 'object' }];

/** The schema in a client's subset of JSON Schema. What the subset cannot say is said in prose. */
export function toSubset(schema: Schema, subset: Subset): Schema {
  const convert = (node: Schema): Schema => narrow(simplify(node, { nested: (allOf) => convert({ allOf }) }), subset);
  return rewrite(inlineReferences(schema), convert);
}

/** Whether a client with this subset would refuse the node. */
export function outsideSubset(node: Schema, { keywords, formats }: Subset): boolean {
  return (
    Object.keys(node).some((keyword) => !keywords.includes(keyword)) ||
    (typeof node.type !== 'string' && !node.anyOf) ||
    listOf(node.enum).some((value) => typeof value !== 'string') ||
    (typeof node.format === 'string' && !formats.includes(node.format))
  );
}

/** Inlines references level by level, for as long as the whole stays small. */
function inlineReferences(root: Schema): Schema {
  const resolve = (reference: string) => objectOf(resolverFor(root)(reference));
  for (let levels = MAX_REFERENCE_DEPTH; ; levels--) {
    let nodes = 0;
    const result = inline(without(root, '$defs'), resolve, (node, open) => {
      if (open.length > 0) nodes++;
      if (typeof node.$ref !== 'string') return undefined;
      if (!open.includes(node.$ref) && open.length < levels && nodes <= MAX_INLINED_NODES) return undefined;
      // The type that stands in for the target counts as a node, as the target would.
      if (open.length > 0) nodes++;
      return { type: resolve(node.$ref).type ?? 'object', ...without(node, '$ref') };
    });
    if (nodes <= MAX_INLINED_NODES || levels === 0) return result;
  }
}

/** Leaves `anyOf` as the only composition, and `enum` as the only list of values. */
function simplify({ allOf, oneOf, const: only, ...rest }: Schema, options: MergeOptions): Schema {
  const parts = (listOf(allOf) as Schema[]).map((part) => (isAnyValue(part) ? without(part, 'anyOf') : part));
  const node = merge([...parts, rest], options);
  // The subset has room for one union, and the node's own comes first.
  if (oneOf ?? rest.anyOf) node.anyOf = oneOf ?? rest.anyOf;
  if (only !== undefined) node.enum = [only];
  const branches = listOf(node.anyOf).filter(isObject);
  const kept = branches.filter((branch) => branch.type !== 'null' && !isAnyValue(branch));
  const nullable = branches.some((branch) => branch.type === 'null') ? { nullable: true } : {};
  if (kept.length === 0 || branches.some(isAnyValue)) return without(node, 'anyOf');
  if (kept.length === 1) return { ...merge([objectOf(kept[0]), without(node, 'anyOf')], options), ...nullable };
  return { ...node, anyOf: kept, ...nullable };
}

function isAnyValue(node: Schema): boolean {
  return node.anyOf === ANY_VALUE;
}

function narrow(node: Schema, subset: Subset): Schema {
  const declared = node.type === undefined ? impliedTypes(node) : typesOf(node);
  const types = declared.length > 1 ? declared.filter((type) => type !== 'null') : declared;
  const values = listOf(node.enum).filter((value) => value !== null);
  const inProse = [
    ...WORTH_SAYING,
    ...(values.some((value) => typeof value !== 'string') || types.length > 1 ? ['enum'] : []),
    ...(subset.formats.includes(String(node.format)) ? [] : ['format']),
  ];
  const said = moveToProse({ ...node, enum: values.length > 0 ? values : undefined }, inProse);
  const kept = filterValues(said, (value, keyword) => value !== undefined && subset.keywords.includes(keyword));
  if (types.length < declared.length) kept.nullable = true;
  if (kept.required) {
    kept.required = listOf(kept.required).filter((name) => Object.hasOwn(objectOf(kept.properties), String(name)));
  }
  return withOneType(kept, types);
}

function withOneType(node: Schema, types: string[]): Schema {
  const [type] = types;
  if (type === 'array' && types.length === 1) {
    return { ...node, type, items: isObject(node.items) ? node.items : { anyOf: ANY_VALUE } };
  }
  if (type && types.length === 1) return { ...node, type };
  const { items, properties, required, type: _, ...shared } = node;
  const shapes: Record<string, Schema> = { array: { items }, object: properties ? { properties, required } : {} };
  const branches = types.map((each) => withOneType({ ...shapes[each] }, [each]));
  return { ...shared, anyOf: node.anyOf ?? (branches.length > 0 ? branches : ANY_VALUE) };
}

function impliedTypes(node: Schema): string[] {
  const implied = impliedType(node);
  if (implied) return [implied];
  if (node.enum) return [...new Set(listOf(node.enum).map(typeOfValue))];
  const ofBranches = new Set(listOf(node.anyOf).map((branch) => objectOf(branch).type));
  return ofBranches.size === 1 ? [...ofBranches].filter((type) => typeof type === 'string') : [];
}
