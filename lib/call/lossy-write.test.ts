import { expect, it } from 'vitest';
import { bodyOf, startApi } from './api.fixture.ts';
import { MASK } from './auth/mask.ts';
import { cutMark } from './shorten/cut-marks.ts';

const api = await startApi();
const sketch = bodyOf('application/json', { type: 'object', properties: { state: { enum: ['open'] } } });

it.each([
  ['whole', true],
  [MASK, undefined],
  [`Start${cutMark(500, 'chars')}`, undefined],
])('a write of %s that the document refuses: `validate: false` is offered only if it sends it', async (text, want) => {
  const args = { body: { state: 'closed', text } };
  const { outcome } = await api.call(sketch, args);
  expect([outcome.kind, outcome.byDocument]).toEqual(['refused', want]);
  const { sent } = await api.call({ ...sketch, settings: { validate: false } }, args);
  expect(sent && true).toBe(want);
});
