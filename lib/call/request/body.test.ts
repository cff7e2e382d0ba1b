import { describe, expect, test } from 'vitest';
import { object, string } from '../../document/document.fixture.ts';
import { bodyOf, startApi } from '../api.fixture.ts';
import { MAX_UPLOAD_BYTES } from '../arguments/file-argument.ts';

const api = await startApi();
const FORM = 'application/x-www-form-urlencoded';
const binary = { type: 'string', format: 'binary' };

test.each([
  ['application/json', object(), { a: null, b: false, c: 0, d: '' }, '{"a":null,"b":false,"c":0,"d":""}'],
  ['application/json-patch+json', { type: 'array', items: object() }, [{ op: 'remove' }], '[{"op":"remove"}]'],
  ['application/json', { type: ['object', 'null'] }, null, 'null'],
  ['application/json', string, 'é', '"é"'],
  ['application/json', object(), JSON.parse('{"__proto__":{"a":1}}'), '{"__proto__":{"a":1}}'],
  ['text/plain', string, '', ''],
  ['application/xml', object({ a: string }), '<a>é</a>', '<a>é</a>'],
  [FORM, object(), { a: 'x y&z', b: [1, 2], c: false, d: { e: 1 } }, 'a=x%20y%26z&b=1&b=2&c=false&d=%7B%22e%22%3A1%7D'],
])('%s is sent as declared (%#)', async (type, schema, body, wire) => {
  const { sent } = await api.call(bodyOf(type, schema), { body });
  expect([sent.headers['content-type'], String(sent.body)]).toEqual([type, wire]);
});

test('an optional JSON object that is absent or null goes as {}', async () => {
  const sketch = {
    method: 'post',
    requestBody: { content: { 'application/json': { schema: object({ a: string }) } } },
  };
  for (const args of [{}, { body: null }]) {
    const { sent } = await api.call(sketch, args);
    expect([sent.headers['content-type'], String(sent.body)]).toEqual(['application/json', '{}']);
  }
});

test('DELETE carries its body', async () => {
  const { sent } = await api.call({ ...bodyOf('application/json', object()), method: 'delete' }, { body: { a: 1 } });
  expect(String(sent.body)).toBe('{"a":1}');
});

test('a form nests as Stripe reads it', async () => {
  const deep = { style: 'deepObject', explode: true };
  const sketch = bodyOf(FORM, object(), { encoding: { items: deep, metadata: deep, ids: { explode: false } } });
  const body = { items: [{ price: 'p1', quantity: 2 }], metadata: { order: '6' }, ids: [1, 2] };
  expect(decodeURIComponent(String((await api.call(sketch, { body })).sent.body))).toBe(
    'items[0][price]=p1&items[0][quantity]=2&metadata[order]=6&ids=1,2',
  );
});

test('a fixed field cannot be overridden, and an omitted one is refused', async () => {
  const settings = { fixed: { 'body.owner': 'acme' }, omit: ['body.admin'] };
  const sketch = { ...bodyOf('application/json', object({ owner: string, admin: string, name: string })), settings };
  const { sent } = await api.call(sketch, { body: { name: 'x', owner: 'other' } });
  expect(JSON.parse(String(sent.body))).toEqual({ name: 'x', owner: 'acme' });
  expect((await api.call(sketch, { body: { admin: 'yes' } })).all).toEqual([]);
});

describe('multipart', () => {
  const properties = {
    logo: binary,
    pages: { type: 'array', items: binary },
    plain: string,
    note: object({ text: string }),
    tags: { type: 'array', items: string },
  };
  const headers = { 'X-Kind': { schema: { const: 'logo' } } };
  const sketch = bodyOf('multipart/form-data', object(properties), {
    encoding: { logo: { contentType: 'image/png', headers } },
  });
  const formOf = ({ body, headers }) => new Response(body, { headers }).formData() as Promise<any>;

  test('carries files, fields, lists and JSON parts', async () => {
    const body = {
      logo: { base64: 'AP8NCg==', filename: 'lö.png' },
      pages: [
        { text: 'a', filename: 'a.csv' },
        { text: 'b', contentType: 'text/x-b' },
      ],
      plain: { text: 'a file in a plain string' },
      note: { text: 'data' },
      tags: ['x', 'y'],
    };
    const { sent } = await api.call(sketch, { body });
    const form = await formOf(sent);
    const logo = form.get('logo');
    expect([logo.name, logo.type, [...new Uint8Array(await logo.arrayBuffer())]]).toEqual([
      'lö.png',
      'image/png',
      [0, 255, 13, 10],
    ]);
    expect(form.getAll('pages').map(({ name, type }) => `${name} ${type}`)).toEqual([
      'a.csv text/csv',
      'pages text/x-b',
    ]);
    expect(await form.get('plain').text()).toBe('a file in a plain string');
    expect([form.get('note'), form.getAll('tags')]).toEqual(['{"text":"data"}', ['x', 'y']]);
    expect(String(sent.body)).toMatch(/X-Kind: logo\r\n[\s\S]*name="note"\r\nContent-Type: application\/json/);
  });

  test('no name or type can add a part header', async () => {
    const { sent } = await api.call(sketch, { body: { logo: { text: '', filename: 'a"\r\nX: 1' } } });
    expect(String(sent.body)).toContain('filename="a%22%0D%0AX: 1"\r\n');
    expect((await api.call(sketch, { body: { logo: { text: '', contentType: 'a/b\r\nX: 1' } } })).all).toEqual([]);
  });

  test.each([['aGk='], [{ filename: 'a' }], [{ base64: 'aGk=', text: 'hi' }], [{ base64: '*' }]])(
    '%j is no file',
    async (logo) => {
      const { text, all } = await api.call(sketch, { body: { logo } });
      expect([text, all]).toEqual([expect.stringMatching(/`body\.logo.*base64/), []]);
    },
  );
});

describe('raw bytes', () => {
  const sketch = bodyOf('image/*', binary);

  test('go exactly, under a real type', async () => {
    const { sent } = await api.call(sketch, { body: { base64: 'AP\n8=', filename: 'a.gif' } });
    expect([sent.headers['content-type'], [...sent.body]]).toEqual(['image/gif', [0, 255]]);
  });

  test('come from a path only where the server reads files', async () => {
    const args = { body: { path: 'pictures/a.png' } };
    expect((await api.call(sketch, args)).text).toContain('--files DIR');
    const { sent } = await api.call(sketch, args, { readFile: async (path) => Buffer.from(path) });
    expect([sent.headers['content-type'], String(sent.body)]).toEqual(['image/png', 'pictures/a.png']);
  });

  test('are refused past the limit', async () => {
    const readFile = async () => new Uint8Array(MAX_UPLOAD_BYTES + 1);
    expect((await api.call(sketch, { body: { path: 'a' } }, { readFile })).text).toContain('the limit is 32 MB');
  });
});
