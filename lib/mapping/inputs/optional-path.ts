// OpenAPI requires every path parameter, but routers have optional ones at a path's end, and documents hint at them.

import { withoutQueryOrFragment } from '../../base/url.ts';
import { examplesOf } from '../../document/examples.ts';
import type { OperationContext } from '../context.ts';
import { operationsAt } from '../restrictions/patterns.ts';
import { spansSegments } from '../vendors/quirks.ts';
import { type Declared, descriptionsOf } from './declared-parameters.ts';
import { lastPlaceholder } from './path-template.ts';

type Place = Pick<OperationContext, 'document' | 'operation'>;

/** Without its id, one of these may act on a whole collection, so one loose hint is not enough. */
const DESTRUCTIVE = /^(DELETE|PUT|PATCH)$/;

const SAYS_OPTIONAL = /^\W*(an |the )?optional\b|\(optional\)|\. optional(\.|$)/i;

/** How many hints call a parameter optional. A router's own `{id?}` is as good as two. */
function countHints({ document, operation }: Place, parameter: Declared): number {
  const { name, source } = parameter;
  if (operation.key.includes(`{${name}?}`) || operation.key.endsWith(`/:${name}?`)) return 2;
  const hints = [
    source.required === false || source['x-optional'] === true,
    descriptionsOf(document, parameter).some((text) => SAYS_OPTIONAL.test(text)),
    source.allowEmptyValue === true,
  ].filter(Boolean).length;
  // Generators write an empty example for want of a better one, so that counts only beside another hint.
  return hints > 0 && examplesOf(source, document).includes('') ? hints + 1 : hints;
}

/** The parameters at a path's end that have at least so many hints, last first, each with the path that lacks it. */
export function optionalEnds(place: Place, declared: Declared[], leastHints: number) {
  const ends: { parameter: Declared; shorter: string }[] = [];
  let last = lastPlaceholder(withoutQueryOrFragment(place.operation.path));
  while (last) {
    const { name, shorter } = last;
    const parameter = declared.find((each) => each.location === 'path' && each.name === name);
    if (!parameter || countHints(place, parameter) < leastHints) break;
    ends.push({ parameter, shorter });
    last = lastPlaceholder(shorter);
  }
  return ends;
}

/** The parameters at the path's end that may be left out, as far as the shorter path is no other operation's. */
export function optionalPathParameters(context: OperationContext, declared: Declared[]): Set<Declared> {
  const { operation, operations, settings } = context;
  const optional = new Set<Declared>();
  if (!settings.rules.vendorQuirks) return optional;
  for (const { parameter, shorter } of optionalEnds(context, declared, DESTRUCTIVE.test(operation.method) ? 2 : 1)) {
    const route = `${operation.method} ${shorter.replace(/\/$/, '')}`;
    const isTaken = [route, `${route}/`].some((each) => operationsAt(operations, each).length > 0);
    if (isTaken || spansSegments(context, parameter)) break;
    optional.add(parameter);
  }
  return optional;
}
