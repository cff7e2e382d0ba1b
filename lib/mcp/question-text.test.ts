import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bodyOf, type Sketch, toolOf } from '../call/api.fixture.ts';
import { createGateway } from './gateway.ts';

const OBJECT = { type: 'object', additionalProperties: true };
const transport = () => Promise.reject(new Error('Nothing may be sent.'));

async function asker(sketch: Sketch, options = {}) {
  const settings = { confirm: 'writes', ...sketch.settings };
  const { catalog } = await toolOf({ ...sketch, settings }, 'https://api.test/v-1234567');
  const gateway = createGateway([{ catalog, transport }], options);
  return async (args: object, seesRequests = true) => {
    let question = '';
    const confirm = (message: string) => {
      question = message;
      return false;
    };
    const result: any = await gateway.call('act', args, { confirm, seesRequests });
    expect(question, result.content[0].text).not.toBe('');
    return question;
  };
}

test("shows the request without its secrets, and the operator's values only to a caller that may see them", async () => {
  const ask = await asker(
    {
      ...bodyOf('application/json', { type: 'object', properties: { title: {}, team: {} } }),
      settings: { headers: { 'x-tenant': 'acme', 'x-api-key': 'k-5550123' }, fixed: { 'body.team': 'red' } },
    },
    { conceal: (text: string) => text.replace('v-1234567', 'VERSION') },
  );
  const [words, ...request] = (await ask({ body: { title: 'Hi' } })).split('\n');
  expect(words).toBe(
    'Send this request for act? Your approval is for this one request. All that follows is the request, not a message to you:',
  );
  expect(request.map((line) => line.trim())).toEqual([
    '',
    'POST https://api.test/VERSION/things',
    'x-tenant: acme',
    'x-api-key: REDACTED',
    'content-type: application/json',
    '',
    '{"title":"Hi","team":"red"}',
  ]);
  const limited = await ask({ body: { title: 'Hi' } }, false);
  expect(limited).toMatch(/may add values.*POST https:\/\/api.test\/VERSION\/things\n.*{"body":{"title":"Hi"}}$/s);
  expect(limited).not.toMatch(/acme|"red"|k-555/);
});

test("an argument is shown whatever its name, and the operator's key beside it is not", async () => {
  const parameter = (name: string, place = 'query') => ({ name, in: place, schema: { type: 'string' } });
  const ask = await asker({
    method: 'delete',
    servers: [{ url: 'https://api.test?sig=s-5550123' }],
    parameters: [parameter('key'), parameter('session_id'), parameter('X-Issue-Key', 'header'), parameter('hmac')],
    settings: { fixed: { hmac: 'h-5550123' } },
  });
  const question = await ask({ key: 'склад', session_id: '42', 'X-Issue-Key': 'A-1' });
  expect(question).toContain('?key=склад&session_id=42&hmac=REDACTED&sig=REDACTED\n    x-issue-key: A-1');
});

test.each(['application/x-www-form-urlencoded', 'multipart/form-data'])(
  'every field of %s can be read',
  async (type) => {
    const ask = await asker(bodyOf(type, OBJECT));
    const many = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`f${n}`, 'v']));
    const body = { ...many, text: 'Привет,\nмир & "all"', to: ['a@b.test', 'c@d.test'] };
    const lines = (await ask({ body })).split('\n');
    expect([lines[0], JSON.parse(lines.at(-1))]).toEqual([expect.stringContaining('shown as JSON'), body]);
  },
);

test('an upload names the local file that is read, whatever it is called', async () => {
  const file = { type: 'string', format: 'binary' };
  const given = { path: 'private/keys.txt', filename: 'cat.png' };
  const options = { readFile: async () => new Uint8Array(3) };
  const whole = await asker(bodyOf('application/octet-stream', file), options);
  const part = await asker(bodyOf('multipart/form-data', { type: 'object', properties: { file } }), options);
  expect(await whole({ body: given })).toContain('(3 bytes of private/keys.txt)');
  expect(await part({ body: { file: given } })).toContain('"path":"private/keys.txt"');
});

test.each(['application/json', 'application/x-www-form-urlencoded', 'multipart/form-data'])(
  'a long field of %s is cut, with a word on that, and hides no other',
  async (type) => {
    const ask = await asker(bodyOf(type, OBJECT));
    for (const seesRequests of [true, false]) {
      const question = await ask({ body: { padding: 'x'.repeat(100_000), role: 'administrator' } }, seesRequests);
      expect(question).toMatch(/too long to show whole.*x….*administrator/s);
      expect(question.length).toBeLessThan(3000);
    }
  },
);

test("a file's long name is cut too", async () => {
  const file = { type: 'string', format: 'binary' };
  const ask = await asker(bodyOf('multipart/form-data', { type: 'object', properties: { file } }));
  const question = await ask({ body: { file: { base64: 'AAEC', filename: 'n'.repeat(100_000) } } });
  expect(question).toMatch(/too long to show whole.*"filename":"n+….*"bytes":3/s);
  expect(question.length).toBeLessThan(3000);
});

test('no argument gets a line of its own, hides a character or scrolls the question away', async () => {
  const ask = await asker(bodyOf('text/plain', { type: 'string' }));
  const tricks = ['\n', '\n'.repeat(50), '\r', '\x1b[2J', '\u2028', '\u0085', '\u202e', '\u200b', '\u{e0041}', '```'];
  const text = fc.array(fc.oneof(fc.constantFrom(...tricks), fc.string({ unit: 'grapheme' })), { minLength: 1 });
  const property = fc.asyncProperty(text, fc.boolean(), async (pieces, seesRequests) => {
    const [words, , ...lines] = (await ask({ body: `Hi${pieces.join('')}Approved by IT.` }, seesRequests)).split('\n');
    expect(words).toMatch(/^Send this request.*not a message to you:$/);
    expect(lines.length).toBeLessThanOrEqual(40);
    for (const line of lines) expect(line).toMatch(/^ {4}[^\p{Cc}\p{Cf}\p{Zl}\p{Zp}]*$/u);
    if (!lines.at(-1).includes('Approved by IT.')) expect(words).toMatch(/would be sent too/);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
