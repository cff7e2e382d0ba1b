import { tally } from '../base/group-by.ts';
import { listOf, objectOf } from '../base/json.ts';
import { routeShape } from '../document/paths.ts';
import type { Catalog, Operation } from './catalog.ts';
import type { Report } from './diagnostics.ts';
import { readableName } from './naming/safe-name.ts';

/** Suggests `fixed` for an argument that nearly every tool requires, such as an account's id. */
export function suggestFixed({ tools }: Catalog, report: Report): void {
  const counts = tally(tools.flatMap((tool) => listOf(tool.plan().schema.required).map(String)));
  for (const [name, count] of counts) {
    const share = count / tools.length;
    if (/^(body|id|name)$/.test(name) || !((count >= 3 && share >= 0.8) || (count >= 30 && share >= 1 / 3))) continue;
    report(
      'suggest-fixed',
      `${count} of ${tools.length} tools require \`${name}\`. If its value never changes, set it under \`fixed\`.`,
    );
  }
}

/** Notes each tool that has the name of another operation, one that was renamed or left out. */
export function noteReusedNames(catalog: Catalog, reportFor: (pointer: string, key: string) => Report): void {
  const { tools, operations, settings } = catalog;
  const prefix = settings.namespace ? settings.namespace + settings.rules.namespaceSeparator : '';
  const spelt = ({ rawName }: Operation) => prefix + readableName(rawName, settings.rules.underscores);
  const owners = new Map(operations.map((operation) => [spelt(operation), operation.key]));
  for (const { name, operation } of tools) {
    if (!owners.has(name) || spelt(operation) === name) continue;
    const message = `The document gives the name \`${name}\` to ${owners.get(name)}, but here it calls ${operation.key}.`;
    reportFor(operation.pointer, operation.key)('name-reused', message);
  }
}

/** Notes the tools whose documents most often forbid what the API takes. */
export function noteStrictBodies({ tools }: Catalog, reportFor: (pointer: string, key: string) => Report): void {
  for (const tool of tools) {
    const { method, source, pointer, key } = tool.operation;
    const { schema, parameters, unchecked } = tool.plan();
    if (unchecked) continue;
    const takesNothing = !source.requestBody && parameters.every((parameter) => parameter.in === 'path');
    if (takesNothing && /^(POST|PUT|PATCH)$/.test(method))
      reportFor(pointer, key)('strict-body', 'The document gives this write no body, so a call with one is refused.');
    if (objectOf(objectOf(schema.properties).body).additionalProperties === false)
      reportFor(pointer, key)('strict-body', 'The body is closed, so a field that it does not declare is refused.');
  }
}

/** Warns where a value that spans segments could reach an excluded operation that no template tells apart. */
export function warnOfUnguardedRoutes(
  { tools, skipped }: Catalog,
  reportFor: (pointer: string, key: string) => Report,
): void {
  const shape = (method: string, path: string) => routeShape(`${method} ${path.split('#')[0]}`);
  const excluded = skipped.filter(({ cause }) => cause === 'filter' || cause === 'opted-out');
  if (excluded.length === 0) return;
  const shapes = new Map(excluded.map(({ operation }) => [shape(operation.method, operation.path), operation.key]));
  for (const tool of tools) {
    const { method, path, pointer, key } = tool.operation;
    const sameShape = shapes.get(shape(method, path));
    if (
      !sameShape ||
      !tool.plan().parameters.some((parameter) => parameter.multiSegment && parameter.value.from === 'argument')
    )
      continue;
    reportFor(pointer, key)(
      'unguarded-route',
      `Its route has the same shape as the excluded ${sameShape}, so a value can reach that operation.`,
    );
  }
}
