import { filterValues, type JsonObject, listOf } from '../../base/json.ts';
import { resolved } from '../../base/pointer.ts';
import { skippedInReach } from '../../call/request/hidden-routes.ts';
import { routeOf } from '../../call/request/routes.ts';
import type { Document } from '../../document/document.ts';
import { OUTLINE_MARK } from '../../document/paths.ts';
import type { Catalog, Operation, SkippedOperation } from '../../mapping/catalog.ts';
import { previewCatalog } from '../../mapping/create-catalog.ts';
import { EXCLUDED_MARK, excludedMark } from '../../mapping/lock/record.ts';
import { entryMarks, PRUNED_MARK } from '../../mapping/restrictions/usage.ts';
import { loginOperations } from '../../mapping/security/session-login.ts';
import type { ExportSource } from '../targets.ts';
import { subsetDocument } from './subset.ts';

/**
 * The least of the document that gives the same tools under the same settings. An operation that is left out stays
 * as an outline when a server must know its route to refuse it, or when a tool's name depends on it.
 */
export function pruneDocument({ catalog, settings }: ExportSource): Document {
  const inReach = skippedInReach(catalog);
  const routes = catalog.skipped.flatMap(({ operation }) =>
    inReach.has(operation) ? [[operation, routeOutline(catalog, operation)] as const] : [],
  );
  const names = catalog.skipped.map((skipped) => [skipped.operation, nameOutline(catalog.document, skipped)] as const);
  // These stay so that the bundle can say what waits.
  const waiting = catalog.skipped
    .filter(({ cause }) => cause === 'waiting')
    .map(
      (skipped) =>
        [skipped.operation, { ...nameOutline(catalog.document, skipped), [OUTLINE_MARK]: 'waiting' }] as const,
    );
  const logins = [...loginOperations(catalog.settings, catalog.operations)].map((one) => [one, one.source] as const);
  const excluded = excludedMark(catalog);
  for (const outlines of [routes, names]) {
    const chosen = new Map([
      ...catalog.tools.map(({ operation }) => [operation, operation.source] as const),
      ...outlines,
      ...waiting,
      ...logins,
    ]);
    const pruned = {
      ...subsetDocument(catalog, chosen),
      [PRUNED_MARK]: entryMarks(catalog),
      ...(excluded && { [EXCLUDED_MARK]: excluded }),
    };
    if (catalog.skipped.length === 0 || namesOf(previewCatalog(pruned, settings, catalog.lock)) === namesOf(catalog))
      return pruned;
  }
  return catalog.document;
}

/** A route in `reads` could pass to another of the same shape once its own operation is gone. */
function namesOf({ tools }: Catalog): string {
  return tools.map(({ name, operation }) => `${name} ${operation.key} ${operation.safe}`).join('\n');
}

const UNSERVED = { [OUTLINE_MARK]: true, responses: { default: { description: 'Not served.' } } };

function pathParameters(document: Document, { source }: Operation): JsonObject {
  const parameters = listOf(source.parameters).filter((at) => resolved(document, at).in === 'path');
  return parameters.length > 0 ? { parameters } : {};
}

/** What routing reads. Parameters matter only where one spans segments, is optional, or shows how a path is to be read. */
function routeOutline(catalog: Catalog, operation: Operation): JsonObject {
  const { catchAlls, shorter } = routeOf(catalog, operation);
  const isPlain = operation.key.endsWith(` ${operation.path}`) && catchAlls().length + shorter().length === 0;
  return { ...(!isPlain && pathParameters(catalog.document, operation)), ...UNSERVED };
}

/** What selection and naming read too, and no prose or body. */
function nameOutline(document: Document, { operation, cause }: SkippedOperation): JsonObject {
  // Whatever made it unsupported must stay, or it would become a tool.
  if (cause === 'unsupported') return operation.source;
  const isRead = (key: string) =>
    /^(operationId|tags|deprecated|servers|x-(internal|.*(mcp|gram|scalar).*))$/.test(key);
  return {
    ...filterValues(operation.source, (_, key) => isRead(key)),
    ...pathParameters(document, operation),
    ...UNSERVED,
  };
}
