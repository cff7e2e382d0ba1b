import { type DocumentError, errorAt } from '../document.ts';
import type { Source } from './value-builder.ts';

// A parser notices a missing quote or bracket far from where it belongs. This finds where it was opened.

/** A token of either language. `end` is where YAML's indentation ends every open bracket. */
export interface Token {
  kind: 'quoted' | 'open' | 'close' | 'end' | 'other';
  offset: number;
  length: number;
}

interface Opener {
  offset: number;
  /** Of the line that it is on. */
  indent: number;
}

const TEXT_AFTER_QUOTE = /^(?![\s,:\]}"]|\/[/*])./;
const CLOSERS: Record<string, string> = { '{': '}', '[': ']' };

/** The error to give in place of a parser's at `errorOffset`, if something before that was left open. */
export function unclosedError(
  language: 'JSON' | 'YAML',
  source: Source,
  tokens: Iterable<Token>,
  errorOffset: number,
): DocumentError | undefined {
  const { body, positionOf } = source;
  const open: Opener[] = [];
  /** The first bracket whose lines end before it is closed. Brackets alone would blame an outer one. */
  let outdented: Opener | undefined;
  let [line, indent] = [0, 0];
  for (const token of tokens) {
    const { kind, offset } = token;
    if (kind === 'end' && open.length > 0) break;
    if (offset > errorOffset && open.length === 0) return undefined;
    if (kind === 'quoted' && isRunaway(token, source, errorOffset)) {
      const message = `Invalid ${language}. The ${body[offset]} that opens here is not closed. Add one where the text ends, or escape one inside it.`;
      return errorAt(positionOf(offset), 'syntax', message);
    }
    const innermost = open.at(-1);
    const position = positionOf(offset);
    if (position.line > line) {
      [line, indent] = [position.line, position.column - 1];
      const least = (innermost?.indent ?? 0) + (kind === 'close' ? 0 : 1);
      if (innermost?.indent && indent < least) outdented ??= innermost;
    }
    if (kind === 'open') open.push({ offset, indent });
    if (kind !== 'close') continue;
    if (innermost && CLOSERS[body.charAt(innermost.offset)] !== body[offset]) {
      // One that starts a line inside the open bracket's indentation is a bracket too many.
      const isSurplus = position.column - 1 === indent && indent > innermost.indent;
      if (isSurplus) return undefined;
      break;
    }
    open.pop();
    if (open.length === 0) outdented = undefined;
  }
  const culprit = open.length > 0 ? (outdented ?? open.at(-1)) : undefined;
  if (!culprit || culprit.offset > errorOffset) return undefined;
  const bracket = body.charAt(culprit.offset);
  const message = `Invalid ${language}. The ${bracket} that opens here is not closed. Add its ${CLOSERS[bracket]}, or check that the whole document was copied.`;
  return errorAt(positionOf(culprit.offset), 'syntax', message);
}

/** Whether a string has no closing quote, or took the quote that opens a later string for its own. */
function isRunaway({ offset, length }: Token, { body, positionOf }: Source, errorOffset: number): boolean {
  const end = offset + length;
  if (length < 2 || body[end - 1] !== body[offset] || TEXT_AFTER_QUOTE.test(body.slice(end, end + 2))) return true;
  const lastLine = positionOf(end).line;
  return lastLine > positionOf(offset).line && errorOffset >= end && positionOf(errorOffset).line === lastLine;
}
