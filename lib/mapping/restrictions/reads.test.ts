import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { answering, startApi } from '../../call/api.fixture.ts';
import { callTool } from '../../call/call-tool.ts';
import { recordingTransport } from '../../call/transport.fixture.ts';
import { isWrite } from '../../call/write-status.ts';
import { createSurface } from '../../discovery/surface.ts';
import { exportOas2mcp } from '../../export/gateways/oas2mcp.ts';
import { lostRestrictions } from '../../export/lost-restrictions.ts';
import { pruneDocument } from '../../export/prune/prune-document.ts';
import { catalogOf, toolNames } from '../catalog.fixture.ts';
import { createCatalog } from '../create-catalog.ts';
import { compileRole } from './tool-access.ts';
import { widening } from './widening.ts';

const api = await startApi();
const hint = (readOnlyHint: boolean, more = {}) => ({ 'x-speakeasy-mcp': { readOnlyHint, ...more } });
const one = (method: string, fields: any, settings: any) =>
  catalogOf({ '/x': { [method]: { operationId: 'op', tags: ['t'], ...fields } } }, settings);

describe('one classification', () => {
  it.each([
    ['post', {}, {}, false],
    ['get', {}, {}, true],
    ['post', {}, { reads: ['op'] }, true],
    ['put', {}, { reads: ['tag:t'] }, true],
    ['post', {}, { reads: ['POST /*'], preset: 'oas2mcp' }, true],
    ['get', {}, { writes: ['GET /x'] }, false],
    ['get', {}, { writes: ['op'], preset: 'scalar' }, false],
    ['post', {}, { reads: ['op'], writes: ['*'] }, false],
    ['post', hint(true), {}, true],
    ['post', hint(true), { preset: 'oas2mcp' }, false],
    ['post', hint(true, { destructiveHint: true }), {}, false],
    ['post', hint(true, { destructiveHint: false }), { writes: ['op'] }, false],
    ['get', hint(false), {}, false],
    ['get', hint(false, { destructiveHint: true }), { reads: ['op'] }, true],
    ['post', { summary: 'Search things', operationId: 'searchThings' }, {}, false],
  ])('%s %j under %j is a read: %s', async (method, fields, settings: any, reads) => {
    const catalog = one(method, fields, settings);
    const [tool]: any = catalog.tools;
    const { readOnlyHint, destructiveHint } = tool.summary().annotations;
    expect([readOnlyHint, !isWrite(tool)]).toEqual([reads, reads]);
    if (settings.preset !== 'scalar') expect(destructiveHint === false).toBe(reads);
    expect(one(method, fields, { ...settings, readOnly: true }).tools).toHaveLength(reads ? 1 : 0);
    expect(compileRole({ claims: {}, readOnly: true }, catalog)(tool.operation)).toBe(reads);
  });

  it('decides what call_read_tool takes, and whether run_code is hinted as a read', async () => {
    const settings = { reads: ['documentsList'], writes: ['logout'] };
    const surface = createSurface([catalogOf(PATHS, { ...settings, disclosure: 'search' })], {});
    const sent: any[] = [];
    const invoke = (tool: any, args: any) => callTool(tool, args, { transport: recordingTransport(sent) });
    for (const name of ['documentsList', 'documentsDelete', 'logout'])
      await surface.call('call_read_tool', { name }, { invoke });
    expect(sent.map(({ url }) => url)).toEqual(['https://api.example.com/v1/documents.list']);

    const isHintedRead = (include: string[]) =>
      createSurface([catalogOf(PATHS, { ...settings, include, disclosure: 'code' })], { runCode: (() => {}) as any })
        .list()
        .find(({ name }) => name === 'run_code')?.annotations?.readOnlyHint;
    expect([isHintedRead(['documentsList']), isHintedRead(['logout'])]).toEqual([true, false]);
  });

  it('decides on retries and on the status of a write', async () => {
    const busy = answering('text/plain', 'busy', 503, { 'retry-after': '0' });
    const read = await api.call({ method: 'post', settings: { reads: ['act'], retries: 1 } }, {}, busy);
    expect([read.all.length, read.outcome.write]).toEqual([2, undefined]);
    const write = await api.call({ settings: { writes: ['act'], retries: 1 } }, {}, busy);
    expect([write.all.length, write.outcome.write]).toEqual([1, 'unknown']);
  });
});

describe('a read cannot be turned into a write', () => {
  it.each([
    ['post', { reads: ['act'] }],
    ['get', { writes: ['purge'] }],
  ])('by a path value of a %s', async (method, settings) => {
    const root = { paths: { '/things/purge': { [method]: { operationId: 'purge' } } } };
    const sketch = { method, path: '/things/{id}', root, settings };
    const { all, text } = await api.call(sketch, { id: 'purge' });
    expect([all, text]).toEqual([[], expect.stringContaining('`purge`, which may change data')]);
    expect((await api.call(sketch, { id: '7' })).sent.url).toBe('/things/7');
  });

  it('by a method override', async () => {
    const requestBody = { content: { 'application/json': { schema: { type: 'object' } } } };
    const sketch = { method: 'post', requestBody, settings: { reads: ['act'] } };
    expect((await api.call(sketch, { body: { _method: 'DELETE' } })).all).toEqual([]);
  });
});

const PATHS = {
  '/documents.list': { post: { operationId: 'documentsList', summary: 'List all documents' } },
  '/documents.delete': { post: { operationId: 'documentsDelete', summary: 'Delete a document' } },
  '/logout': { get: { operationId: 'logout' } },
};

describe('as a restriction', () => {
  it('an entry of `writes` that matches nothing stops the load, and one of `reads` warns', () => {
    expect(() => catalogOf(PATHS, { writes: ['logOut'] })).toThrow(
      /writes\.0: `logOut` matches no operation.*`logout`/,
    );
    for (const settings of [{ reads: ['nothing'] }, { writes: ['GET /admin*'] }])
      expect(catalogOf(PATHS, settings).earlyDiagnostics).toMatchObject([{ code: 'unmatched-setting' }]);
  });

  it('more reads widen access, and more writes do not', () => {
    const [plain, reads, writes] = [{}, { reads: ['documentsList'] }, { writes: ['logout'] }].map((settings) =>
      catalogOf(PATHS, settings),
    ) as any;
    expect(widening(plain, reads)).toEqual(['a write now counts as a read for documentsList']);
    expect(widening(writes, plain)).toEqual(['a write now counts as a read for logout']);
    expect(widening(one('post', {}, {}), one('post', hint(true), {}))).toHaveLength(1);
    expect([...widening(reads, plain), ...widening(plain, writes)]).toEqual([]);
    expect(lostRestrictions({ writes: ['logout'] }, {}, plain.document)).toHaveLength(1);
    expect(lostRestrictions({ readOnly: true }, { readOnly: true, reads: ['*'] }, plain.document)).toHaveLength(1);
  });

  it('a pruned bundle loads with the same reads', () => {
    const settings = { readOnly: true, reads: ['documentsList'], writes: ['logout'] };
    const pruned = createCatalog(pruneDocument({ catalog: catalogOf(PATHS, settings), settings } as any), settings);
    expect([toolNames(pruned), pruned.operations.length, pruned.earlyDiagnostics]).toEqual([['documentsList'], 1, []]);
  });

  it('pruning does not pass a route in `reads` to another of its shape', () => {
    const paths = { '/v1/{name}': { post: { operationId: 'a' } }, '/v1/{parent}': { post: { operationId: 'b' } } };
    const settings = { reads: ['POST /v1/{name}'], exclude: ['a'] };
    const pruned = createCatalog(pruneDocument({ catalog: catalogOf(paths, settings), settings } as any), settings);
    expect(pruned.tools.map(isWrite)).toEqual([true]);
  });

  it("a gateway's export says that it cannot carry them", () => {
    const settings = { reads: ['documentsList'], writes: ['logout'] };
    const warnings = exportOas2mcp({ catalog: catalogOf(PATHS, settings), settings } as any).warnings.join('\n');
    expect(warnings).toMatch(/these write: logout\.\n.*these only read: documentsList\./);
  });
});

describe('likely reads', () => {
  const suggested = (paths: any, settings = {}) =>
    catalogOf(paths, settings)
      .diagnostics()
      .find(({ code }) => code === 'likely-reads')?.message;

  it('come as a setting that can be pasted', () => {
    const setting = parse(suggested(PATHS, { readOnly: true })?.split('`')[1] ?? '');
    expect(toolNames(catalogOf(PATHS, { readOnly: true, ...setting }))).toEqual(['documentsList', 'logout']);
    expect(suggested(PATHS, setting)).toBeUndefined();
    expect(suggested(PATHS, { writes: ['documentsList'] })).toBeUndefined();
  });

  it.each([
    ['/documents.info', 'documentsInfo', 'Retrieve a document', true],
    ['/flows/filter', 'read_flows_flows_filter_post', 'Read Flows', true],
    ['/flow_runs/count', 'count_flow_runs_flow_runs_count_post', 'Count Flow Runs', true],
    ['/fileOperations.list', 'fileOperationsList', 'List all file operations', true],
    ['/v1/search', 'post-search', 'Search by title', true],
    ['/v1/users:batchGet', undefined, undefined, true],
    ['/#X-Amz-Target=Logs.DescribeStreams', 'DescribeStreams', undefined, true],
    ['/shelf/list', 'ShelfList', 'ShelfList lists all shelves.', true],
    ['/shelf/list', 'ShelfList', 'ShelfList creates a list.', false],
    ['/list', 'addList', 'Create a list', false],
    ['/filter', undefined, undefined, false],
    ['/messages/{id}/read', 'readMessage', 'Mark a message as read', false],
    ['/users/getOrCreate', undefined, undefined, false],
    ['/getToken', undefined, 'Get a token', false],
    ['/graphql', 'query', 'Query the API', false],
  ])('POST %s (%s, %s): %s', (path, operationId, summary, likely) => {
    expect(suggested({ [path]: { post: { operationId, summary } } }) !== undefined).toBe(likely);
  });
});
