import type { JsonObject } from '../base/json.ts';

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
