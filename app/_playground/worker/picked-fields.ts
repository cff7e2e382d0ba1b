// The Tool tab's picker: the fields of a sample, and the JMESPath that keeps some of them in their places.

import { compile } from '@jmespath-community/jmespath';
import { append } from '../../../lib/base/group-by.ts';
import { jmesPathKey } from '../../../lib/base/jmespath.ts';
import { isObject, valueKey } from '../../../lib/base/json.ts';
import { CURSOR_KEY } from '../../../lib/call/response/items.ts';

type Syntax = ReturnType<typeof compile>;

/** An object, or a list of objects, by its fields. A field without a Tree of its own is taken whole. */
export interface Tree {
  isList: boolean;
  fields: Map<string, Tree | undefined>;
}

const MAX_DEPTH = 8;

/** `values` stand in the same place, such as one field of every item, and may each lack some fields. */
export function treeOf(values: unknown[], depth = 0): Tree | undefined {
  const isList = values.some(Array.isArray);
  const byName = new Map<string, unknown[]>();
  for (const object of (isList ? values.flat() : values).filter(isObject)) {
    for (const [name, value] of Object.entries(object)) append(byName, name, value);
  }
  // The interpreter cannot give a result a field of this name.
  byName.delete('__proto__');
  if (byName.size === 0 || depth > MAX_DEPTH) return undefined;
  return { isList, fields: new Map([...byName].map(([name, inner]) => [name, treeOf(inner, depth + 1)])) };
}

/** Such as `{items: items[].{id: id}, next: next}`. */
export function expressionOf({ isList, fields }: Tree, of = ''): string {
  const pairs = [...fields].map(([name, inner]) => {
    const key = jmesPathKey(name);
    return `${key}: ${inner ? expressionOf(inner, key) : key}`;
  });
  const subject = isList ? `${of}[]` : of;
  return `${subject && `${subject}.`}{${pairs.join(', ')}}`;
}

function readTree(node: Syntax): Tree | undefined {
  const hash = node.type === 'Projection' || node.type === 'Subexpression' ? node.right : node;
  if (hash.type !== 'MultiSelectHash') return undefined;
  const fields = new Map(hash.children.map(({ name, value }) => [name, readTree(value)]));
  return { isList: node.type === 'Projection', fields };
}

/** What an expression picks. Undefined if it does anything else, such as filter or rename. */
export function pickedBy(expression: string): Tree | undefined {
  const syntax = compile(expression);
  const tree = readTree(syntax);
  const keyOf = (node: Syntax) => valueKey(JSON.parse(JSON.stringify(node)));
  return tree && keyOf(compile(expressionOf(tree))) === keyOf(syntax) ? tree : undefined;
}

/** Ticks the field at `path`, or unticks it if it is ticked. Undefined when nothing is left. */
export function toggled(picked: Tree | undefined, sample: Tree, [name, ...rest]: string[]): Tree | undefined {
  if (name === undefined) return picked;
  const inner = sample.fields.get(name);
  const fields = new Map(picked?.fields);
  const isWhole = fields.has(name) && !fields.get(name);
  const allOf = (tree: Tree): Tree => ({
    ...tree,
    fields: new Map([...tree.fields.keys()].map((key) => [key, undefined])),
  });
  const below = inner && rest.length > 0 ? toggled(isWhole ? allOf(inner) : fields.get(name), inner, rest) : undefined;
  if (below || (rest.length === 0 && !isWhole)) fields.set(name, below);
  else fields.delete(name);
  // A model cannot page through a wrapped list without its cursor, so the first tick in the list brings that along.
  if (!picked && !sample.isList && inner?.isList) {
    for (const key of sample.fields.keys()) if (key !== name && CURSOR_KEY.test(key)) fields.set(key, undefined);
  }
  // In the sample's order, and then those that it lacks.
  const order = [...new Set([...sample.fields.keys(), ...fields.keys()])].filter((key) => fields.has(key));
  const isList = picked?.isList ?? sample.isList;
  return order.length > 0 ? { isList, fields: new Map(order.map((key) => [key, fields.get(key)])) } : undefined;
}
