import { textOf } from '../../base/json.ts';
import { clip } from '../../base/text.ts';
import { enumShortener, type Schema, without } from '../../schema/keywords.ts';

const SENTENCE_END = /(?<!\b(?:e\.?g|i\.e|etc|vs))[.!?](?=\s)|。|(?=\n)/;
const ENUM_SAMPLE = 5;
const FILLER = new Set('a an the of for to this that unique id identifier identifies name number s'.split(' '));

export function firstSentence(text: string, maxLength: number): string {
  const start = text.trimStart().slice(0, maxLength + 1);
  const end = SENTENCE_END.exec(start);
  return clip(end ? start.slice(0, end.index + end[0].length).trimEnd() : start, maxLength);
}

export function sentencesOf(paragraph: string): string[] {
  const ends = [...paragraph.matchAll(new RegExp(SENTENCE_END, 'g'))].map((end) => end.index + end[0].length);
  return [0, ...ends].flatMap((start, at) => paragraph.slice(start, ends[at]).trim() || []);
}

function withNote(node: Schema, note: string): Schema {
  const description = textOf(node.description);
  return { ...node, description: description ? `${description} (${note})` : note };
}

/** Says in the description what these keywords said, for a client that would lose or refuse them. */
export function moveToProse(node: Schema, keywords: readonly string[]): Schema {
  const notes = keywords.flatMap((keyword) => {
    const value = node[keyword];
    if (value === undefined) return [];
    return `${keyword}: ${typeof value === 'string' && value !== '' ? value : JSON.stringify(value)}`;
  });
  return notes.length > 0 ? withNote(without(node, ...keywords), notes.join(', ')) : node;
}

/** Replaces an enum of more than `most` values by a few of them. Calls are still checked against all. */
export function sampleEnum(most: number) {
  return enumShortener(most, ENUM_SAMPLE, (rest, note, values) =>
    withNote(values.every((value) => typeof value === 'string') ? { type: 'string', ...rest } : rest, `one of ${note}`),
  );
}

/** "The unique identifier of the hook" adds nothing to `hook_id`. */
export function addsTo(text: string, known: string): boolean {
  const said = known.toLowerCase();
  const words = text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  return words.some((word) => !FILLER.has(word) && !said.includes(word));
}
