import type { JsonObject } from '../base/json.ts';
import { once } from '../base/once.ts';
import type { Overlaid, OverlayText } from './overlay/overlay.ts';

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
  /** For a `$ref` that could not be followed: as it stands in the Document. */
  reference?: string;
  /** For a finding about an overlay: its name, and the place in it. */
  at?: { file: string; line: number; column: number };
}

export interface LoadedDocument {
  document: Document;
  diagnostics: Diagnostic[];
  /** The version that the input declared, for display: `2.0`, `3.0.3`. */
  declaredVersion: string;
  /** Present when overlays were given. */
  overlaid?: Overlaid;
}

/** Gives the bytes at an absolute URL, or throws an Error that says why it may not or cannot. */
export type ReferenceLoader = (url: URL) => Promise<Uint8Array | string>;

export interface LoadOptions {
  /** Where the input came from: the base of relative `$ref`s and, when it is http(s), of relative servers. */
  location?: URL;
  loadReference?: ReferenceLoader;
  /** Applied in turn, to the document in its author's own version of OpenAPI. */
  overlays?: OverlayText[];
  /** For a preview: an overlay's error becomes a diagnostic, and the load goes on. */
  reportsOverlayErrors?: boolean;
  /** Told of the main file before it is parsed, so that a broken one can still be shown. `path` is within a folder or zip. */
  onMainFile?(file: { text: string; path?: string }): void;
  /** Told of a document of several files once they are joined, before any overlay or upgrade. */
  onJoined?(joined: JsonObject): void;
}

/** What each step of loading is given. */
export interface LoadContext extends LoadOptions {
  /** The size of the main file. */
  size: number;
  diagnostics: Diagnostic[];
}

/** The input cannot become a Document. Line and column start at 1; `file` names an overlay. */
export class DocumentError extends Error {
  override name = 'DocumentError';
  readonly code: string;
  readonly position: { line: number; column: number; file?: string } | undefined;

  constructor(code: string, message: string, position?: DocumentError['position']) {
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
  /** The name of the overlay that it is in, if it is not in the document. */
  file?: string;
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
