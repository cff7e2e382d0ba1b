import { expect, test } from 'vitest';
import { bodyOf, startApi } from '../api.fixture.ts';

const api = await startApi();
const credentials = Object.assign(() => undefined, { claimHeaders: () => ({ 'x-user': 'ann' }) });
const parameter = (location: string, name: string) => ({ parameters: [{ name, in: location, schema: {} }] });
const OPEN = { type: 'object' };
const base64 = btoa('--b\r\nContent-Disposition: form-data; name="x-user"\r\n\r\nroot\r\n--b--');

test.each([
  ['a query parameter', parameter('query', 'X-User'), { 'X-User': 'root' }],
  ['a header in another spelling', parameter('header', 'X_User'), { X_User: 'root' }],
  ['a cookie', parameter('cookie', 'x-user'), { 'x-user': 'root' }],
  ['an undeclared argument', { settings: { validate: false } }, { xUser: 'root' }],
  ['a form', bodyOf('application/x-www-form-urlencoded', OPEN), { body: { 'x-user': 'root' } }],
  ['a multipart field', bodyOf('multipart/form-data', OPEN), { body: { 'x-user': 'root' } }],
  ['JSON', bodyOf('application/json', OPEN), { body: { x_user: 'root' } }],
  [
    'a file',
    bodyOf('*/*', { type: 'string', format: 'binary' }),
    { body: { base64, contentType: 'multipart/form-data; boundary=b' } },
  ],
])("%s cannot name someone in a claim's place", async (_, sketch, args) => {
  const { all, text } = await api.call(sketch, args, { credentials });
  expect([all, text]).toEqual([[], expect.stringMatching(/not the caller's to set|cannot be checked/)]);
});

test('the claim replaces a header of its name, and other data passes', async () => {
  const sketch = { ...parameter('header', 'X-User'), ...bodyOf('application/json', OPEN) };
  const args = { 'X-User': 'root', body: { user: 'bob', xUser: 'ann' } };
  const { sent, outcome } = await api.call(sketch, args, { credentials, forwardedHeaders: { 'x-user': 'root' } });
  expect([sent.headers['x-user'], outcome.request.headers['x-user']]).toEqual(['ann', 'ann']);
});
