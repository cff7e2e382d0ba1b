import { expect, onTestFinished, test } from 'vitest';
import { personOver } from './person.ts';

const CLIENT = { form: true, url: false };
const SILENT = { ask: () => new Promise<never>(() => {}) };
const WILLING = { ask: async () => ({ action: 'accept', content: { approve: true } }) };

function asker() {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  return (channel, address: string, { bytes = 0, inScript = false } = {}) =>
    personOver(channel, CLIENT, () => ({ owner: crypto.randomUUID(), address, bytes })).confirm('Send it?', {
      signal: AbortSignal.any([controller.signal]),
      inScript,
    });
}

test.each([
  [1000, false],
  [8, true],
])('one address that holds all %i places, as many callers, does not keep another out', async (places, inScript) => {
  const ask = asker();
  const [oldest] = Array.from({ length: places }, () => ask(SILENT, 'greedy', { inScript }));
  expect(await ask(WILLING, 'greedy', { inScript })).toBe('busy');
  expect([await ask(WILLING, 'other', { inScript }), await oldest]).toEqual(['approved', 'busy']);
});

test('large messages that wait share a budget, which does not hold up small ones', async () => {
  const ask = asker();
  const large = { bytes: 40 * 2 ** 20 };
  void [ask(SILENT, 'a', large), ask(SILENT, 'a', large)];
  expect([await ask(WILLING, 'a', large), await ask(WILLING, 'a')]).toEqual(['busy', 'approved']);
});
