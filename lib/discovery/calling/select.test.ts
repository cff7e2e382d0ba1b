import { describe, expect, test } from 'vitest';
import { callTool } from '../../call/call-tool.ts';
import { query } from '../../document/document.fixture.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { selectArgument } from '../../mapping/select-argument.ts';
import { namesOf, textOf } from '../library.fixture.ts';
import { createSurface } from '../surface.ts';

const PAGE = {
  items: [
    { id: 1, name: 'a' },
    { id: 2, name: 'b' },
  ],
  next: 'c2',
};
const content = (schema, type = 'application/json') => ({ content: { [type]: { schema } } });

/** One operation named `t`, which is answered with `body`. */
function api({ method = 'get', settings = {}, body = PAGE, status = 200, ...operation }: any = {}) {
  const paths = { '/x': { [method]: { operationId: 't', responses: { 200: { description: 'OK' } }, ...operation } } };
  const document = {
    openapi: '3.1.0',
    info: { title: 'A', version: '1' },
    servers: [{ url: 'https://a.example' }],
    paths,
  };
  const catalog = createCatalog(document, settings);
  const surface = createSurface([catalog]);
  const urls = [];
  const transport = async ({ url }) => {
    urls.push(url);
    const isText = typeof body === 'string';
    const headers = { 'content-type': isText ? 'text/csv' : 'application/json' };
    return { status, headers, body: new TextEncoder().encode(isText ? body : JSON.stringify(body)) };
  };
  const invoke = (tool, args) => callTool(tool, args, { transport });
  const call = (args, name = 't'): Promise<any> => surface.call(name, args, { invoke });
  const listed: any = surface.list()[0].inputSchema.properties;
  return { tool: catalog.tools[0], surface, urls, call, listed, text: async (args) => textOf(await call(args)) };
}

describe('which tools are listed with select', () => {
  test.each([
    ['a GET without a response schema', {}, true],
    ['a GET that claims to have no body', { responses: { 204: { description: '' } } }, true],
    ['a POST that answers 200', { method: 'post' }, true],
    ['a POST that creates', { method: 'post', responses: { 201: { description: '' } } }, false],
    ['a PUT', { method: 'put' }, false],
    ['a HEAD', { method: 'head' }, false],
    ['a picture', { responses: { 200: content({}, 'image/png') } }, false],
  ])('%s', (_, operation, isListed) => {
    const { listed, tool, surface } = api(operation);
    expect('select' in listed).toBe(isListed);
    expect(surface.instructions().includes('JMESPath')).toBe(isListed);
    expect(selectArgument(tool)).toBe('select');
  });

  test.each(['oas2mcp', 'arion', 'scalar'])('none under %s', async (preset) => {
    const { listed, tool } = api({ settings: { preset, disclosure: 'all' } });
    expect([listed, selectArgument(tool)]).toEqual([{}, undefined]);
  });
});

describe('select on a listed tool', () => {
  test('trims the result, also where it is not listed, and is never sent', async () => {
    for (const method of ['get', 'put']) {
      const { text, urls } = api({ method });
      expect(await text({ select: 'items[].id' })).toBe('HTTP 200 OK\n\n[1,2]');
      expect(await text('{"select":"next"}')).toBe('HTTP 200 OK\n\n"c2"');
      expect(await text({ select: null })).toContain(JSON.stringify(PAGE));
      expect(new Set(urls)).toEqual(new Set(['https://a.example/x']));
    }
  });

  test.each(['id,name', ['id'], 'lenght(items)', 'let $a = items in $a'])('%j sends nothing', async (select) => {
    const { call, urls } = api({ method: 'post' });
    const result = await call({ select });
    expect([result.isError, urls]).toEqual([true, []]);
    expect(textOf(result)).toContain('items[].{id: id, name: name}');
  });

  test.each(['select', '$select'])("leaves the API's own %s alone", async (name) => {
    const { text, urls, listed } = api({ parameters: [query(name)] });
    expect(Object.keys(listed)).toEqual(['select', 'jmespath']);
    expect(await text({ select: 'id', jmespath: 'next' })).toBe('HTTP 200 OK\n\n"c2"');
    expect(new URL(urls[0]).searchParams.get(name)).toBe('id');
  });

  test('in search mode, notes say select although the API has one too', async () => {
    const settings = { disclosure: 'search', operations: { t: { select: 'next' } } };
    const { call } = api({ parameters: [query('select')], settings });
    const text = async (input) => textOf(await call({ name: 't', ...input }, 'call_read_tool'));
    expect(await text({})).toContain('pass select: "@"');
    expect(await text({ select: 'id,name' })).toMatch(/^select is not valid.*own select goes inside "arguments"/s);
    expect(await text({ arguments: { jmespath: 'id,name' } })).toMatch(/^jmespath is not valid/);
  });

  test("the next page has the select, and not the client's own argument", async () => {
    const { surface, tool } = api({ parameters: [query('cursor')] });
    const body = new TextEncoder().encode('{"items":[1],"next_cursor":"c2"}');
    const transport = async () => ({ status: 200, headers: { 'content-type': 'application/json' }, body });
    const invoke = () => callTool(tool, {}, { transport });
    const result = await surface.call('t', { select: 'items', wait_for_previous: true }, { invoke });
    expect(textOf(result)).toContain('call again with {"cursor":"c2","select":"items"}');
  });

  test.each([{ fixed: { select: 'id' } }, { omit: ['select'] }])('does not take the place of %j', async (settings) => {
    const { call, urls, listed } = api({ parameters: [query('select')], settings });
    expect(Object.keys(listed)).toEqual(['jmespath']);
    expect([(await call({ select: 'secret' })).isError, urls]).toEqual([true, []]);
  });

  test("a write's response is not lost to wrong field names", async () => {
    expect(await api({ method: 'post' }).text({ select: '{id: id}' })).toContain(JSON.stringify(PAGE));
  });

  test('slices of a text join up, wherever they part', async () => {
    const body = 'id,face\n1,😀😀\n2,é\n';
    const { call } = api({ body });
    const slice = async (select) => (await call({ select })).content[0].text.replace('HTTP 200 OK\n\n', '');
    for (let at = 1; at < body.length; at++) {
      const parts = [await slice(`[:${at}]`), await slice(`[${at}:]`)];
      expect(parts.join('')).toBe(body);
      expect(parts.every((part) => part.isWellFormed())).toBe(true);
    }
    expect(await slice('split(@, `"\\n"`)[?starts_with(@, \'2\')]')).toBe('["2,é"]');
    expect(textOf(await call({ select: '[900:]' }))).toContain(`The text has ${body.length} characters.`);
    expect(textOf(await call({ select: '[].id' }))).toMatch(/not JSON.*2,é/s);
  });

  test('what it picks fits the outputSchema', async () => {
    const responses = { 200: content({ type: 'object', properties: { next: { type: 'string' } } }) };
    const { call } = api({ responses, settings: { outputSchema: true } });
    const structured = async (select) => (await call({ select })).structuredContent;
    expect(await structured('{next: next}')).toEqual({ next: 'c2' });
    expect(await structured('items[].id')).toEqual({ result: [1, 2] });
    expect(await structured('{next: items[].id}')).toEqual({ selected: { next: [1, 2] } });
  });
});

describe('a default select', () => {
  const preset = (select, more = {}) => ({ operations: { t: { select } }, ...more });

  test('applies, says so, and gives way to the call', async () => {
    const { text, listed } = api({ settings: preset('items[].id') });
    expect(listed.select.description).toBe('JMESPath; @ gives everything. Default: items[].id');
    expect(await text({})).toMatch(/default select was applied: items\[\].id\n.*select: "@".\s+\[1,2\]/);
    expect(await text({ select: 'next' })).toBe('HTTP 200 OK\n\n"c2"');
    expect(await text({ select: '@' })).toBe(`HTTP 200 OK\n\n${JSON.stringify(PAGE)}`);
  });

  test('applies in search mode and under any preset', async () => {
    const { call, surface } = api({ settings: preset('next', { preset: 'oas2mcp', disclosure: 'search' }) });
    expect(namesOf(surface.list())).not.toContain('t');
    expect(textOf(await call({ name: 't' }, 'call_read_tool'))).not.toContain('items');
    expect(textOf(await call({ name: 't', select: '@' }, 'call_read_tool'))).toContain('items');
  });

  test('never hides an error or a response of another shape, nor asks for a write again', async () => {
    expect(await api({ settings: preset('next'), status: 404 }).text({})).toContain('"items"');
    expect(await api({ settings: preset('data[].id') }).text({})).toMatch(/matched nothing.*"items"/s);
    expect(await api({ settings: preset('next'), method: 'put' }).text({})).not.toContain('"@"');
  });

  test.each(['items[', 'lenght(items)', ' '])('%j is an error in the settings', (select) => {
    expect(() => api({ settings: preset(select) })).toThrow(/^operations\.t\.select: /);
  });
});
