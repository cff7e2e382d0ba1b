import { isObject, type Json, type JsonObject, listOf, objectOf } from '../base/json.ts';
import { oncePer } from '../base/once.ts';

export function flag(value: Json | undefined): boolean | undefined {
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
  (document: JsonObject) => new Map(listOf(document.tags).map((tag) => [objectOf(tag).name, objectOf(tag)])),
);

/** The extension by which the document keeps this operation from models, if any. */
export function optOut(
  document: JsonObject,
  { source, pathItem = {}, tags = [] }: { source: JsonObject; pathItem?: JsonObject; tags?: string[] },
): string | undefined {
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
