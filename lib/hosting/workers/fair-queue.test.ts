import { expect, test } from 'vitest';
import { FairQueue } from './fair-queue.ts';

function orderOf(queue: FairQueue<{ accounts: string[] }>, names: string[]): string[] {
  for (const name of names) queue.add({ accounts: [name] });
  return names.map(() => queue.take().accounts[0]);
}

test('messages go in order of arrival, but last to whoever has had the most time', () => {
  const queue = new FairQueue();
  queue.charge({ accounts: ['greedy'] }, 200);
  queue.charge({ accounts: ['first'] }, 1);
  expect(orderOf(queue, ['greedy', 'greedy', 'first', 'second'])).toEqual(['first', 'second', 'greedy', 'greedy']);
});

test('after a crash, a later request passes the burst that came with the culprit', () => {
  const queue = new FairQueue();
  queue.resetAfterCrash({ accounts: ['culprit'] }, 300);
  expect(orderOf(queue, ['burst', 'later', 'culprit'])).toEqual(['later', 'burst', 'culprit']);
});
