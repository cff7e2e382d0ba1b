import type { ContentBlock, ToolResult } from '../outcome.ts';

export function textBlock(text: string): ContentBlock {
  return { type: 'text', text };
}

export function errorResult(text: string): ToolResult {
  return { content: [textBlock(text)], isError: true };
}

/**
 * One block, with the notes first and then a blank line, as in HTTP. Clients cut a long text at its end or in its
 * middle, join blocks with nothing between, or drop the second, so only the start of the first is sure to be read.
 */
export function notedBlock(notes: string[], text: string): ContentBlock {
  return textBlock(notes.length ? `${headText(notes)}\n\n${text}` : text);
}

/** The first blank line ends the notes, so none may hold one. */
export function headText(notes: string[]): string {
  return notes.join('\n').replace(/\n{2,}/g, '\n');
}
