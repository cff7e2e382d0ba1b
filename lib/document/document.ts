import type { JsonObject } from '../base/json.ts';
import { once } from '../base/once.ts';

/**
 * One bundled, acyclic value in the shape of OpenAPI 3, whatever came in. Later stages never ask for its version.
 * Schemas keep their own spelling (`nullable`, boolean bounds): mapping reads both, and only the ones it uses.
 * Nothing changes a Document after loading.
 */
export type Document = JsonObject;

export interface Diagnostic {
  severity: 'error' | 'warning' | 'info';
  code: string;
  message: string;
  /** A JSON pointer into the Document; empty for the whole document or a setting. */
  pointer: string;
  /** The operation's key, such as `GET /pets/{id}`. */
  operation?: string;
  /** Every such operation, when the same finding recurs in several. */
  operations?: string[];
}

export interface LoadedDocument {
  document: Document;
  diagnostics: Diagnostic[];
  /** The version that the input declared, for display: `2.0`, `3.0.3`. */
  declaredVersion: string;
}

/** Gives the bytes at an absolute URL, or throws an Error that says why it may not or cannot. */
export type ReferenceLoader = (url: URL) => Promise<Uint8Array | string>;

export interface LoadOptions {
  /** Where the input came from: the base of relative `$ref`s and, when it is http(s), of relative servers. */
  location?: URL;
  loadReference?: ReferenceLoader;
}

/** What each step of loading is given. */
export interface LoadContext extends LoadOptions {
  /** The size of the main file. */
  size: number;
  diagnostics: Diagnostic[];
}

/** The input cannot become a Document. Line and column start at 1. */
export class DocumentError extends Error {
  override name = 'DocumentError';
  readonly code: string;
  readonly position: { line: number; column: number } | undefined;

  constructor(code: string, message: string, position?: { line: number; column: number }) {
    super(message);
    this.code = code;
    this.position = position;
  }
}

/** Line and column start at 1; the offset, in UTF-16 code units, at 0. */
export interface Position {
  line: number;
  column: number;
  offset: number;
}

/** Finds the position of an offset. Lines are indexed on first use, since most texts never need it. */
export function positionsIn(text: string): (offset: number) => Position {
  const lineStarts = once(() => [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)]);
  return (offset) => {
    const starts = lineStarts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1, offset };
  };
}

export function errorAt({ line, column }: Position, code: string, message: string): DocumentError {
  return new DocumentError(code, `Line ${line}, column ${column}: ${message}`, { line, column });
}
