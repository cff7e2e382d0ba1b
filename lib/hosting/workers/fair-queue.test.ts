import { expect, test } from 'vitest';
import { TurnQueue } from './fair-queue.ts';

function orderOf(queue: TurnQueue<{ accounts: string[] }>, names: string[]): string[] {
  for (const name of names) queue.add({ accounts: [name] });
  return names.map(() => queue.take().accounts[0]);
}

test('turns go in order of arrival, but last to whoever has had the most time', () => {
  const queue = new TurnQueue();
  queue.charge({ accounts: ['greedy'] }, 200);
  queue.charge({ accounts: ['first'] }, 1);
  expect(orderOf(queue, ['greedy', 'greedy', 'first', 'second'])).toEqual(['first', 'second', 'greedy', 'greedy']);
});

test('after a jam, a later request passes the burst that came with the culprit', () => {
  const queue = new TurnQueue();
  queue.restartAfter({ accounts: ['culprit'] }, 300);
  expect(orderOf(queue, ['burst', 'later', 'culprit'])).toEqual(['later', 'burst', 'culprit']);
});
