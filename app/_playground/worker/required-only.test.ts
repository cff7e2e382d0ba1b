import { expect, test } from 'vitest';
import { FILE_SCHEMA } from '../../../lib/schema/files.ts';
import { requiredOnly } from './required-only.ts';

const branch = (kind: string, needed: string) => ({
  required: ['kind', needed],
  properties: { kind: { const: kind }, size: {}, name: {} },
});
const schema = {
  required: ['body'],
  properties: { limit: {}, body: { $ref: '#/$defs/Tree' } },
  $defs: {
    Tree: {
      required: ['labels', 'parts', 'file'],
      properties: {
        note: {},
        labels: { additionalProperties: {} },
        file: FILE_SCHEMA,
        parts: { items: { oneOf: [branch('leaf', 'size'), branch('twig', 'name')] } },
      },
    },
  },
};

test('keeps what is required, through references, lists and the right branch of a union', () => {
  const whole = { labels: { a: 1 }, file: { text: 'x' } };
  const sample = { limit: 5, body: { ...whole, note: 'n', parts: [{ kind: 'twig', size: 1, name: 'a' }] } };
  expect(requiredOnly(sample, schema)).toEqual({ body: { ...whole, parts: [{ kind: 'twig', name: 'a' }] } });
});
