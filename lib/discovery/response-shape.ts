// A tool's response as a short type, read from the document when asked for.

import { isObject, type Json, listOf, mapValues, objectOf, valueKey } from '../base/json.ts';
import { isJsonType } from '../base/media-type.ts';
import { keysOf, resolved } from '../base/pointer.ts';
import { clip } from '../base/text.ts';
import type { Document } from '../document/document.ts';
import { examplesOf } from '../document/examples.ts';
import type { Schema, Tool } from '../mapping/catalog.ts';
import { successResponses } from '../mapping/operations.ts';
import { flatten } from '../schema/all-of.ts';
import { allowedValues } from '../schema/keywords.ts';
import { resolverFor } from '../schema/references.ts';
import { impliedType, typesOf } from '../schema/types.ts';
import { estimateTokens } from './token-estimate.ts';

const MAX_BRANCHES = 4;
const MAX_VALUES = 6;
/** Bounds unions of unions and arrays of arrays, which open no object. */
const MAX_HOPS = 4;
const MAX_OBJECTS = 500;
const MAX_NAME_CHARS = 100;
const MAX_EXAMPLE_DEPTH = 8;

/** An object type. It is written out once, at its shallowest place, and by its name elsewhere. */
interface Shape {
  name: string;
  properties: Schema;
  /** Set once there is room for them. */
  fields?: Text[];
  isRepeated?: boolean;
}

/** A type's text, with a placeholder for each object, whose fields are filled in later if the budget allows. */
type Text = (string | { shape: Shape; isSpelledOut: boolean })[];

function joined(texts: Text[], separator: string): Text {
  return texts.flatMap((text, at) => (at > 0 ? [separator, ...text] : text));
}

function createReader(document: Document) {
  const shapes = new Map<string, Shape>();
  const names = new Set<string>();
  const resolve = resolverFor(document);

  function objectText(properties: Schema, wanted: string): Text {
    const key = valueKey(properties);
    const known = shapes.get(key);
    if (known) return [{ shape: known, isSpelledOut: false }];
    const stem = clip(wanted, 40).replace(/(?:[\W_]+|^)(\w?)/g, (_, first: string) => first.toUpperCase()) || 'Item';
    const shape = { name: names.has(stem) ? `${stem}${names.size}` : stem, properties };
    names.add(shape.name);
    shapes.set(key, shape);
    return [{ shape, isSpelledOut: true }];
  }

  function typeText(schema: unknown, field: string, hops = 0): Text {
    if (hops > MAX_HOPS) return ['any'];
    const { schema: node, parts } = flatten(schema, resolve);
    const inner = (part: unknown) => typeText(part, field, hops + 1);
    const branches = listOf(node.oneOf ?? node.anyOf).filter((branch) => objectOf(branch).type !== 'null');
    const union = joined(
      [...branches.slice(0, MAX_BRANCHES).map(inner), ...(branches[MAX_BRANCHES] ? [['...']] : [])],
      '|',
    );
    const types = typesOf(node).filter((type) => type !== 'null');
    if (Object.keys(objectOf(node.properties)).length > 0) {
      const reference = parts.find((part) => typeof part.$ref === 'string')?.$ref;
      const own = objectText(objectOf(node.properties), keysOf(String(reference ?? '')).at(-1) ?? field);
      return union.some((part) => typeof part !== 'string') ? [...own, ' & (', ...union, ')'] : own;
    }
    if (types.includes('array') || impliedType(node) === 'array') {
      const item = inner(node.items);
      return item.includes('|') ? ['(', ...item, ')[]'] : [...item, '[]'];
    }
    if (branches.length > 0) return union;
    if (isObject(node.additionalProperties)) return ['{[key]: ', ...inner(node.additionalProperties), '}'];
    const values = allowedValues(node)?.filter((value) => value !== null) ?? [];
    const choices =
      values.length <= MAX_VALUES ? values.map((value) => JSON.stringify(value).replace(/^"([^'\\]*)"$/, "'$1'")) : [];
    const words = choices.length > 0 && choices.every(({ length }) => length < MAX_NAME_CHARS) ? choices : types;
    return words.length > 0
      ? joined(
          words.map((word) => [word]),
          '|',
        )
      : ['any'];
  }

  /** Most fields are strings, so those go by their name alone. */
  function fieldText([name, schema]: [string, Json | undefined]): Text {
    const key = /^[A-Za-z_]\w{0,99}$/.test(name) ? name : JSON.stringify(clip(name, MAX_NAME_CHARS));
    const text = typeText(schema, name);
    return text.length === 1 && text[0] === 'string' ? [key] : [`${key}: `, ...text];
  }

  return { typeText, fieldText };
}

function costOf(text: Text): number {
  return text.reduce((sum, part) => sum + estimateTokens(typeof part === 'string' ? part : `${part.shape.name}{}`), 1);
}

function shapesIn(text: Text) {
  return text.filter((part) => typeof part !== 'string');
}

/** Opens objects level by level while the budget lasts. Returns whether that was all of them. */
function open(root: Text, tokens: number, fieldText: ReturnType<typeof createReader>['fieldText']): boolean {
  const queue = new Set(shapesIn(root).map(({ shape }) => shape));
  let left = tokens - costOf(root);
  let isWhole = true;
  let seen = 0;
  for (const shape of queue) {
    if (left <= 0 || seen++ > MAX_OBJECTS) return false;
    const entries = Object.entries(shape.properties).filter(([, schema]) => objectOf(schema).writeOnly !== true);
    // Unless it is the last one waiting, an object leaves room for those beside it.
    let room = seen === queue.size ? left : left * 0.6;
    const fields: Text[] = [];
    for (const entry of entries) {
      const field = fieldText(entry);
      room -= costOf(field);
      if (room < 0) break;
      left -= costOf(field);
      fields.push(field);
      for (const part of shapesIn(field)) {
        part.isSpelledOut = !queue.has(part.shape);
        part.shape.isRepeated ||= !part.isSpelledOut;
        queue.add(part.shape);
      }
    }
    isWhole &&= fields.length === entries.length;
    if (fields.length > 0) shape.fields = fields.length < entries.length ? [...fields, ['...']] : fields;
  }
  return isWhole;
}

function print(text: Text): string {
  const printed = text.map((part) => {
    if (typeof part === 'string') return part;
    const { name, fields, isRepeated } = part.shape;
    if (!fields) return '{...}';
    return part.isSpelledOut ? `${isRepeated ? name : ''}{${print(joined(fields, ', '))}}` : name;
  });
  return printed.join('');
}

function schemaOfExample(value: Json | undefined, depth = 0): Schema {
  if (value === undefined || value === null || depth > MAX_EXAMPLE_DEPTH) return {};
  if (Array.isArray(value)) return { items: schemaOfExample(value[0], depth + 1) };
  if (!isObject(value)) return { type: typeof value };
  return { type: 'object', properties: mapValues(value, (field) => schemaOfExample(field, depth + 1)) };
}

/**
 * The success response in about this many tokens, such as `{items: {id: integer, title}[], next}`, or its media type if
 * it is not JSON. `...` marks what is left out. Undefined when the document does not say.
 */
export function responseShape({ catalog: { document }, operation }: Tool, tokens: number) {
  const responses = successResponses(document, operation);
  const offered = responses.flatMap(({ value }) => Object.entries(objectOf(value.content)));
  const [type, content] = offered.find(([each]) => isJsonType(each) || each === '*/*') ?? offered[0] ?? [];
  if (type === undefined) return undefined;
  if (!isJsonType(type) && type !== '*/*') return { text: clip(type, MAX_NAME_CHARS), isWhole: true };
  const media = resolved(document, content);
  const [example] = examplesOf(media, document);
  const { typeText, fieldText } = createReader(document);
  const declared = typeText(media.schema, 'response');
  const showsMore = shapesIn(declared).length === 0 && typeof example === 'object';
  const root = showsMore ? typeText(schemaOfExample(example), 'response') : declared;
  for (const { shape, isSpelledOut } of shapesIn(root)) shape.isRepeated ||= !isSpelledOut;
  const isWhole = open(root, tokens, fieldText);
  const text = print(root);
  return text === 'any' ? undefined : { text, isWhole };
}
