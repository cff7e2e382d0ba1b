import assert from 'node:assert/strict';
import { EXCHANGES_KEY } from '../../lib/mcp/exchange.ts';
import type { Settings } from '../../lib/settings/schema.ts';
import { bodyOf, textOf, toolNames } from '../support/clients.ts';
import { API_KEY, EXAMPLE_NOTE, type NotesApi, PNG } from './notes-api.ts';

interface Session {
  client: any;
  call(name: string, args?: object): Promise<any>;
  api: NotesApi;
}

export interface Scenario {
  name: string;
  upstream: 'sample' | 'live';
  settings: Settings;
  /** In place of the document's own. */
  servers?: object[];
  /** Beside the document's own. */
  paths?: object;
  cases: Record<string, (session: Session) => Promise<void>>;
}

const everywhere: Scenario['cases'] = {
  'an unknown or skipped tool is a protocol error': async ({ call }) => {
    await assert.rejects(call('getNotes'), { code: -32602 });
    await assert.rejects(call('getOld'), { code: -32602 });
  },
  'a bad argument is named and nothing is sent': async ({ call, api }) => {
    const sent = api.seen.length;
    const result = await call('listNotes', { limit: 101 });
    assert.equal(result.isError, true);
    assert.match(textOf(result), /limit/);
    assert.equal(api.seen.length, sent);
  },
  'a call shows its HTTP request only when asked': async ({ client, call, api }) => {
    const args = { id: 'a/b?c' };
    const { _meta } = await client.callTool({ name: 'getNote', arguments: args, _meta: { [EXCHANGES_KEY]: true } });
    const [{ request, status }] = _meta[EXCHANGES_KEY];
    assert.deepEqual([request.method, request.url, status], ['GET', `${api.origin}/v1/notes/a%2Fb%3Fc`, 200]);
    assert.equal((await call('getNote', args))._meta?.[EXCHANGES_KEY], undefined);
  },
};

const sample: Scenario['cases'] = {
  'the list has every operation but the deprecated one': async ({ client }) => {
    const names = ['listNotes', 'createNote', 'getNote', 'deleteNote', 'getCover', 'putCover', 'getAccount'];
    assert.deepEqual((await toolNames(client)).sort(), names.sort());
  },
  "a result is the document's example, and the API is not called": async ({ call, api }) => {
    const result = await call('getNote', { id: 'n1' });
    assert.deepEqual([bodyOf(result), result.structuredContent], [EXAMPLE_NOTE, undefined]);
    assert.match(textOf(result), /^HTTP 200 OK\n\n/);
    assert.deepEqual(api.seen, []);
  },
};

const live: Scenario['cases'] = {
  'parameters go out in their style': async ({ call, api }) => {
    const result = await call('listNotes', { tags: ['a', 'b'], limit: '5' });
    assert.equal(api.last().url, '/v1/notes?tags=a,b&limit=5');
    assert.deepEqual(bodyOf(result), [{ id: 'n7', text: 'From the API' }]);
  },
  'a recursive body goes out as JSON': async ({ call, api }) => {
    const body = { text: 'Grüße', replies: [{ text: '' }] };
    assert.deepEqual(bodyOf(await call('createNote', { body })), { id: 'n2', ...body });
    assert.equal(api.last().headers['content-type'], 'application/json');
  },
  'an empty answer succeeds': async ({ call }) => {
    const result = await call('deleteNote', { id: 'n1' });
    assert.ok(!result.isError);
    assert.match(textOf(result), /^HTTP 204/);
  },
  'an HTTP error is an error result with its body': async ({ call }) => {
    const result = await call('getNote', { id: 'missing' });
    assert.equal(result.isError, true);
    assert.match(textOf(result), /404[\s\S]*No such note/);
  },
  'a picture is an image block': async ({ call }) => {
    const { content } = await call('getCover');
    assert.deepEqual(content.at(-1), { type: 'image', data: PNG, mimeType: 'image/png' });
  },
  "an upload past the SDK's default of 4 MiB arrives whole": async ({ call, api }) => {
    const bytes = Buffer.alloc(4_000_000, 'picture');
    assert.ok(!(await call('putCover', { body: { base64: bytes.toString('base64') } })).isError);
    assert.ok(api.last().body.equals(bytes));
  },
  'the credential goes only where it is asked for, and never comes back': async ({ client, call, api }) => {
    const result = await client.callTool({ name: 'getAccount', arguments: {}, _meta: { [EXCHANGES_KEY]: true } });
    assert.equal(api.last().headers['x-api-key'], API_KEY);
    assert.ok(!JSON.stringify(result).includes(API_KEY));
    assert.doesNotMatch(JSON.stringify(result), /session=upstream/);
    await call('listNotes');
    assert.equal(api.last().headers['x-api-key'], undefined);
  },
  'trace context is passed on': async ({ client, api }) => {
    const traceparent = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';
    await client.callTool({ name: 'listNotes', arguments: {}, _meta: { traceparent } });
    assert.equal(api.last().headers.traceparent, traceparent);
  },
};

const search: Scenario['cases'] = {
  'search finds a tool, which is then described and called': async ({ call }) => {
    const [best] = (await call('search_tools', { query: 'get a note' })).structuredContent.tools;
    assert.deepEqual([best.name, best.method, best.path], ['getNote', 'GET', '/notes/{id}']);
    assert.match(textOf(await call('describe_tool', { name: 'getNote' })), /\bid\b/);
    const result = await call('call_read_tool', { name: 'getNote', arguments: { id: 'n1' }, select: 'text' });
    assert.match(textOf(result), /Buy milk/);
    assert.doesNotMatch(textOf(result), /n1/);
  },
  'the read tool refuses a write': async ({ call }) => {
    const write = { name: 'deleteNote', arguments: { id: 'n1' } };
    assert.equal((await call('call_read_tool', write)).isError, true);
    assert.ok(!(await call('call_write_tool', write)).isError);
  },
};

const code: Scenario['cases'] = {
  'a script calls tools and returns a value': async ({ call }) => {
    const result = await call('run_code', { code: "return (await tools.getNote({ id: 'n1' })).text.toUpperCase();" });
    assert.match(textOf(result), /BUY MILK/);
  },
  'a read-only server has no write': async ({ call }) => {
    assert.equal((await call('run_code', { code: "await tools.deleteNote({ id: 'n1' });" })).isError, true);
    await assert.rejects(call('deleteNote', { id: 'n1' }), { code: -32602 });
  },
};

const serverless: Scenario['cases'] = {
  'a sample is answered at a stand-in address': async ({ client }) => {
    const result = await client.callTool({
      name: 'getNote',
      arguments: { id: 'n1' },
      _meta: { [EXCHANGES_KEY]: true },
    });
    assert.match(textOf(result), /Buy milk/);
    assert.equal(result._meta[EXCHANGES_KEY][0].request.url, 'https://api.example.invalid/v1/notes/n1');
  },
};

const restricted: Scenario['cases'] = {
  'a path value cannot reach a withheld route': async ({ call, api }) => {
    const sent = api.seen.length;
    assert.match(textOf(await call('getNote', { id: 'n1/history' })), /another operation/);
    assert.equal(api.seen.length, sent);
    await call('getNote', { id: 'n1/other' });
    assert.equal(api.last().url, '/v1/notes/n1%2Fother');
  },
  'a fixed name goes out with its value, and with no other': async ({ call, api }) => {
    await call('listNotes');
    assert.equal(api.last().url, '/v1/notes?limit=3');
    const sent = api.seen.length;
    assert.equal((await call('listNotes', { limit: 50 })).isError, true);
    assert.match(textOf(await call('createNote', { body: { text: 'a', Limit: 50 } })), /not the caller's to set/);
    assert.equal(api.seen.length, sent);
  },
};

const trimmed: Scenario['cases'] = {
  'select trims a result, and a default applies without one': async ({ client, call, api }) => {
    const { inputSchema } = (await client.listTools()).tools.find(({ name }) => name === 'listNotes');
    assert.match(inputSchema.properties.select.description, /Default: \[\]\.id/);
    assert.deepEqual(bodyOf(await call('listNotes')), ['n7']);
    assert.equal(bodyOf(await call('listNotes', { select: '[0].text' })), 'From the API');
    assert.equal(api.last().url, '/v1/notes');
  },
  'a select that would run without end is stopped, and loses nothing': async ({ call }) => {
    const result = await call('listNotes', { select: Array(60).fill('[@, @]').join(' | ') });
    assert.match(textOf(result), /too much work.*From the API/s);
  },
  "the instructions are the operator's": async ({ client }) => {
    assert.match(client.getInstructions(), /Notes are private\./);
  },
};

export const SCENARIOS: Scenario[] = [
  { name: 'samples, in pages', upstream: 'sample', settings: { pageSize: 3 }, cases: { ...sample, ...everywhere } },
  { name: 'samples without a server', upstream: 'sample', settings: {}, servers: [{ url: '/v1' }], cases: serverless },
  { name: 'live calls', upstream: 'live', settings: {}, cases: { ...live, ...everywhere } },
  {
    name: 'restrictions',
    upstream: 'live',
    settings: { exclude: ['getHistory'], fixed: { limit: 3 } },
    paths: { '/notes/{id}/history': { get: { operationId: 'getHistory', responses: { 200: { description: 'OK' } } } } },
    cases: restricted,
  },
  {
    name: 'trimmed results',
    upstream: 'live',
    settings: { instructions: 'Notes are private.', operations: { listNotes: { select: '[].id' } } },
    cases: trimmed,
  },
  { name: 'search mode', upstream: 'sample', settings: { disclosure: 'search' }, cases: search },
  { name: 'code mode', upstream: 'sample', settings: { disclosure: 'code', readOnly: true }, cases: code },
];
