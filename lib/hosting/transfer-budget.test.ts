import { expect, test } from 'vitest';
import { MB } from '../base/megabytes.ts';
import { readLimits } from './limits.ts';
import { createHostedBudget } from './transfer-budget.ts';

test('large transfers wait for room, and small ones never do', () => {
  const newLease = createHostedBudget(readLimits({ TOOLWRIGHT_MAX_TRANSFER_MB: '4' }));
  const large = newLease();
  large.add(4 * MB);
  expect(() => newLease().add(MB)).toThrow('TOOLWRIGHT_MAX_TRANSFER_MB');
  newLease().add(1000);
  large.release();
  large.release();
  newLease().add(3 * MB);
  expect(() => newLease().add(MB)).toThrow('TOOLWRIGHT_MAX_TRANSFER_MB');
});
