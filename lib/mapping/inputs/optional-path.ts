// OpenAPI requires every path parameter, but routers have optional ones at a path's end, and documents hint at them.

import { objectOf, textOf } from '../../base/json.ts';
import { examplesOf } from '../../document/examples.ts';
import type { OperationContext } from '../context.ts';
import { operationsAt } from '../restrictions/patterns.ts';
import { spansSegments } from '../vendors/quirks.ts';
import type { Declared } from './declared-parameters.ts';
import { lastPlaceholder } from './path-template.ts';

/** Without its id, one of these may act on a whole collection, so one loose sign is not enough. */
const DESTRUCTIVE = /^(DELETE|PUT|PATCH)$/;

function isMarkedOptional({ document, operation }: OperationContext, { name, source }: Declared): boolean {
  if (operation.key.includes(`{${name}?}`) || operation.key.endsWith(`/:${name}?`)) return true;
  const signs = [
    source.required === false,
    /^\W*(an |the )?optional\b/i.test(textOf(source.description) ?? textOf(objectOf(source.schema).description) ?? ''),
    source.allowEmptyValue === true || examplesOf(source, document).includes(''),
  ].filter(Boolean);
  // Generators write an empty example for want of a better one, so that counts only beside another sign.
  const isOnlyExample = signs.length === 1 && examplesOf(source, document).includes('');
  return signs.length >= (DESTRUCTIVE.test(operation.method) || isOnlyExample ? 2 : 1);
}

/** The parameters at the path's end that may be left out, as far as the shorter path is no other operation's. */
export function optionalPathParameters(context: OperationContext, declared: Declared[]): Set<Declared> {
  const { operation, operations, settings } = context;
  const optional = new Set<Declared>();
  if (!settings.rules.vendorQuirks) return optional;
  let last = lastPlaceholder(operation.path.replace(/[?#].*/s, ''));
  while (last) {
    const { name, shorter } = last;
    const parameter = declared.find((each) => each.location === 'path' && each.name === name);
    if (!parameter || !isMarkedOptional(context, parameter) || spansSegments(context, parameter)) break;
    const route = `${operation.method} ${shorter.replace(/\/$/, '')}`;
    if ([route, `${route}/`].some((each) => operationsAt(operations, each).length > 0)) break;
    optional.add(parameter);
    last = lastPlaceholder(shorter);
  }
  return optional;
}
