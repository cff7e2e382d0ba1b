import { describe, expect, test } from 'vitest';
import { answering, startApi } from '../api.fixture.ts';

const api = await startApi();

test.each(['*', '*/*', 'application/*', 'json'])('a Content-Type of %s counts as none', async (type) => {
  expect((await api.call({}, {}, answering(type, '{"id":1}'))).text).toBe('HTTP 200 OK\n\n{"id":1}');
  const { result } = await api.call({}, {}, answering(type, Buffer.from([0xff, 0xfe, 0xfd])));
  expect(result.content[1].resource).toMatchObject({ mimeType: 'application/octet-stream', blob: '//79' });
});

test('a file that is labelled as text keeps its bytes', async () => {
  const bytes = Buffer.alloc(60, 0xc8);
  const { result } = await api.call({}, {}, answering('text/plain; charset=utf-8', bytes));
  expect(result.content[1].resource.blob).toBe(bytes.toString('base64'));
});

test('such a file stays text if it holds a credential, so that it can be masked', async () => {
  const bytes = Buffer.concat([Buffer.alloc(60, 0xc8), Buffer.from(' a-long-secret-1234')]);
  const { outcome } = await api.call({}, {}, { ...answering('text/plain', bytes), secrets: ['a-long-secret-1234'] });
  expect(outcome.body).toEqual({ kind: 'text', text: expect.stringMatching(/ REDACTED_BY_TOOLWRIGHT$/) });
});

describe('a web page', () => {
  const PAGE = '\n<!DOCTYPE html>\n<html><body>Welcome</body></html>';
  const giving = (type: string) => ({ responses: { 200: { description: 'Done', content: { [type]: {} } } } });
  const redirecting = {
    answer: ({ url }, response) =>
      url === '/ui/'
        ? response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE)
        : response.writeHead(307, { location: '/ui/' }).end(),
  };

  test('in place of JSON gets a note with the URL', async () => {
    const { text } = await api.call(giving('application/json'), {}, answering('text/html', PAGE));
    expect(text).toContain(`The request was GET ${api.origin}/things. If it is not the answer, \`baseUrl\``);
  });

  test('that a write is redirected to does not show that the write is done', async () => {
    const { outcome, result, text } = await api.call({ method: 'post' }, {}, redirecting);
    expect([outcome.write, result.isError]).toEqual(['unknown', true]);
    expect(text).toContain(`POST ${api.origin}/things, redirected to ${api.origin}/ui/.`);
  });

  test.each([
    ['declared', giving('text/html'), redirecting],
    ['allowed', giving('*/*'), redirecting],
    ['not ruled out', {}, answering('text/html', PAGE)],
    ['only a fragment', giving('application/json'), answering('text/html', '<p>Hello</p>')],
  ])('gets no note where it is %s', async (_, sketch, answer) => {
    expect((await api.call(sketch, {}, answer)).outcome.notes).toEqual([]);
  });
});
