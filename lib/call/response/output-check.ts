import { format } from '@cfworker/json-schema';
import { own } from '../../base/json.ts';
import { memoize } from '../../base/once.ts';
import { patternTest } from '../../base/pattern.ts';
import type { Schema } from '../../schema/keywords.ts';
import { resolverFor } from '../../schema/references.ts';
import { conform } from '../arguments/conform.ts';
import { problemText } from '../arguments/problem.ts';
import type { ResponseBody } from '../outcome.ts';
import { asStructured } from '../result/structured.ts';

/** Patterns and formats cost more than their text's length, and a stranger may have written both. */
const LONGEST_CHECKED_TEXT = 500;
const TEXT_STEPS = 20_000_000;

function textChecker() {
  let steps = TEXT_STEPS;
  const compile = memoize((pattern) => {
    steps -= 20_000;
    return patternTest(pattern);
  });
  return (text: string, { pattern, format: name }: Schema): string | undefined => {
    if (text.length > LONGEST_CHECKED_TEXT || steps < 0) return undefined;
    // The library's `url` is one regular expression that backtracks without bound.
    const isFormatted = typeof name === 'string' && name !== 'url' ? own(format, name) : undefined;
    if (isFormatted && !isFormatted(text)) return `the format ${name}`;
    if (typeof pattern !== 'string') return undefined;

    steps -= text.length * pattern.length * 10;
    return compile(pattern)?.(text) === false ? `the pattern ${pattern}` : undefined;
  };
}

/** Why a client would throw this body away, if it would: clients hold `structuredContent` to the `outputSchema`. */
export function nonconformance(body: ResponseBody, schema: Schema): string | undefined {
  if (body.kind !== 'json') return body.kind === 'empty' ? 'it is empty.' : 'it is not JSON.';
  const { problems } = conform(asStructured(body.value), schema, {
    resolve: resolverFor(schema),
    strictText: textChecker(),
  });
  return problems.length ? problems.slice(0, 3).map(problemText).join(' ') : undefined;
}
