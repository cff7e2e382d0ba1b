import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readEnvironment } from './environment.ts';
import { LIMITS } from './limits.ts';

test.each([
  ['TOOLWRIGHT_MAX_DOCUMENT_MB', '64MB'],
  ['TOOLWRIGHT_MAX_CALLS_AT_ONCE', '0'],
  ['TOOLWRIGHT_MAX_CALLS_AT_ONCE', '1.5'],
  ['TOOLWRIGHT_PUBLIC_URL', 'tools.example.com'],
  ['TOOLWRIGHT_PUBLIC_URL', 'https://example.com/tools'],
  ['TOOLWRIGHT_TRUSTED_PROXIES', 'my-proxy'],
  ['TOOLWRIGHT_LOG_LEVEL', 'loud'],
  ['DATABASE_URL', 'mysql://db'],
])('%s=%s is refused by name', (variable, value) => {
  expect(() => readEnvironment({ [variable]: value })).toThrow(variable);
});

test.each([
  ['', '127.0.0.1', '192.0.2.1', '127.0.0.1'],
  ['10.0.0.0/8', '192.0.2.9', '192.0.2.1', '192.0.2.9'],
  ['10.0.0.0/8', '::ffff:10.0.0.1', '192.0.2.7, 192.0.2.1, 10.0.0.2', '192.0.2.1'],
  ['10.0.0.0/8', '10.0.0.1', '192.0.2.1:51234', '192.0.2.1'],
  ['10.0.0.0/8', '10.0.0.1', '[2001:db8:1:2:3::4]:443', '2001:db8:1:2::/64'],
  ['10.0.0.0/8', '10.0.0.1', 'nonsense', 'unknown'],
])('trusting "%s", a request from %s for %s counts against %s', (proxies, remoteAddress, forwarded, client) => {
  const { clientOf } = readEnvironment({ TOOLWRIGHT_TRUSTED_PROXIES: proxies });
  expect(clientOf({ socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } } as any)).toBe(client);
});

test('the manual states every limit with its default', () => {
  const manual = readFileSync('docs/hosting.md', 'utf8').replace(/ +/g, ' ');
  for (const [variable, standard] of Object.values(LIMITS))
    expect(manual).toContain(`| \`${variable}\` | ${standard} |`);
});
