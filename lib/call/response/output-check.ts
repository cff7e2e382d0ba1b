import { format } from '@cfworker/json-schema';
import { RE2JS } from 're2js';
import { own } from '../../document/json.ts';
import { resolveReference } from '../../document/pointer.ts';
import type { Schema } from '../../mapping/catalog.ts';
import { conform } from '../arguments/conform.ts';
import { problemText } from '../arguments/problem.ts';
import type { ResponseBody } from '../outcome.ts';
import { asStructured } from './structured.ts';

/** Patterns and formats cost more than their text's length, and a stranger may have written both. */
const LONGEST_CHECKED_TEXT = 500;
const TEXT_STEPS = 20_000_000;

function compiled(pattern: string): RE2JS | null {
  try {
    return RE2JS.compile(RE2JS.translateRegExp(pattern));
  } catch {
    return null;
  }
}

function textChecker() {
  const patterns = new Map<string, RE2JS | null>();
  let steps = TEXT_STEPS;
  return (text: string, { pattern, format: name }: Schema): string | undefined => {
    if (text.length > LONGEST_CHECKED_TEXT || steps < 0) return undefined;
    // The library's `url` is one regular expression that backtracks without bound.
    const isFormatted = typeof name === 'string' && name !== 'url' ? own(format, name) : undefined;
    if (isFormatted && !isFormatted(text)) return `the format ${name}`;
    if (typeof pattern !== 'string' || pattern.length > LONGEST_CHECKED_TEXT) return undefined;
    if (!patterns.has(pattern)) {
      patterns.set(pattern, compiled(pattern));
      steps -= 20_000;
    }
    steps -= text.length * pattern.length * 10;
    return patterns.get(pattern)?.matcher(text).find() === false ? `the pattern ${pattern}` : undefined;
  };
}

/** Why a client would throw this body away, if it would: clients hold `structuredContent` to the `outputSchema`. */
export function nonconformance(body: ResponseBody, schema: Schema): string | undefined {
  if (body.kind !== 'json') return body.kind === 'empty' ? 'it is empty.' : 'it is not JSON.';
  const resolve = (reference: string) => resolveReference(schema, reference)?.value;
  const { problems } = conform(asStructured(body.value), schema, { resolve, strictText: textChecker() });
  return problems.length ? problems.slice(0, 3).map(problemText).join(' ') : undefined;
}
