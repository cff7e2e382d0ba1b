import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeLink, encodeLink, MAX_INFLATED_BYTES } from './link.ts';

const fixture = readFileSync(new URL('fixtures/link-v1.txt', import.meta.url), 'utf8').trim();

function forge(content) {
  const payload = deflateSync(typeof content === 'string' ? content : JSON.stringify(content)).toString('base64url');
  return `v1.${payload.length}.${payload}`;
}

describe('links', () => {
  it('opens a link of version 1', async () => {
    expect(await decodeLink(fixture)).toEqual({
      source: {
        text: 'openapi: 3.1.0\ninfo: { title: Café ☕, version: "1" }\npaths:\n  /cups:\n    get: { operationId: listCups }\n',
      },
      settings: { namespace: 'cafe' },
      view: { tool: 'GET /cups', tab: 'try' },
    });
  });

  it('keeps any text exactly', async () => {
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: 'binary', size: 'large' }), async (text) => {
        const link = { source: { text: `\ufeff${text}\r\n\ud800` }, settings: { exclude: ['* /admin*'] }, view: {} };
        const fragment = await encodeLink(link);
        expect(fragment).toMatch(/^[\w.-]+$/);
        expect(await decodeLink(`#${fragment}`)).toEqual(link);
      }),
      { seed: 6, numRuns: 30 },
    );
  });

  it('says that a link was cut, wherever it was', async () => {
    for (let length = '#v1'.length; length < fixture.length; length++) {
      await expect(decodeLink(fixture.slice(0, length))).rejects.toMatchObject({ code: 'cut' });
    }
  });

  it('ignores what a chat or a sentence puts after a link', async () => {
    for (const suffix of ['.', ').', '%3E', '_']) expect(await decodeLink(fixture + suffix)).toBeDefined();
  });

  it('tells a changed link, a newer one and an ordinary anchor apart', async () => {
    const changed = `${fixture.slice(0, 60)}AAAA${fixture.slice(64)}`;
    await expect(decodeLink(changed)).rejects.toMatchObject({ code: 'damaged' });
    await expect(decodeLink('#v3.4.AAAA')).rejects.toMatchObject({ code: 'newer' });
    for (const fragment of ['', '#', '#tools', '#v1beta']) expect(await decodeLink(fragment)).toBeUndefined();
  });

  it('neither makes nor inflates a link past the cap', async () => {
    const link = { source: { text: ' '.repeat(MAX_INFLATED_BYTES) }, settings: {}, view: {} };
    expect(await encodeLink(link)).toBeUndefined();
    await expect(decodeLink(forge(link))).rejects.toMatchObject({ code: 'too-large' });
  });

  it.each([
    { source: { url: 'https://example.com/openapi.json?key=secret' } },
    { source: { url: 'https://me:secret@example.com/openapi.json' } },
    { source: { url: 'javascript:alert(1)' } },
    { settings: { headers: { Authorization: 'Bearer secret-secret' } } },
  ])('neither makes nor opens a link with %j', async (part) => {
    const link = { source: { text: '' }, settings: {}, view: {}, ...part };
    await expect(encodeLink(link)).rejects.toThrow();
    await expect(decodeLink(forge(link))).rejects.toMatchObject({ code: 'damaged' });
  });
});
