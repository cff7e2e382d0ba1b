import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseText } from '../parse.ts';

const operation = (name) => ({
  operationId: name,
  summary: `It's {not} [a] bracket: ${name}`,
  tags: ['a', 'b'],
  parameters: [
    { name: 'id', in: 'query', schema: { type: 'string', enum: ['x', 'y'] } },
    { name: 'page', in: 'query' },
  ],
  responses: { 200: { description: 'Fine' } },
});
const VALUE = {
  openapi: '3.1.0',
  paths: { '/a': { get: operation('a'), put: operation('b') } },
  tags: [{ name: 'a' }],
};
const MIXED = `openapi: "3.1.0"
info: { title: "Shop", version: '1' }
paths:
  /a:
    get:
      summary: "List them" # a "comment [
      description: |
        A "block { text
      tags: [a, "b"]
      parameters:
        - { name: id, in: query, schema: { enum: [x, y] } }
        - name: 'page'
          in: "query"
      responses:
        "200": { description: Fine }
`;
const TEXTS = {
  JSON: JSON.stringify(VALUE, null, 2),
  'JSON with tabs and CRLF': JSON.stringify(VALUE, null, '\t').replaceAll('\n', '\r\n'),
  'YAML in double quotes': stringify(VALUE, { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN' }),
  'YAML in flow style': stringify(VALUE, { collectionStyle: 'flow' }),
  'YAML as people write it': MIXED,
  'YAML with a byte-order mark and CRLF': `\uFEFF${MIXED.replaceAll('\n', '\r\n')}`,
};

/** The offsets of each pair of quotes or brackets. */
function pairsIn(text: string): [number, number][] {
  const [pairs, open] = [[], []];
  for (const { 0: token, index } of text.matchAll(/# a.*|A "block.*|"[^"\n]*"|'[^'\n]*'|[{}[\]]/g)) {
    if (/^["']/.test(token)) pairs.push([index, index + token.length - 1]);
    else if ('{['.includes(token)) open.push(index);
    else if ('}]'.includes(token)) pairs.push([open.pop(), index]);
  }
  return pairs;
}

test.each(Object.entries(TEXTS))('in %s, any missing closer is reported on the line of its opener', async (_, text) => {
  const pairs = pairsIn(text);
  expect(pairs.length).toBeGreaterThan(10);
  for (const [opener, closer] of pairs) {
    const error = await parseText(text.slice(0, closer) + text.slice(closer + 1)).catch((thrown) => thrown);
    const line = text.slice(0, opener).split('\n').length;
    expect(error.message, text.slice(opener, closer + 1)).toMatch(new RegExp(`^Line ${line}, .*not closed`));
  }
});

test.each([
  ['{\n  "a": {\n    "b": 1\n    "c": 2\n  }\n}', 'Line 4, column 5: Invalid JSON. A comma is missing'],
  ['{\n  "a": {\n    "b": [1]\n    ]\n  }\n}', 'Line 4, column 5: Invalid JSON'],
  ['{"a": "b""c": 1}', 'Line 1, column 10: Invalid JSON. A comma is missing'],
  ['a: "two\n  lines"\nb: c: d', 'Line 3, column 4: Invalid YAML'],
  ['a: b: c\nd: "open\n', 'Line 1, column 4: Invalid YAML'],
])('another mistake in %j keeps its own message', async (text, message) => {
  await expect(parseText(text)).rejects.toThrow(message);
});
