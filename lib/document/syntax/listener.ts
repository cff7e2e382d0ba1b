import type { Position } from '../position.ts';

/** The part of a text that is JSON or YAML. Offsets count from its start, and positions from the whole text's. */
export interface Source {
  body: string;
  positionOf(offset: number): Position;
}

/**
 * What a parser reports, in document order; a map's keys and values alternate.
 * Parsers only recognise syntax, so a text means the same whichever of them reads it.
 */
export interface SyntaxListener {
  open(kind: 'map' | 'list', offset: number, anchor?: string): void;
  close(): void;
  /** `plain` is false when quotes or a tag make the scalar a string. */
  scalar(text: string, plain: boolean, offset: number, anchor?: string): void;
  alias(anchor: string, offset: number): void;
  /** Comes before the node that has it, spelt `!!str` or `!include`. */
  tag(name: string, offset: number): void;
}

/** Text copied from a web page has them, and they look like any other. */
export const NON_BREAKING_SPACES = 'This line has non-breaking spaces. Replace them with ordinary ones.';
