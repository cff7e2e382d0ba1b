import { isObject, type JsonObject, listOf, objectOf, put } from '../base/json.ts';
import type { Diagnostic, Document } from './document.ts';

/** The fields of a Path Item that hold an operation. OpenAPI 3.2 puts any other in `additionalOperations`. */
export const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query'];

export const VENDOR_PATHS = 'x-ms-paths';

/**
 * Marks an operation of which only the route and name are kept, so that a server can refuse the route and no setting can
 * make it a tool. It is `true` where an export left the operation out, `removed` where an overlay did, and `waiting`
 * where a lock did.
 */
export const OUTLINE_MARK = 'x-toolwright-outline';

/** On an operation: a hash of the name of each parameter or field that an overlay has removed from its inputs. */
export const HIDDEN_MARK = 'x-toolwright-hidden';

export const hiddenInputsOf = (operation: JsonObject) => listOf(operation[HIDDEN_MARK]).map(String);

/** A copy of a Path Item that has this operation too. */
export function withOperation(item: JsonObject, method: string, operation: JsonObject): JsonObject {
  if (METHODS.includes(method.toLowerCase())) return { ...item, [method.toLowerCase()]: operation };
  return { ...item, additionalOperations: { ...objectOf(item.additionalOperations), [method]: operation } };
}

/** Azure lists routes that differ only by their query apart from `paths`. */
export function withVendorPaths(document: Document, diagnostics: Diagnostic[]): Document {
  if (!isObject(document[VENDOR_PATHS])) return document;
  const { [VENDOR_PATHS]: extra, ...fields } = document;
  const paths = { ...objectOf(document.paths) };
  for (const [path, item] of Object.entries(objectOf(extra))) {
    // A fragment is never sent, so it keeps both entries of one route.
    put(paths, Object.hasOwn(paths, path) ? `${path}#${VENDOR_PATHS}` : path, item);
  }
  const message = `The entries of ${VENDOR_PATHS} were read as paths.`;
  diagnostics.push({ severity: 'info', code: 'vendor-paths', message, pointer: '/paths' });
  return { ...fields, paths };
}

export const PLACEHOLDER = /\{[^{}]*\}/g;

/** A route without its placeholders' names, which no request shows. */
export function routeShape(route: string): string {
  return route.replace(PLACEHOLDER, '{}');
}
