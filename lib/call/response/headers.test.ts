import { expect, test } from 'vitest';
import { answering, startApi } from '../api.fixture.ts';
import { MASK } from '../auth/mask.ts';

const api = await startApi();

function declaring(headers: Record<string, string>, sketch = {}, context = {}) {
  const declared = Object.fromEntries(Object.keys(headers).map((name) => [name, { schema: { type: 'string' } }]));
  const answer = answering('application/json', '{}', 200, { ...headers, etag: '"v7"', 'x-undeclared': '1' });
  return api.call(
    { ...sketch, responses: { 200: { description: 'Done', headers: declared } } },
    {},
    { ...answer, ...context },
  );
}

test('a result shows ETag and the headers that the document declares', async () => {
  const { text } = await declaring({ 'X-Job-Id': 'j1', 'Cache-Control': 'no-store' });
  expect(text).toBe('HTTP 200 OK\nETag: "v7"\nX-Job-Id: j1\n\n{}');
});

test('no declaration shows a cookie or a credential, and an echo is masked', async () => {
  const names = ['Set-Cookie', 'Set-Cookie2', 'Authorization', 'X-Subject-Token', 'X-Session-Id', 'X-Csrf', 'X-Door'];
  const headers = { ...Object.fromEntries(names.map((name) => [name, 'hidden'])), 'X-Echo': 'k9f8e7d6c5b4a' };
  const sketch = { settings: { auth: { key: 'header:X-Door' } } };
  const { outcome, text } = await declaring(headers, sketch, { credentials: () => 'k9f8e7d6c5b4a' });
  expect(JSON.stringify(outcome)).not.toMatch(/hidden|k9f8/);
  expect(text).toContain(`X-Echo: ${MASK}`);
});

test('many declared headers cost little, and none is shown in part', async () => {
  const headers = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`X-Field-${at}`, 'v'.repeat(100)]));
  const { text } = await declaring(headers);
  expect(text.length).toBeLessThan(800);
  expect(text).toMatch(/ETag: "v7"\n(X-Field-\d: v{100}\n)+Headers left out for their length: X-Field-4,/);
});
