import { describe, expect, test, vi } from 'vitest';
import { header, inPath, jsonBody, object, query, ref } from '../../document/document.fixture.ts';
import { pruneDocument } from '../../export/prune/prune-document.ts';
import { catalogOf, toolNames } from '../catalog.fixture.ts';
import { createCatalog, previewCatalog } from '../create-catalog.ts';
import { MappedTool } from '../tool.ts';
import { entryMark, PRUNED_MARK } from './usage.ts';

const id = [inPath('id')];
const PATHS = {
  '/repos': {
    get: { operationId: 'repos/list', tags: ['Repos'], parameters: [query('tenant'), header('Authorization')] },
    post: { operationId: 'createRepo', requestBody: jsonBody({ type: 'object', properties: { private: {} } }) },
  },
  '/repos/{id}': { delete: { operationId: 'deleteRepo', tags: ['admin'], parameters: [...id, query('force')] } },
  '/repos/{id}/keys': { get: { operationId: 'listKeys', parameters: id } },
};

describe('a restriction that matches nothing', () => {
  test.each([
    [{ exclude: ['repoDelete'] }, 'exclude.0', 'deleteRepo'],
    [{ exclude: ['repos_list'] }, 'exclude.0', 'repos/list'],
    [{ exclude: ['n_deleteRepo'], namespace: 'n' }, 'exclude.0', 'deleteRepo'],
    [{ exclude: ['listKeys', 'delete /repos/{repo}'] }, 'exclude.1', 'DELETE /repos/{id}'],
    [{ exclude: ['delete *'] }, 'exclude.0', 'DELETE /repos/{id}'],
    [{ exclude: ['tag:admins'] }, 'exclude.0', 'tag:admin'],
    [{ fixed: { tenants: 'a' } }, 'fixed.tenants', 'tenant'],
    [{ fixed: { private: true } }, 'fixed.private', 'body.private'],
    [{ omit: ['body.privat'] }, 'omit.0', 'body.private'],
    [{ operations: { repoDelete: { omit: ['force'] } } }, 'operations.repoDelete', 'deleteRepo'],
    [{ operations: { deleteRepo: { fixed: { forced: false } } } }, 'operations.deleteRepo.fixed.forced', 'force'],
    [{ operations: { 'DELETE /repos/{x}': { omit: ['forced'] } } }, 'operations.DELETE /repos/{x}.omit.0', 'force'],
  ])('%j stops the load and names its successor', (settings: any, path, successor) => {
    expect(() => catalogOf(PATHS, settings)).toThrow(`${path}: `);
    expect(() => catalogOf(PATHS, settings)).toThrow(`\`${successor}\``);
  });

  test.each([
    { exclude: ['TRACE *', 're:^purge'] },
    { include: ['gone', 'listKeys'], operations: { gone: { name: 'a' } } },
    { exclude: ['deleteRepo'], fixed: { force: false } },
    { readOnly: true, omit: ['body.private'], exclude: ['createRepo'] },
    { readOnly: true, operations: { deleteRepo: { omit: ['force'] } } },
    { omit: ['Authorization'] },
  ])('%j is no mistake', (settings) => {
    expect(catalogOf(PATHS, settings).unmatched()).toEqual([]);
  });

  test.each([
    ['repoDelete', { get: 'repoGet', delete: 'repoRemove' }, 'repoRemove'],
    ['repoDelete', { get: 'repoGet', delete: 'wipe' }, undefined],
    ['setOwner', { get: 'getOwner', put: 'setOwnerV2' }, 'setOwnerV2'],
    ['DELETE /repositories', { get: 'a' }, undefined],
  ])('the successor of %s is no operation that does something else', (entry, ids, successor) => {
    const item = Object.fromEntries(Object.entries(ids).map(([method, operationId]) => [method, { operationId }]));
    const catalog = previewCatalog(catalogOf({ '/repositories': item }).document, { exclude: [entry] });
    expect(catalog.unmatched().map((each) => each.successor)).toEqual([successor]);
  });

  test('after a reload, names the operation at the same route', () => {
    const settings = { exclude: ['wipe'] };
    const earlier = catalogOf({ '/repos/{repo}': { delete: { operationId: 'wipe' } } }, settings);
    expect(() => createCatalog(catalogOf(PATHS).document, settings, earlier)).toThrow('is now `deleteRepo`');
  });

  test('is forgiven in a bundle of the first release, unless it was added later', () => {
    const settings = { exclude: ['gone'], operations: { deleteRepo: { omit: ['typo'] } } };
    const marks = [entryMark('exclude', 'gone'), entryMark('operations', 'deleteRepo')];
    const document = { ...catalogOf(PATHS).document, [PRUNED_MARK]: marks };
    expect(createCatalog(document, settings).tools).toHaveLength(4);
    expect(() => createCatalog(document, { exclude: ['gone', 'other'] })).toThrow('exclude.1');
    const later = { operations: { ...settings.operations, listKeys: { fixed: { typo: 1 } } } };
    expect(() => createCatalog(document, later)).toThrow('operations.listKeys.fixed.typo');
    expect(() =>
      createCatalog(pruneDocument({ catalog: createCatalog(document, settings), settings }), settings),
    ).not.toThrow();
  });

  test('is not forgiven under a tool of a new bundle', () => {
    const settings = { operations: { deleteRepo: { omit: ['force'] } } };
    const document = pruneDocument({ catalog: catalogOf(PATHS, settings), settings });
    expect(() => createCatalog(document, { operations: { deleteRepo: { omit: ['typo'] } } })).toThrow('omit.0');
  });

  test('is left to the caller of a preview', () => {
    const catalog = previewCatalog(catalogOf(PATHS).document, { exclude: ['repoDelete'] });
    expect(catalog.unmatched()).toMatchObject([{ path: ['exclude', 0], successor: 'deleteRepo' }]);
  });

  test('is ruled out without planning the other operations', () => {
    const plain = { post: { parameters: [query('page')], requestBody: jsonBody(ref('Plain')) } };
    const paths = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`/things${at}`, plain]));
    const components = { schemas: { Plain: { type: 'object', properties: { name: {} } } } };
    const plan = vi.spyOn(MappedTool.prototype, 'plan');
    catalogOf({ ...paths, ...PATHS }, { fixed: { force: false }, omit: ['body.private'] }, { components });
    expect(plan).toHaveBeenCalledTimes(2);
    plan.mockRestore();
  });
});

describe("an operation's own entry for an undeclared field", () => {
  const USER = object({
    isAdmin: {},
    user_role: {},
    note: {},
    id: { readOnly: true },
    meta: object({ team: {} }),
    limits: object({ seats: {} }, { additionalProperties: false }),
    labels: { type: 'object' },
  });
  const paths = (schema) => ({ '/users': { post: { operationId: 'add', requestBody: jsonBody(schema) } } });
  const omitting = (...omit) => ({ operations: { add: { omit } } });

  test.each([
    ['body.is_admin', '`body.isAdmin`'],
    ['body.role', '`body.user_role`'],
    ['body.nose', '`body.note`'],
    ['body.meta.taem', '`body.meta.team`'],
    ['body.mtea.team', '`body.meta.team`'],
    ['body.limits.disk', 'matches no argument'],
  ])('%s stops the load', (entry, message) => {
    expect(() => catalogOf(paths(USER), omitting(entry))).toThrow(message);
  });

  test.each([
    [['body.code'], 1],
    [['body.meta.owner'], 1],
    [['body.role', 'body.user_role'], 1],
    [['body.labels.team'], 0],
    [['body.id'], 0],
  ])('%j applies, with %i warning', (entries, count) => {
    const { earlyDiagnostics } = catalogOf(paths(USER), omitting(...entries));
    expect(earlyDiagnostics.map(({ message }) => message)).toEqual(
      Array(count).fill(expect.stringContaining('applies')),
    );
  });

  test('stops a reload if the field was declared until then', () => {
    const settings = omitting('body.rank');
    const now = catalogOf(paths(USER), settings);
    expect(() => createCatalog(now.document, settings, catalogOf(paths(object({ rank: {} })), settings))).toThrow(
      'omit.0',
    );
    expect(createCatalog(now.document, settings, now).tools).toHaveLength(1);
  });
});

describe("a route's placeholder names", () => {
  test('are ignored in a bundle of the first release too', () => {
    const exclude = ['DELETE /repos/{repoId}'];
    const document = { ...catalogOf(PATHS).document, [PRUNED_MARK]: [entryMark('exclude', exclude[0])] };
    expect(toolNames(createCatalog(document, { exclude }))).not.toContain('deleteRepo');
  });

  test.each([
    [{ exclude: ['DELETE /repos/{repoId}'] }, ['repos_list', 'createRepo', 'listKeys']],
    [{ exclude: ['* /repos/{repoId}*'] }, ['repos_list', 'createRepo']],
    [{ include: ['GET /repos/{repoId}/keys'] }, ['listKeys']],
    [{ include: ['GET /repos/{repoId}/*'] }, ['listKeys']],
    [{ include: ['*{secret}*'] }, []],
  ])('are ignored in %j', (settings, want) => {
    expect(toolNames(catalogOf(PATHS, settings))).toEqual(want);
  });

  test("are ignored under `operations`, where a route's entry adds to the raw name's", () => {
    const operations = { 'DELETE /repos/{repoId}': { omit: ['force'] }, deleteRepo: { omit: [], fixed: { id: '7' } } };
    const tool = catalogOf(PATHS, { operations }).byName.get('deleteRepo');
    expect(tool?.definition().inputSchema.properties).toEqual({});
  });

  test.each([
    [{ include: ['GET /v1/{name}'] }, ['get']],
    [{ exclude: ['GET /v1/{name}'] }, ['list']],
    [{ include: ['GET /v1/{other}'] }, []],
    [{ exclude: ['GET /v1/{other}'] }, []],
  ])('still tell twin routes apart, and a doubt withholds both: %j', (settings, want) => {
    const twins = { '/v1/{name}': { get: { operationId: 'get' } }, '/v1/{parent}': { get: { operationId: 'list' } } };
    expect(toolNames(catalogOf(twins, settings))).toEqual(want);
  });
});
