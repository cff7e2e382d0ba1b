import { expect, test } from 'vitest';
import { previewCatalog } from '../../mapping/create-catalog.ts';
import { bodyOf, startApi, toolOf } from '../api.fixture.ts';
import { callTool } from '../call-tool.ts';

const api = await startApi();
const FORM = 'application/x-www-form-urlencoded';
const taking = (method: string, fields = {}) => ({
  method,
  parameters: [{ name: 'ids', in: 'query', schema: {}, ...fields }],
});

test.each([
  [taking('delete', { required: true }), { ids: [] }],
  [taking('get', { required: true }), { ids: {} }],
  [taking('delete'), { ids: [] }],
  [{ ...taking('get'), 'x-mcp': { readOnlyHint: false } }, { ids: [] }],
  [taking('delete', { explode: false }), { ids: [] }],
  [taking('delete'), { ids: [1, null] }],
  [taking('delete'), { ids: { status: null } }],
  [taking('delete'), { ids: { status: 'old', owners: [] } }],
  [taking('delete', { in: 'cookie' }), { ids: [] }],
  [taking('delete', { in: 'header' }), { ids: [] }],
  [bodyOf(FORM, { type: 'object' }), { body: { ids: [] } }],
  [bodyOf('multipart/form-data', { type: 'object' }), { body: { ids: [] } }],
])('a value that would vanish is refused (%#)', async (sketch, args) => {
  const { text, all } = await api.call(sketch, args);
  expect([text, all]).toEqual([expect.stringMatching(/ids`: an empty list or object/), []]);
});

test.each([
  [taking('get'), { ids: [] }, '/things'],
  [taking('delete'), { ids: null }, '/things'],
  [taking('delete'), { ids: { status: 'old', owner: null } }, '/things?status=old'],
  [
    taking('delete', { schema: undefined, content: { 'application/json': { schema: {} } } }),
    { ids: [] },
    '/things?ids=%5B%5D',
  ],
])('a read may lack an optional value, and null means none (%#)', async (sketch, args, url) => {
  expect((await api.call(sketch, args)).sent.url).toBe(url);
});

test('a number that JSON would print as null is refused where no schema names a type', async () => {
  const { text, all } = await api.call(bodyOf('application/json', {}), JSON.parse('{"body":{"limit":1e999}}'));
  expect([text, all]).toEqual([expect.stringContaining('`body.limit`'), []]);
});

test.each([{ fixed: { ids: [] } }, { operations: { act: { fixed: { ids: {} } } } }])(
  '%j stops the load, and the calls of an endpoint that was stored with it',
  async (settings) => {
    await expect(toolOf({ ...taking('delete'), settings }, api.origin)).rejects.toThrow('fixed.ids: An empty list');
    const [stored] = previewCatalog((await toolOf(taking('delete'), api.origin)).catalog.document, settings).tools;
    expect(await callTool(stored, {}, { transport: api.transport })).toMatchObject({ kind: 'refused' });
  },
);

test('a fixed empty list goes out where it can be written', async () => {
  const sketch = { ...taking('delete', { style: 'deepObject' }), settings: { fixed: { ids: [] } } };
  expect((await api.call(sketch)).sent.url).toBe('/things?ids=');
});

test('only an optional field may be left out in place of an empty list', async () => {
  const advice = async (required) =>
    (await api.call(bodyOf('multipart/form-data', { type: 'object', required }), { body: { tags: [] } })).text;
  expect(await advice([])).toContain('leave it out');
  expect(await advice(['tags'])).toMatch(/Give it a value\./);
});
