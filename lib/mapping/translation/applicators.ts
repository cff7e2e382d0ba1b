import { isObject, type Json, type JsonObject, listOf, objectOf, own, put, valueKey } from '../../base/json.ts';
import { child } from '../../base/pointer.ts';
import { itemKeywords } from '../../schema/dialects.ts';
import { ANNOTATIONS, type Schema } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import { shapeOf } from '../../schema/walk.ts';
import { withoutEchoedTitle } from './annotations.ts';
import { isPortablePattern } from './assertions.ts';
import type { TranslationContext } from './definitions.ts';
import { GROUP, UNTRANSLATED } from './keyword-groups.ts';

/** One source schema being translated into `schema`. */
interface Node {
  context: TranslationContext;
  source: JsonObject;
  pointer: string;
  schema: Schema;
}

function leaveToApi({ context, pointer }: Node, what: string): void {
  context.report('keyword-dropped', `${what} is left to the API.`, pointer);
}

function translateAt({ context, source, pointer }: Node, keyword: string): Schema {
  return context.translate(source[keyword], `${pointer}/${keyword}`);
}

function translateNamed(node: Node, keyword: string, keep = (_name: string) => true): Schema {
  const { context } = node;
  const members = objectOf(node.source[keyword]);
  const pointer = `${node.pointer}/${keyword}`;
  const translated: Schema = {};
  for (const name in members) {
    if (!keep(name)) continue;
    const schema = context.translate(members[name], child(pointer, name));
    put(translated, name, context.rules.rewriteDescriptions ? withoutEchoedTitle(schema, name) : schema);
  }
  return translated;
}

function objectKeywords(node: Node, hidden: readonly string[]): void {
  const { source, schema } = node;
  if (isObject(source.properties)) {
    const { properties } = source;
    const unwanted = hidden.length > 0 ? new Set(hidden) : undefined;
    schema.properties = translateNamed(node, 'properties', (name) => !unwanted?.has(name));
    const marked = Object.keys(properties).filter((name) => objectOf(properties[name]).required === true);
    if (marked.length > 0) schema.required = [...new Set([...listOf(schema.required), ...marked])];
  }
  if (isObject(source.patternProperties))
    schema.patternProperties = translateNamed(node, 'patternProperties', isPortablePattern);
  if (isObject(source.dependentSchemas)) schema.dependentSchemas = translateNamed(node, 'dependentSchemas');
  if (source.propertyNames !== undefined) schema.propertyNames = translateAt(node, 'propertyNames');

  const composed = source.allOf ?? source.anyOf ?? source.oneOf ?? source.$ref ?? source.if ?? source.dependentSchemas;
  const rest = source.additionalProperties !== undefined || composed ? 'additionalProperties' : 'unevaluatedProperties';
  if (composed && source.unevaluatedProperties !== undefined) leaveToApi(node, '`unevaluatedProperties`');
  if (source.patternProperties && !Object.keys(objectOf(source.patternProperties)).every(isPortablePattern)) {
    leaveToApi(node, 'A `patternProperties` entry that clients cannot compile');
  } else if (typeof source[rest] === 'boolean') schema.additionalProperties = source[rest];
  else if (isObject(source[rest])) schema.additionalProperties = translateAt(node, rest);
}

function arrayKeywords(node: Node): void {
  const { context, source, schema, pointer } = node;
  const [tupleKey, restKey] = itemKeywords(source);
  const tuple = listOf(source[tupleKey]).map((item, index) =>
    context.translate(item, `${pointer}/${tupleKey}/${index}`),
  );
  const rest = isObject(source[restKey]) ? translateAt(node, restKey) : undefined;
  if (source[restKey] === false) schema.maxItems = Math.min(tuple.length, Number(schema.maxItems ?? tuple.length));
  if (tuple.length > 0) {
    schema.prefixItems = tuple;
    // Draft-07 applies `items` to every position, so it has to admit the tuple's too.
    schema.items = rest ? { anyOf: [...tuple, rest] } : {};
  } else if (rest) schema.items = rest;
  if (source.contains !== undefined && source.minContains !== 0) schema.contains = translateAt(node, 'contains');
}

/** Whether translation kept every constraint of the source as it was. */
function isUnchanged(source: Json | undefined, translated: Json | undefined): boolean {
  if (!isObject(source) || !isObject(translated)) return valueKey(source) === valueKey(translated);
  return Object.entries(source).every(([keyword, value]) => {
    const result = own(translated, keyword);
    if (ANNOTATIONS.has(keyword)) return true;
    const shape = keyword === 'not' ? 'one' : shapeOf(keyword);
    if (keyword === '$ref' || result === undefined) return false;
    if (shape === undefined) return valueKey(value) === valueKey(result);
    if (shape === 'one' || typeof value !== 'object' || value === null) return isUnchanged(value, result);
    return Object.entries(value).every(([name, member]) => isUnchanged(member, own(result as JsonObject, name)));
  });
}

/** A looser schema under `not` or `if` would refuse good values, so these are kept exactly or not at all. */
function conditionKeywords(node: Node): void {
  const { source, schema } = node;
  for (const keyword of ['not', 'if']) {
    if (source[keyword] === undefined) continue;
    const condition = translateAt(node, keyword);
    if (!isUnchanged(source[keyword], condition)) {
      leaveToApi(node, `A \`${keyword}\` that cannot be translated exactly`);
    } else if (keyword === 'not') schema.not = condition;
    else {
      const outcomes = ['then', 'else'].filter((outcome) => source[outcome] !== undefined);
      if (outcomes.length > 0) schema.if = condition;
      for (const outcome of outcomes) schema[outcome] = translateAt(node, outcome);
    }
  }
}

/** Adds the keywords that hold subschemas, apart from references and compositions. */
export function addApplicators(node: Node, groups: number, hidden: readonly string[]): void {
  const { context, schema } = node;
  if (groups & GROUP.object) objectKeywords(node, hidden);
  if (groups & GROUP.array) arrayKeywords(node);
  if (context.rules.repairSchemas && typesOf(schema).includes('array')) schema.items ??= {};
  if (groups & GROUP.condition) conditionKeywords(node);
  if (!(groups & GROUP.untranslated)) return;
  for (const keyword of UNTRANSLATED) if (node.source[keyword] !== undefined) leaveToApi(node, `\`${keyword}\``);
}
