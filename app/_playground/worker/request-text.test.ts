import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { showRequest } from './request-text.ts';

test('a copied curl line hands the request to curl as text', () => {
  const awkward = `it's "$(echo no)" \`echo no\` \${HOME}\n@file`;
  const request = {
    method: 'POST',
    url: "https://a.example/x?f[a]=1&b='",
    headers: { 'x-note': "it's $HOME" },
    body: awkward,
  };
  const { curl } = showRequest({ tool: 'add', request });
  const words = execFileSync('sh', ['-c', `curl() { printf '%s\\0' "$@"; }\n${curl}`], { encoding: 'utf8' }).split(
    '\0',
  );
  expect(words).toEqual([
    '--globoff',
    '-X',
    'POST',
    request.url,
    '-H',
    "x-note: it's $HOME",
    '--data-raw',
    awkward,
    '',
  ]);
});

test('a body that was cut, or is bytes, is never passed off as the whole', () => {
  const request = { method: 'PUT', url: 'https://a.example/x', headers: {}, body: '{"a":', bodyLength: 20_000 };
  const { curl, http } = showRequest({ tool: 'put', request });
  expect(http).toContain('20000 characters in all');
  expect(curl).toContain('--data-binary @body.bin');
});
