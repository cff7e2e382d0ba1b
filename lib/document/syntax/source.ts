import { positionsIn } from '../position.ts';
import type { Source } from './listener.ts';

const FENCE = /(?:```|~~~).*/g;
const VERSION_KEY = /^[ \t{]*["']?(?:openapi|swagger)["']?[ \t]*:[ \t]*["']?\d/m;

/** Leaves out a byte-order mark, and a Markdown fence with the prose around it. */
export function sourceOf(text: string): Source {
  const [start, end] = fencedBlock(text) ?? [text.startsWith('\uFEFF') ? 1 : 0, text.length];
  const positionOf = positionsIn(text);
  return { body: text.slice(start, end), positionOf: (offset) => positionOf(start + offset) };
}

function fencedBlock(text: string): [number, number] | undefined {
  // A fence inside a YAML description is always indented, so one at the margin can only be Markdown's.
  const fences = [...text.matchAll(FENCE)].filter(({ index }) => '\n\r\uFEFF'.includes(text[index - 1] ?? '\n'));
  const [first] = fences;
  if (!first) return undefined;
  if (VERSION_KEY.test(text.slice(0, first.index))) {
    // Only the closing fence was copied; anything else is a fault for the parser to point at.
    return text.slice(first.index + first[0].length).trim() === '' ? [0, first.index] : undefined;
  }
  const blocks = fences.flatMap((fence, index): [number, number][] =>
    index % 2 === 0 ? [[fence.index + fence[0].length, fences[index + 1]?.index ?? text.length]] : [],
  );
  return blocks.find((block) => VERSION_KEY.test(text.slice(...block))) ?? blocks[0];
}
