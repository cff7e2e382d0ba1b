import { DocumentError, positionsIn } from '../document.ts';
import { foreignTextError } from '../formats.ts';
import type { Source } from './value-builder.ts';
import { type BuildOptions, ValueBuilder } from './value-builder.ts';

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

/** YAML would accept some broken JSON and read it wrongly, so a text that starts as JSON must be JSON. */
const STARTS_AS_JSON = /^\s*(?:\/[/*]|(?:\[\s*)?\{\s*["“/])/;

export async function readValue(text: string, options: BuildOptions) {
  const source = sourceOf(text);
  const refusal = foreignTextError(source.body);
  if (refusal) throw refusal;
  if (source.body.includes('\0')) {
    const message = 'The file holds NUL bytes: it is binary, or UTF-16 without a byte-order mark. Save it as UTF-8.';
    throw new DocumentError('encoding', message);
  }
  const builder = new ValueBuilder(source, options);
  if (STARTS_AS_JSON.test(source.body)) (await import('./json.ts')).readJson(source, builder);
  else await (await import('./yaml.ts')).readYaml(source, builder);
  return { value: builder.value, diagnostics: builder.diagnostics, source };
}
