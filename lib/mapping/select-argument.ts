// Which tools take a JMESPath that trims their result, and under what name.

import { messageOf } from '../base/errors.ts';
import { compileSelection } from '../base/jmespath.ts';
import { objectOf, own } from '../base/json.ts';
import { essence } from '../base/media-type.ts';
import { oncePer } from '../base/once.ts';
import { clip } from '../base/text.ts';
import { type Settings, SettingsError } from '../settings/schema.ts';
import type { Tool, ToolDefinition } from './catalog.ts';
import { operationSettings } from './context.ts';

/** The second is for APIs with a `select` of their own, such as PostgREST and OData. */
const NAMES = ['select', 'jmespath'];
const MAX_SHOWN_DEFAULT = 200;
const BINARY = /^(image|audio|video|font)\/|\/(pdf|zip|gzip)$/;

/** Throws a SettingsError for a default that is not JMESPath. */
export function checkDefaultSelects(operations: Settings['operations'] = {}): void {
  for (const [id, { select }] of Object.entries(operations)) {
    try {
      if (select !== undefined) compileSelection(select);
    } catch (error) {
      const message = `Expected a JMESPath, such as items[].{id: id, name: name}. ${messageOf(error)}`;
      throw new SettingsError([{ path: ['operations', id, 'select'], message }]);
    }
  }
}

/** The expression that applies when a call gives none. */
export const defaultSelect = oncePer((tool: Tool) => operationSettings(tool.catalog.settings, tool.operation).select);

/**
 * The name of the argument through which a call of this tool gives a JMESPath, whether or not the list shows it.
 * Undefined when the tool takes none.
 */
export const selectArgument = oncePer((tool: Tool): string | undefined => {
  if (!tool.catalog.settings.rules.selectArgument && !defaultSelect(tool)) return undefined;
  const properties = objectOf(tool.plan().schema.properties);
  const bodyFields = objectOf(objectOf(properties.body).properties);
  // A fixed or omitted parameter is no argument, but a caller who names it still means the API's.
  const pinned = tool.pins().applied.map(({ key }) => key.replace(/^(body\.)?\$?/, ''));
  return NAMES.find((name) => (own(properties, name) ?? own(bodyFields, name)) === undefined && !pinned.includes(name));
});

/** Response schemas are often missing or wrong, so this goes by the method, the statuses and the media type. */
function mayBeLarge(tool: Tool): boolean {
  const { method, safe, source } = tool.operation;
  if (safe ? ['HEAD', 'OPTIONS', 'TRACE'].includes(method) : method !== 'POST') return false;
  const { accept } = tool.plan();
  if (!accept.argument && BINARY.test(essence(accept.default ?? ''))) return false;
  // A POST that answers 200 may be a search or a report. One that creates or accepts gives one thing at most.
  const successes = Object.keys(objectOf(source.responses)).filter((status) => status.startsWith('2'));
  return safe || successes.length === 0 || successes.some((status) => !/^20[1245]$/.test(status));
}

/** The same name, but only for a tool that is listed with it. */
export function listedSelectArgument(tool: Tool): string | undefined {
  return defaultSelect(tool) || mayBeLarge(tool) ? selectArgument(tool) : undefined;
}

/** Adds the argument. The instructions explain it once, so each tool has only a word about it. */
export function withSelect<T extends Pick<ToolDefinition, 'inputSchema'>>(definition: T, tool: Tool): T {
  const name = listedSelectArgument(tool);
  if (!name) return definition;
  const preset = defaultSelect(tool);
  const description = preset ? `JMESPath; @ gives everything. Default: ${clip(preset, MAX_SHOWN_DEFAULT)}` : 'JMESPath';
  const properties = { ...objectOf(definition.inputSchema.properties), [name]: { type: 'string', description } };
  return { ...definition, inputSchema: { ...definition.inputSchema, properties } };
}
