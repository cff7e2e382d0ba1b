import type { Diagnostic } from '../../lib/document/document.ts';
import { isObject, type Json, type JsonObject, listOf, objectOf } from '../../lib/document/json.ts';
import { dereference, resolveReference } from '../../lib/document/pointer.ts';
import type { Catalog, Tool } from '../../lib/mapping/catalog.ts';
import { compileProblem } from './compile.ts';

// These checks read the source document afresh, so that they do not share the mapping's mistakes.

const SAFE_NAME = /^[A-Za-z0-9_-]{1,64}$/;
const METHOD = /^(get|put|post|delete|options|head|patch|trace|query)$/;

/** The schema and all that apply to the same value. */
function sameValue(root: JsonObject, schema: Json | undefined, keywords = ['allOf', 'anyOf', 'oneOf']): JsonObject[] {
  const found = new Set([objectOf(schema)]);
  for (const each of found) {
    const target = typeof each.$ref === 'string' ? resolveReference(root, each.$ref)?.value : undefined;
    for (const next of [target, ...keywords.flatMap((keyword) => listOf(each[keyword]))])
      if (isObject(next)) found.add(next);
  }
  return [...found];
}

function fieldsOf(root: JsonObject, schema: Json | undefined): [string, Json | undefined][] {
  return sameValue(root, schema).flatMap((part) => Object.entries(objectOf(part.properties)));
}

function lostParameters(tool: Tool, explained: Diagnostic[]): string[] {
  const { source, pathItem } = tool.operation;
  const listed = objectOf(tool.definition().inputSchema.properties);
  return [...listOf(pathItem.parameters), ...listOf(source.parameters)].flatMap((entry) => {
    const name = String(dereference(tool.catalog.document, entry)?.value.name ?? '').trim();
    const reachable = tool.plan().parameters.some(
      ({ name: sent, value }) =>
        sent
          .trim()
          .replace(/^\+|[+*]$/, '')
          .toLowerCase() === name.replace(/^\+|[+*]$/, '').toLowerCase() &&
        value.from === 'argument' &&
        Object.hasOwn(listed, value.argument),
    );
    return reachable || explained.some(({ message }) => message.toLowerCase().includes(name.toLowerCase()))
      ? []
      : [`loses the parameter ${name}`];
  });
}

function lostFields(tool: Tool, explained: Diagnostic[]): string[] {
  const { document } = tool.catalog;
  const { inputSchema } = tool.definition();
  const body = tool.plan().body;
  if (!body)
    return tool.operation.source.requestBody && !explained.some(({ code }) => code === 'empty-body')
      ? ['loses its body']
      : [];
  if (explained.some(({ code }) => code === 'text-body')) return [];
  const listed = new Set(fieldsOf(inputSchema, objectOf(inputSchema.properties).body).map(([name]) => name));
  const fields = fieldsOf(document, body.source.schema);
  const isReadOnly = (schema: Json | undefined) =>
    sameValue(document, schema, ['allOf']).some((part) => part.readOnly === true);
  return fields
    .filter(([name]) => !listed.has(name) && !fields.some(([other, schema]) => other === name && isReadOnly(schema)))
    .filter(
      ([name]) =>
        !explained.some(({ code, message }) => code === 'schema-loosened' || message.includes(`body.${name}`)),
    )
    .map(([name]) => `loses the body field ${name}`);
}

function hasArrayWithoutItems(schema: Json | undefined): boolean {
  if (!isObject(schema)) return false;
  if ([schema.type].flat().includes('array') && schema.items === undefined) return true;
  const named = [schema.properties, schema.$defs].flatMap((each) => Object.values(objectOf(each)));
  const listed = [schema.anyOf, schema.oneOf, schema.allOf].flatMap(listOf);
  return [schema.items, schema.additionalProperties, ...named, ...listed].some(hasArrayWithoutItems);
}

function shapeProblems(tool: Tool): string[] {
  const { name, inputSchema } = tool.definition();
  const properties = Object.entries(objectOf(inputSchema.properties));
  return [
    !SAFE_NAME.test(name) && `has the unsafe name ${name}`,
    (inputSchema.type !== 'object' || !inputSchema.properties) && 'has no plain object root',
    properties.some(([key]) => !SAFE_NAME.test(key)) && 'has an unsafe argument name',
    properties.some(([, schema]) => !isObject(schema) || schema.$ref) && 'has an argument that is a bare reference',
    hasArrayWithoutItems(inputSchema) && 'has an array without items',
    Buffer.byteLength(JSON.stringify(inputSchema)) > 32_000 && 'is over 32 kB',
    compileProblem(inputSchema),
  ].filter((problem) => typeof problem === 'string');
}

function countOperations({ document }: Catalog): number {
  const items = Object.entries(objectOf(document.paths))
    .filter(([path]) => !path.startsWith('x-'))
    .map(([, item]) => dereference(document, item)?.value ?? {});
  const methods = items.flatMap((item) => Object.keys(item).filter((key) => METHOD.test(key)));
  return methods.length + items.flatMap((item) => Object.keys(objectOf(item.additionalOperations))).length;
}

/** Everything that is wrong with a catalog made under `default` with deprecated operations kept. */
export function audit(catalog: Catalog): string[] {
  const byOperation = new Map<string | undefined, Diagnostic[]>();
  for (const diagnostic of catalog.diagnostics()) {
    for (const key of diagnostic.operations ?? [diagnostic.operation])
      byOperation.set(key, [...(byOperation.get(key) ?? []), diagnostic]);
  }
  const optedOut = catalog.skipped.filter(({ cause }) => cause === 'opted-out').length;
  const problems = catalog.tools.flatMap((tool) => {
    const explained = byOperation.get(tool.operation.key) ?? [];
    const failed = explained.filter(({ code }) => code === 'mapping-failed').map(({ message }) => message);
    const found = [
      ...failed,
      ...shapeProblems(tool),
      ...lostParameters(tool, explained),
      ...lostFields(tool, explained),
    ];
    return found.map((problem) => `${tool.operation.key} ${problem}`);
  });
  if (catalog.tools.length + optedOut !== countOperations(catalog)) problems.push('an operation has no tool');
  if (new Set(catalog.tools.map(({ name }) => name)).size !== catalog.tools.length)
    problems.push('two tools share a name');
  return problems;
}
