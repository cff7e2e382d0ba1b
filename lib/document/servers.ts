import { isObject, type Json, type JsonObject, listOf, mapValues, objectOf, own, textOf } from '../base/json.ts';
import { isWebUrl, withoutQueryOrFragment } from '../base/url.ts';
import type { Document } from './document.ts';
import { METHODS } from './paths.ts';

/** Whether a server URL is a host without its scheme, such as `api.example.com/v1`, and not a folder such as `v1.0`. */
export function isBareHost(url: string): boolean {
  return /^(?!v\d)[\w-]+(\.[\w-]+)+(:\d+)?(\/|$)/.test(url);
}

/**
 * On a server that loading made absolute: the path that the document gave apart from any host. `baseUrl` keeps it,
 * so a document means the same from a file, a URL or a bundle.
 */
export const BASE_PATH_MARK = 'x-toolwright-base-path';

/** The path of a relative server URL, such as `/api` or `v1`. A leading variable may well be the whole origin. */
export function relativePath(url: string): string | undefined {
  return /^(\/\/|\{|[^/]*:)/.test(url) || isBareHost(url) ? undefined : withoutQueryOrFragment(url);
}

/** Resolves every relative server against where the document was found, which links and exports do not keep. */
export function withAbsoluteServers(document: Document, location: URL | undefined): Document {
  if (!isWebUrl(location)) return document;
  // The location's password and query are no part of the API's address.
  const base = new URL(location.origin + location.pathname);
  const resolvePathItems = (items: JsonObject) => mapValues(items, (item) => resolvePathItem(item, base));
  const servers = listOf(document.servers).length > 0 ? listOf(document.servers) : [{ url: base.origin }];
  const result: Document = { ...document, servers: servers.map((server) => resolveServer(server, base)) };
  if (isObject(document.paths)) result.paths = resolvePathItems(document.paths);
  const components = objectOf(document.components);
  if (isObject(components.pathItems)) {
    result.components = { ...components, pathItems: resolvePathItems(components.pathItems) };
  }
  return result;
}

function resolvePathItem(item: Json | undefined, base: URL): Json | undefined {
  if (!isObject(item)) return item;
  return mapValues(objectOf(resolveOwnServers(item, base)), (value, key) => {
    if (METHODS.includes(key)) return resolveOwnServers(value, base);
    if (key !== 'additionalOperations') return value;
    return mapValues(objectOf(value), (operation) => resolveOwnServers(operation, base));
  });
}

function resolveOwnServers(owner: Json | undefined, base: URL): Json | undefined {
  if (!isObject(owner) || !Array.isArray(owner.servers)) return owner;
  return { ...owner, servers: owner.servers.map((server) => resolveServer(server, base)) };
}

function resolveServer(server: Json, base: URL): Json {
  if (!isObject(server) || typeof server.url !== 'string') return server;
  const { url } = server;
  const variables = objectOf(server.variables);
  const filled = url.replace(/\{([^{}]*)\}/g, (whole, name) => textOf(objectOf(own(variables, name)).default) ?? whole);
  // A leading variable without a default may well be the whole origin.
  if (filled.includes('://') || filled.startsWith('{') || isBareHost(filled)) return server;
  if (filled.startsWith('//')) return { ...server, url: base.protocol + url };
  const marked = { ...server, [BASE_PATH_MARK]: withoutQueryOrFragment(url) };
  if (filled.startsWith('/')) return { ...marked, url: base.origin + url };
  if (!URL.canParse(url, base)) return server;
  return { ...marked, url: new URL(url, base).href.replaceAll('%7B', '{').replaceAll('%7D', '}') };
}
