import { afterEach, expect, test, vi } from 'vitest';
import { createRateLimit } from './rate-limit.ts';

afterEach(() => void vi.useRealTimers());

test('a key has its own allowance, and gets it again when it was told', () => {
  vi.useFakeTimers();
  const take = createRateLimit(2, 60_000);
  expect([take('a'), take('a'), take('a'), take('b')]).toEqual([0, 0, 60, 0]);
  vi.advanceTimersByTime(45_500);
  expect(take('a')).toBe(15);
  vi.advanceTimersByTime(15_000);
  expect(take('a')).toBe(0);
});

test('it remembers 50,000 keys, and a flood of them refuses nobody', () => {
  const take = createRateLimit(1, 3_600_000);
  const refused = Array.from({ length: 50_001 }, (_, key) => take(String(key))).filter(Boolean);
  expect([refused, take('1') > 0, take('0')]).toEqual([[], true, 0]);
});
