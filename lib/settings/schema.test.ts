import { expect, test } from 'vitest';
import { resolveSettings } from './resolve.ts';
import { parseSettings } from './schema.ts';

test.each([
  [{ headers: { Authorization: 'x' } }, '`auth`'],
  [{ headers: { 'X-Api-Key': 'x' } }, '`auth`'],
  [{ headers: { 'X-Other': 'Bearer abcdefghij' } }, '`auth`'],
  [{ fixed: { 'body.access_token': 'x' } }, '`auth`'],
  [{ operations: { a: { fixed: { api_key: 'x' } } } }, 'operations.a.fixed.api_key'],
  [{ baseUrl: 'https://me:secret@example.com' }, '`auth`'],
  [{ baseUrl: 'file:///etc' }, 'http or https'],
  [{ auth: { token: 'abc123' } }, 'never the secret'],
  [{ headers: { Host: 'a' } }, 'transport'],
  [{ headers: { A: 'a\r\nB: b' } }, 'printable'],
  [{ exclude: 'DELETE *' }, 'exclude: Expected a list'],
  [{ timeout: '30s' }, 'timeout: Expected a number'],
  [{ inclde: [] }, 'inclde: There is no such setting'],
  [{ readonly: true }, 'readonly: There is no such setting. Did you mean readOnly?'],
  [{ operations: { a: { nmae: 'b' } } }, 'operations.a.nmae: There is no such setting. Did you mean name?'],
])('%j is refused', (settings, message) => {
  expect(() => parseSettings(settings)).toThrow(message);
});

test('ordinary values that only resemble credentials pass', () => {
  const settings = { fixed: { page_token: 'a', key: 'PROJ' }, headers: { 'X-GitHub-Api-Version': '2022-11-28' } };
  expect(parseSettings(settings)).toEqual(settings);
});

test("a setting beats the preset, and a client's name limit beats both", () => {
  expect(resolveSettings({ preset: 'arion', disclosure: 'all', outputSchema: undefined })).toMatchObject({
    disclosure: 'all',
    outputSchema: true,
    maxNameLength: 128,
  });
  expect(resolveSettings({ maxNameLength: 100, client: 'openai' }).maxNameLength).toBe(64);
});

test.each([{ body: { login: [{ password: 'x' }] } }, { 'api.key': 'x' }])('`fixed` refuses %j', (fixed) => {
  expect(() => parseSettings({ fixed })).toThrow('looks like a credential');
});
