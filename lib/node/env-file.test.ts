import { expect, test } from 'vitest';
import { folder } from '../../e2e/support/gateway.ts';
import { loadEnvFile } from './env-file.ts';

function load(content: string | Uint8Array, env: any = {}) {
  loadEnvFile(folder({ '.env': content }).file('.env'), env);
  return env;
}

test.each([
  'KEY=a=b\n',
  '\uFEFFKEY=a=b\r\n',
  '  # a comment\n \nexport KEY = "a=b" # another',
  "a stray line\nKEY='a=b'",
  'KEY=a=b # why',
  Buffer.from('\uFEFFKEY=a=b\r\n', 'utf16le'),
])('%j gives the value', (content) => {
  expect(load(content)).toEqual({ KEY: 'a=b' });
});

test('a # is kept in quotes, and refused where it would cut the value', () => {
  expect(load('KEY="pa#ss"')).toEqual({ KEY: 'pa#ss' });
  for (const line of ['KEY=pa#ss', 'KEY=#pass']) expect(() => load(line)).toThrow(/KEY holds a #/);
});

test('the environment wins, unless it holds an empty value or a placeholder', () => {
  expect(load('A=1\nB=2\nC=3', { A: 'set', B: '', C: '${C}' })).toEqual({ A: 'set', B: '2', C: '3' });
});
