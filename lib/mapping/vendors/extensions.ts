import { isObject, type Json, type JsonObject, listOf, objectOf, textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { Document } from '../../document/document.ts';
import type { Operation, ToolAnnotations } from '../catalog.ts';

const OVERRIDING = ['x-mcp', 'x-speakeasy-mcp', 'x-gram', 'x-scalar-expose'];
const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'] as const;

function flag(value: Json | undefined): boolean | undefined {
  if (value === true || value === 'true') return true;
  return value === false || value === 'false' ? false : undefined;
}

function mcpSwitch(owner: JsonObject): boolean | undefined {
  const value = owner['x-mcp'];
  if (!isObject(value)) return flag(value);
  return flag(value.skip) === undefined ? flag(value.enabled) : !flag(value.skip);
}

function scalarSwitch(owner: JsonObject): boolean | undefined {
  const value = owner['x-scalar-expose'];
  if (!isObject(value)) return flag(value);
  return isObject(value.enabled) ? flag(value.enabled.mcp) : flag(value.enabled);
}

const tagsByName = oncePer(
  (document: Document) => new Map(listOf(document.tags).map((tag) => [objectOf(tag).name, objectOf(tag)])),
);

/** The extension by which the document keeps this operation from models, if any. */
export function optOut(document: Document, { source, pathItem, tags }: Operation): string | undefined {
  if (flag(objectOf(source['x-speakeasy-mcp']).disabled)) return 'x-speakeasy-mcp';
  if ((mcpSwitch(source) ?? mcpSwitch(pathItem) ?? mcpSwitch(document)) === false) return 'x-mcp';

  const exposed = scalarSwitch(source);
  if (exposed !== undefined) return exposed ? undefined : 'x-scalar-expose';
  const tagObjects = tags.map((tag) => objectOf(tagsByName(document).get(tag)));
  for (const key of ['x-scalar-ignore', 'x-internal']) {
    if ([source, pathItem, ...tagObjects].some((owner) => flag(owner[key]))) return key;
  }
  const byTag = tagObjects.map(scalarSwitch);
  const hidden = byTag.includes(false) || (!byTag.includes(true) && scalarSwitch(document) === false);
  return hidden ? 'x-scalar-expose' : undefined;
}

export interface Overrides {
  name?: string;
  title?: string;
  summary?: string;
  description?: string;
  annotations?: ToolAnnotations;
}

/** What the operation's vendor extensions say about its tool. */
export function overridesOf({ source }: Operation): Overrides {
  const blocks = OVERRIDING.map((extension) => source[extension]).filter(isObject);
  if (blocks.length === 0) return {};
  const first = (key: string) => blocks.map((block) => textOf(block[key])).find(Boolean);
  const annotations: ToolAnnotations = {};
  for (const block of blocks) {
    for (const hint of HINTS) {
      const value = flag(block[hint] ?? objectOf(block.annotations)[hint]);
      if (value !== undefined) annotations[hint] ??= value;
    }
  }
  return {
    name: first('name'),
    title: first('title'),
    summary: first('summary'),
    description: first('description'),
    annotations,
  };
}
