import { parseJson } from '../../../lib/base/json.ts';

const PIECES = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;

/** Changes only the space between tokens: parsing and printing would round large numbers and reorder numeric keys. */
export function indentJson(text: string): string {
  if (parseJson(text) === undefined) throw new Error('Only valid JSON can be formatted.');
  let lineBreak = '\n';
  return text.replace(PIECES, (piece) => {
    if (piece === '{' || piece === '[') lineBreak += '  ';
    else if (piece === '}' || piece === ']') {
      lineBreak = lineBreak.slice(0, -2);
      return lineBreak + piece;
    } else if (piece !== ',') return piece === ':' ? ': ' : piece.trim();
    return piece + lineBreak;
  });
}
