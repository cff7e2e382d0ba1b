import { isObject, type Json, listOf, objectOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { clip } from '../../base/text.ts';
import { isWrite } from '../../call/write-status.ts';
import type { Schema, Tool } from '../../mapping/catalog.ts';
import { firstSentence } from '../../mapping/projection/prose.ts';
import { flatten } from '../../schema/all-of.ts';
import { allowedValues, type Resolve } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import { estimateTokens } from '../token-estimate.ts';

/** Five hits stay within 1,000 tokens, as text and as JSON, with room for some more names. */
const HIT_TOKENS = 185;
const MAX_PATH_LENGTH = 1000;

export interface Hit {
  name: string;
  method: string;
  path: string;
  access: 'read' | 'write';
  summary: string;
  signature: string;
}

export const hitOf = oncePer((tool: Tool): Hit => {
  const hit = {
    name: tool.name,
    method: tool.operation.method.toUpperCase(),
    path: clip(tool.operation.path, MAX_PATH_LENGTH),
    access: isWrite(tool) ? ('write' as const) : ('read' as const),
    summary: firstSentence(tool.summary().description, 110),
  };
  return { ...hit, signature: signatureOf(tool, HIT_TOKENS - estimateTokens(JSON.stringify(hit))) };
});

export function hitText({ name, method, path, access, summary, signature }: Hit): string {
  // An operation without a description is described by its route.
  const about = summary === `${method} ${path}` ? '' : `: ${summary}`;
  return `${name}(${signature})\n${access}, ${method} ${clip(path, 200)}${about}`;
}

interface Detail {
  /** How many levels of objects are spelled out. */
  depth: number;
  /** The most optional fields shown of one object. */
  optional: number;
  values: number;
  /** Whether optional fields are shown by name alone. */
  bare?: boolean;
}

const DETAILS: Detail[] = [
  { depth: 3, optional: 30, values: 10 },
  { depth: 2, optional: 30, values: 8 },
  { depth: 2, optional: 30, values: 4 },
  ...[40, 30, 22, 15, 10, 5].map((optional) => ({ depth: 2, optional, values: 4, bare: true })),
  { depth: 2, optional: 0, values: 3 },
  { depth: 1, optional: 0, values: 2 },
];
const MAX_BRANCHES = 4;
/** Bounds unions of unions and arrays of arrays, which open no object. */
const MAX_HOPS = 3;
/** No budget holds more fields than this, so a rendering stops opening objects there. */
const MAX_FIELDS = 100;

/** The arguments as a TypeScript type, in as much detail as the budget allows. `...` marks what is left out. */
function signatureOf(tool: Tool, tokens: number): string {
  const { schema, resolve } = tool.plan();
  for (const detail of DETAILS) {
    const text = render(schema, resolve, detail);
    if (estimateTokens(text) <= tokens) return text;
  }
  return '{...}';
}

function render(root: Schema, resolve: Resolve, detail: Detail): string {
  let fields = 0;

  function typeOf(schema: Schema, depth: number, hops: number): string {
    const node = flatten(schema, resolve).schema;
    const values = allowedValues(node);
    if (values) return choices(values, detail.values);
    const types = typesOf(node).filter((type) => type !== 'null');
    const branches = listOf(node.oneOf ?? node.anyOf).filter(isObject);
    if (node.properties) return depth < detail.depth && fields < MAX_FIELDS ? objectType(node, depth) : 'object';
    if (branches.length > 0 && hops < MAX_HOPS) {
      const shown = branches.slice(0, MAX_BRANCHES).map((branch) => typeOf(branch, depth, hops + 1));
      const distinct = [...new Set(shown)].filter((text) => text !== 'null');
      return [...distinct, ...(branches.length > MAX_BRANCHES ? ['...'] : [])].join('|') || 'null';
    }
    if (types.includes('array')) {
      const item = hops < MAX_HOPS ? typeOf(objectOf(node.items), depth, hops + 1) : 'any';
      return [item.includes('|') ? `(${item})[]` : `${item}[]`, ...types.filter((type) => type !== 'array')].join('|');
    }
    return types.join('|') || (node.type === 'null' ? 'null' : 'any');
  }

  function objectType(node: Schema, depth: number): string {
    const required = new Set(listOf(node.required));
    const all = Object.entries(objectOf(node.properties));
    let optional = 0;
    const shown = all.filter(
      ([name]) => required.has(name) || (depth === 0 && name === 'body') || optional++ < detail.optional,
    );
    fields += shown.length;
    const parts = shown.map(([name, schema]) => {
      const key = /^[\w$-]+$/.test(name) ? name : JSON.stringify(name);
      if (detail.bare && !required.has(name) && !(depth === 0 && name === 'body')) return `${key}?`;
      return `${key}${required.has(name) ? '' : '?'}: ${typeOf(objectOf(schema), depth + 1, 0)}`;
    });
    return `{${[...parts, ...(shown.length < all.length ? ['...'] : [])].join(', ')}}`;
  }

  return objectType(root, 0);
}

function choices(values: Json[], most: number): string {
  const shown = values.slice(0, most).map((value) => JSON.stringify(value).replace(/^"([^'\\]*)"$/, "'$1'"));
  return [...shown, ...(values.length > most ? ['...'] : [])].join('|');
}
