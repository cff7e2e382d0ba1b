import { DocumentError } from './document.ts';

/** Line and column start at 1; the offset, in UTF-16 code units, at 0. */
export interface Position {
  line: number;
  column: number;
  offset: number;
}

/** Lines are indexed on first use, since most texts never need a position. */
export function positionsIn(text: string): (offset: number) => Position {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= lineStarts(text);
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1, offset };
  };
}

function lineStarts(text: string): number[] {
  const starts = [0];
  const lineBreak = /\r\n?|\n/g;
  while (lineBreak.test(text)) starts.push(lineBreak.lastIndex);
  return starts;
}

export function errorAt({ line, column }: Position, code: string, message: string): DocumentError {
  return new DocumentError(code, `Line ${line}, column ${column}: ${message}`, { line, column });
}
