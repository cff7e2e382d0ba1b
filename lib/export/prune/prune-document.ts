import { type JsonObject, listOf } from '../../base/json.ts';
import { dereference } from '../../base/pointer.ts';
import { skippedInReach } from '../../call/request/hidden-routes.ts';
import type { Document } from '../../document/document.ts';
import type { Catalog, SkippedOperation } from '../../mapping/catalog.ts';
import { previewCatalog } from '../../mapping/create-catalog.ts';
import { entryMarks, OUTLINE_MARK, PRUNED_MARK } from '../../mapping/restrictions/usage.ts';
import type { ExportSource } from '../exported.ts';
import { subsetDocument } from './subset.ts';

/**
 * The least of the document that gives the same tools under the same settings. An operation that is left out stays
 * as an outline when a server must know its route to refuse it, or when a tool's name depends on it.
 */
export function pruneDocument({ catalog, settings }: ExportSource): Document {
  const inReach = skippedInReach(catalog);
  for (const outlined of [catalog.skipped.filter(({ operation }) => inReach.has(operation)), catalog.skipped]) {
    const chosen = new Map([
      ...catalog.tools.map(({ operation }) => [operation, operation.source] as const),
      ...outlined.map((skipped) => [skipped.operation, outline(catalog.document, skipped)] as const),
    ]);
    const pruned = { ...subsetDocument(catalog, chosen), [PRUNED_MARK]: entryMarks(catalog) };
    if (catalog.skipped.length === 0 || namesOf(previewCatalog(pruned, settings)) === namesOf(catalog)) return pruned;
  }
  return catalog.document;
}

function namesOf({ tools }: Catalog): string {
  return tools.map(({ name, operation }) => `${name} ${operation.key}`).join('\n');
}

/** What selection, naming and routing read, and no prose or body. */
function outline(document: Document, { operation, cause }: SkippedOperation): JsonObject {
  // Whatever made it unsupported must stay, or it would become a tool.
  if (cause === 'unsupported') return operation.source;
  const isRead = (key: string) =>
    /^(operationId|tags|deprecated|servers|x-(internal|.*(mcp|gram|scalar).*))$/.test(key);
  const parameters = listOf(operation.source.parameters).filter((at) => dereference(document, at)?.value.in === 'path');
  return {
    ...Object.fromEntries(Object.entries(operation.source).filter(([key]) => isRead(key))),
    ...(parameters.length > 0 && { parameters }),
    [OUTLINE_MARK]: true,
    responses: { default: { description: 'Not served: only its route and name are kept.' } },
  };
}
