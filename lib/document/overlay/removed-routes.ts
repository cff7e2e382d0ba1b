import { filterValues, type JsonObject, listOf, objectOf, own, put } from '../../base/json.ts';
import { resolved } from '../../base/pointer.ts';
import { METHODS, OUTLINE_MARK, routeShape, VENDOR_PATHS, withOperation } from '../paths.ts';

export function operationsIn(document: JsonObject) {
  return ['paths', VENDOR_PATHS].flatMap((section) =>
    Object.entries(objectOf(document[section])).flatMap(([path, value]) => {
      const item = path.startsWith('x-') ? {} : resolved(document, value);
      const standard = Object.entries(item).filter(([key]) => METHODS.includes(key.toLowerCase()));
      return [...standard, ...Object.entries(objectOf(item.additionalOperations))].map(([method, source]) => ({
        section,
        path,
        item,
        method,
        source: resolved(document, source),
        route: `${method.toUpperCase()} ${routeShape(path)}`,
      }));
    }),
  );
}

/**
 * The corrected document with an outline of each operation that it lost. The API still has the route, and a server must
 * know of it to keep another tool's path value from leading there. One whose id is at a new route was only moved.
 */
export function withRemovedRoutes(corrected: JsonObject, written: JsonObject): JsonObject {
  if (corrected === written) return corrected;
  const [before, left] = [operationsIn(written), operationsIn(corrected)];
  const oldRoutes = new Set(before.map(({ route }) => route));
  const routes = new Set(left.map(({ route }) => route));
  const moved = new Set(left.flatMap(({ route, source }) => (oldRoutes.has(route) ? [] : (source.operationId ?? []))));
  const ids = new Set(left.map(({ source }) => source.operationId));
  const document = { ...corrected };
  for (const { section, path, item, method, source, route } of before) {
    if (routes.has(route) || moved.has(source.operationId as string)) continue;
    // They show which placeholders span segments.
    const parameters = [...listOf(item.parameters), ...listOf(source.parameters)]
      .map((parameter) => resolved(written, parameter))
      .filter((parameter) => parameter.in === 'path');
    // Settings may still name it, unless another operation now has its id.
    const operationId = ids.has(source.operationId) ? undefined : source.operationId;
    const names = filterValues({ operationId, tags: source.tags }, (value) => value !== undefined);
    const outline = { [OUTLINE_MARK]: 'removed', ...names, parameters };
    if (document[section] === corrected[section]) document[section] = { ...objectOf(corrected[section]) };
    const paths = objectOf(document[section]);
    const kept = resolved(corrected, own(paths, path));
    put(paths, path, withOperation(kept, method, outline));
  }
  return document;
}
