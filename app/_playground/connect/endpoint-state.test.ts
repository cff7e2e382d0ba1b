import { expect, test } from 'vitest';
import { abandoned, mainEndpoint, mostUrgent, stateOf, updateReport } from './endpoint-state.ts';

const wanted = {
  project: 'p',
  revision: 'r',
  documentHash: 'h',
  settings: { readOnly: true, namespace: 'a' },
  origins: ['https://a.test'],
};
const endpoint = (change = {}) => ({ ...wanted, upstream: 'live', ...change });
const views = (...states) =>
  states.map((text, id) => {
    const [state, upstream = 'live'] = text.split(' ');
    return { state, endpoint: endpoint({ id, upstream }) };
  });

test.each([
  [{}, 'running', 'current'],
  [{ settings: { namespace: 'a', readOnly: true }, overlays: undefined }, 'running', 'current'],
  [{ revision: 'old' }, 'running', 'current'],
  [{ revision: 'old', documentHash: 'old' }, 'running', 'stale'],
  [{ documentHash: undefined }, 'running', 'current'],
  [{ revision: 'old', documentHash: undefined }, 'running', 'stale'],
  [{ settings: {} }, 'running', 'stale'],
  [{ overlays: '1-a', documentHash: 'old' }, 'running', 'stale'],
  [{ settings: {}, origins: ['https://b.test', 'https://a.test'] }, 'running', 'stale'],
  [{ settings: {}, origins: ['http://a.test'] }, 'running', 'moved'],
  [{ settings: {}, origins: [], upstream: 'sample' }, 'running', 'stale'],
  [{ project: 'other' }, 'running', 'running'],
  [{}, undefined, 'checking'],
  [{}, 'unknown', 'unknown'],
  [{}, 'expired', 'expired'],
  [{ revision: 'old' }, 'deleted', 'deleted'],
])('an endpoint with %j that the server calls %s is %s', (change, presence, state) => {
  expect(stateOf(endpoint(change), presence, wanted)).toBe(state);
});

test.each([
  [['current sample'], undefined],
  [['stale', 'current'], 0],
  [['moved', 'expired', 'stale'], 2],
  [['moved', 'deleted'], 0],
  [['unknown', 'current'], 0],
])('of %j, configs are for the live endpoint at %s', (states, index) => {
  expect(mainEndpoint(views(...states), { upstream: 'live' })?.endpoint.id).toBe(index);
});

test.each([
  [['current', 'checking sample'], undefined],
  [['current', 'moved'], undefined],
  [['moved', 'current sample'], 'moved'],
  [['expired', 'stale sample'], 'stale'],
  [['current', 'deleted'], 'deleted'],
  [['unknown'], 'unknown'],
])('of %j, the header points out %s', (states, state) => {
  expect(mostUrgent(views(...states))?.state).toBe(state);
});

test.each([
  [['current'], true, 'The endpoint now serves your changes, at the same URL.'],
  [['current', 'current sample'], true, '2 endpoints now serve your changes, at the same URLs.'],
  [
    ['current sample', 'expired'],
    false,
    'One endpoint now serves your changes, at the same URL. A Live endpoint has expired.',
  ],
  [['stale sample'], false, 'A Sample endpoint still serves an earlier version.'],
])('an update that leaves %j says so', (states, isComplete, text) => {
  expect(updateReport(views(...states))).toEqual({ isComplete, text });
});

test("only Try's endpoints are ever taken for abandoned, and only after hours", () => {
  const now = 100 * 3600_000;
  const [client, recent, old] = [
    endpoint({ createdAt: 0 }),
    endpoint({ triedAt: now - 3600_000 }),
    endpoint({ triedAt: 0 }),
  ];
  expect(abandoned([client, recent, old], now)).toEqual([old]);
});
