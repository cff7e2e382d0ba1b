import { expect, test } from 'vitest';
import { pageOf } from './paging.ts';

const toolsOf = (count: number, description = '') =>
  Array.from({ length: count }, (_, at) => ({ name: `tool${at}`, description, inputSchema: { type: 'object' } }));

function pagesOf(tools, pageSize = Number.POSITIVE_INFINITY) {
  const pages = [pageOf(tools, undefined, pageSize)];
  while (pages.at(-1).nextCursor) pages.push(pageOf(tools, pages.at(-1).nextCursor, pageSize));
  expect(pages.flatMap((page) => page.tools.map(({ name }) => name))).toEqual(tools.map(({ name }) => name));
  return pages;
}

test('a list that fits one message is one page', () => {
  expect(pagesOf([])).toEqual([{ tools: [] }]);
  expect(pagesOf(toolsOf(100, 'x'.repeat(100_000)))).toHaveLength(1);
});

test.each(['x', '語', '"', '\u0001'])('no page of %j passes 10 MiB as sent', (character) => {
  const perCharacter = Buffer.byteLength(JSON.stringify(character)) - 2;
  const pages = pagesOf(toolsOf(110, character.repeat(100_000 / perCharacter)));
  expect(pages).toHaveLength(2);
  for (const page of pages) expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(10 * 1024 * 1024 - 65_536);
});

test('pageSize cuts pages, with no empty one at the end', () => {
  expect(pagesOf(toolsOf(6), 3).map((page) => page.tools.length)).toEqual([3, 3]);
});

test('a cursor of another list, or none of ours, is refused', () => {
  const tools = toolsOf(6);
  expect(pageOf(tools.slice(1), pageOf(tools, undefined, 3).nextCursor, 3)).toBeUndefined();
  for (const cursor of ['', 'x', '-1:tool0', '99:tool99']) expect(pageOf(tools, cursor, 3)).toBeUndefined();
});
