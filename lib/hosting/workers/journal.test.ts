import { expect, test } from 'vitest';
import { Journal } from './journal.ts';

const post = (url: string, operation?: string) =>
  ({ kind: 'exchange', request: { method: 'POST', url, headers: {}, isWrite: true }, operation }) as const;

function journalOf(repeatable = true) {
  const sent: string[] = [];
  const send = async ({ request }) => ({ status: 200 + sent.push(request.url), headers: {}, body: new Uint8Array() });
  return { sent, journal: new Journal(send, () => ({ add() {}, release() {} }), repeatable) };
}

test('a second attempt gets the first responses, though it needs a token and generates other ids', async () => {
  const { sent, journal } = journalOf();
  await journal.exchange(post('/pay?key=1', 'POST /pay')).response;
  await journal.exchange(post('/redirected', 'POST /pay')).response;
  journal.startReplay();
  const statuses = [];
  for (const upstream of [post('/token'), post('/pay?key=2', 'POST /pay'), post('/redirected', 'POST /pay')]) {
    statuses.push((await journal.exchange(upstream).response).status);
  }
  expect(statuses).toEqual([203, 201, 202]);
  expect(sent).toEqual(['/pay?key=1', '/redirected', '/token']);
});

test('a script that has called, and a batch, cannot start again', () => {
  const [script, batch] = [journalOf(false).journal, journalOf().journal];
  expect(script.canReplay).toBe(true);
  for (const journal of [script, batch, batch]) journal.exchange(post('/pay', 'POST /pay'));
  expect([script.canReplay, batch.canReplay]).toEqual([false, false]);
});

test('nothing is sent for a request that has ended', () => {
  const { sent, journal } = journalOf();
  journal.close();
  expect(() => journal.exchange(post('/pay', 'POST /pay'))).toThrow('ended');
  expect(sent).toEqual([]);
});

test('a second attempt sends no other operation in place of a write', async () => {
  const { sent, journal } = journalOf();
  await journal.exchange(post('/pay', 'POST /pay')).response;
  journal.startReplay();
  expect(() => journal.exchange(post('/v2/pay', 'POST /v2/pay'))).toThrow('earlier attempt');
  expect([sent, journal.hasUnreplayedWrite]).toEqual([['/pay'], true]);
  journal.exchange(post('/pay', 'POST /pay'));
  expect(journal.hasUnreplayedWrite).toBe(false);
});

test("a second attempt is not given one client's token for another", async () => {
  const { journal } = journalOf();
  const tokenFor = async (fields) =>
    (await journal.exchange({ kind: 'exchange', request: { ...post('/token').request, ...fields } }).response).status;
  const first = { headers: { authorization: 'Basic a' }, body: 'scope=a' };
  await tokenFor(first);
  journal.startReplay();
  expect(await tokenFor({ ...first, headers: { authorization: 'Basic b' } })).toBe(202);
  expect(await tokenFor({ ...first, body: 'scope=b' })).toBe(203);
  expect(await tokenFor(first)).toBe(201);
});
