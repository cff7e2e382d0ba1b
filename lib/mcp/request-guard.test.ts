import { expect, test } from 'vitest';
import { createRequestGuard } from './request-guard.ts';

test.each(['fd00::1', '[fd00::1]'])('a server on %s answers to that address and no other', (address) => {
  const guard = createRequestGuard({ hosts: [address], remedy: '' });
  const ask = (host: string) => () => guard(new Request('http://localhost/mcp', { headers: { host } }));
  expect(ask('[fd00::1]:8080')).not.toThrow();
  expect(ask('[fd00::2]:8080')).toThrow('Host');
});
