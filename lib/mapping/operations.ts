import { type Json, type JsonObject, objectOf, textOf } from '../base/json.ts';
import { child, dereference, type Located, resolved } from '../base/pointer.ts';
import type { Document } from '../document/document.ts';
import { METHODS } from '../document/paths.ts';
import type { Rules } from '../settings/presets.ts';
import { isHeaderName } from '../settings/reserved-headers.ts';
import type { Operation } from './catalog.ts';
import type { Report } from './diagnostics.ts';
import { standardTemplate } from './inputs/path-template.ts';
import { fallbackName } from './naming/safe-name.ts';

export const SAFE_METHODS = new Set(['GET', 'HEAD', 'OPTIONS', 'TRACE', 'QUERY']);
const ANY_METHOD = 'x-amazon-apigateway-any-method';
const LOWER_METHODS: ReadonlySet<string> = new Set(METHODS);

function methodsOf(pathItem: JsonObject, pointer: string) {
  const found: [method: string, source: Json | undefined, pointer: string][] = [];
  for (const key in pathItem) {
    if (LOWER_METHODS.has(key.toLowerCase())) found.push([key.toUpperCase(), pathItem[key], `${pointer}/${key}`]);
  }
  for (const [method, source] of Object.entries(objectOf(pathItem.additionalOperations))) {
    found.push([method, source, child(`${pointer}/additionalOperations`, method)]);
  }
  return found;
}

export function listOperations(document: Document, rules: Rules, report: Report): Operation[] {
  const operations = new Map<string, Operation>();
  const paths = objectOf(document.paths);
  for (const written in paths) {
    if (written.startsWith('x-')) continue;
    const place = child('/paths', written);
    const item = dereference(document, paths[written] ?? {}, place);
    if (!item) {
      report(
        'missing-reference',
        `The path ${written} has no readable path item, so its operations are unknown.`,
        place,
      );
      continue;
    }
    // Without the slash, the path would run on from the server's host name.
    const route = written.startsWith('/') ? written : `/${written}`;
    if (item.value[ANY_METHOD]) {
      const message = `\`${ANY_METHOD}\` names no method, so it gets no tool. Declare the methods that ${route} takes.`;
      report('unsupported-operation', message, `${item.pointer}/${ANY_METHOD}`);
    }
    for (const [method, value, pointer] of methodsOf(item.value, item.pointer)) {
      const key = `${method} ${route}`;
      const source = dereference(document, value ?? {})?.value;
      if (!source || !isHeaderName(method) || operations.has(key)) {
        const cause = operations.has(key) ? 'is declared twice; the first is used' : 'is not a readable operation';
        report('unsupported-operation', `${key} ${cause}.`, pointer);
        continue;
      }
      if (source.callbacks)
        report(
          'outbound-requests',
          'Callbacks are requests that the API sends, so they get no tool.',
          `${pointer}/callbacks`,
        );
      const path = rules.vendorQuirks ? standardTemplate(document, route, [item.value, source]) : route;
      if (path !== route) report('path-respelled', `The path ${route} is read as ${path}.`, pointer);
      operations.set(key, {
        key,
        method,
        path,
        rawName: textOf(source.operationId) ?? fallbackName(method, path, rules),
        pointer,
        tags: (Array.isArray(source.tags) ? source.tags : [source.tags]).flatMap((tag) => textOf(tag) ?? []),
        deprecated: source.deprecated === true,
        safe: SAFE_METHODS.has(method),
        source,
        pathItem: item.value,
        pathItemPointer: item.pointer,
      });
    }
  }
  for (const key of ['webhooks', 'x-webhooks']) {
    if (Object.keys(objectOf(document[key])).length === 0) continue;
    report('outbound-requests', 'Webhooks are requests that the API sends, so they get no tool.', `/${key}`);
  }
  if (operations.size === 0) report('no-operations', 'The document has no operation under `paths`.');
  return [...operations.values()];
}

/** The operation's Response Objects whose status key passes the test, in document order. */
export function responsesOf(
  document: Document,
  operation: Operation,
  status = /^2(\d\d|XX)$/i,
): (Located<JsonObject> & { status: string })[] {
  const responses = objectOf(operation.source.responses);
  return Object.keys(responses)
    .filter((key) => status.test(key))
    .map((key) => {
      const pointer = child(`${operation.pointer}/responses`, key);
      return { status: key, ...(dereference(document, responses[key], pointer) ?? { value: {}, pointer }) };
    });
}

/** The responses that describe a success: those with a 2xx status, or else `default`. */
export function successResponses(document: Document, operation: Operation): Located<JsonObject>[] {
  const successes = responsesOf(document, operation);
  return successes.length > 0 ? successes : responsesOf(document, operation, /^default$/);
}

/** The Media Type Objects of the operation's request body, by media type. */
export function bodyContentOf(document: Document, operation: Operation): JsonObject {
  return objectOf(resolved(document, operation.source.requestBody).content);
}
