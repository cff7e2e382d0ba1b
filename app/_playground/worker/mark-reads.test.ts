import { expect, test } from 'vitest';
import { catalogOf } from '../../../lib/mapping/catalog.fixture.ts';
import { markReads } from './mark-reads.ts';

const paths = { '/a': { get: { operationId: 'getA' }, post: { operationId: 'postA' } }, '/b': { get: {}, post: {} } };

test.each([
  [{}, 'POST /a', true, { reads: ['POST /a'], writes: [] }],
  [{ reads: ['postA'] }, 'POST /a', false, { reads: [], writes: [] }],
  [{}, 'GET /a', false, { reads: [], writes: ['GET /a'] }],
  [{ writes: ['GET /a'] }, 'GET /a', true, { reads: [], writes: [] }],
  [{ reads: ['POST *'] }, 'POST /a', false, { reads: ['POST *'], writes: ['POST /a'] }],
  [{ writes: ['* /a'] }, 'POST /a', true, { reads: ['POST /a'], writes: ['GET /a'] }],
])('under %j, marking %s as a read (%s) gives %j', (before, key, safe, after) => {
  expect(markReads(catalogOf(paths, before), before, [key], safe)).toEqual(after);
});
