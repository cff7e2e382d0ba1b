import { textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { Catalog, Operation, Tool } from '../catalog.ts';
import { type Matching, matchOperations, type OperationIdentity } from './match-operations.ts';

export function operationIdentity({ key, source }: Operation): OperationIdentity {
  return { key, operationId: textOf(source.operationId) };
}

/** An operation of a Catalog, with its tool unless it is left out. */
export interface Listed extends OperationIdentity {
  operation: Operation;
  tool?: Tool;
}

const listed = oncePer(({ operations, tools }: Catalog): Listed[] => {
  const toolOf = new Map(tools.map((tool) => [tool.operation, tool]));
  return operations.map((operation) => ({ ...operationIdentity(operation), operation, tool: toolOf.get(operation) }));
});

const matchings = oncePer((before: Catalog) =>
  oncePer((after: Catalog) => matchOperations(listed(before), listed(after))),
);

/** Operations that are left out are matched too, so that none of them is mistaken for one that was served. */
export function matchCatalogs(before: Catalog, after: Catalog): Matching<Listed, Listed> {
  return matchings(before)(after);
}

/** For each operation of `after`, the tool of `before` that surely made the same request. */
export function earlierTools(before: Catalog, after: Catalog): Map<Operation, Tool> {
  const { matches } = matchCatalogs(before, after);
  return new Map(
    matches.flatMap(({ before, after, sameRequest }) =>
      sameRequest && before.tool ? [[after.operation, before.tool] as const] : [],
    ),
  );
}
