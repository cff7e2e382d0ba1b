import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { jsonBody, object, query, string } from '../../document/document.fixture.ts';
import { loadDocument } from '../../document/load.ts';
import { toolNames } from '../catalog.fixture.ts';
import { createCatalog, previewCatalog } from '../create-catalog.ts';
import { NOTHING_REVIEWED, parseLock, recordsFor } from './lock-file.ts';
import { lockText } from './lock-text.ts';
import { recordSource } from './record.ts';
import { addPurge, renameTenant, SHOP_SETTINGS, SHOP_TOOLS, shop } from './shop.fixture.ts';
import { createLock, whatWaits } from './waiting.ts';

const FIXTURE = readFileSync(new URL('fixtures/toolwright-v1.lock', import.meta.url), 'utf8');

function textOf(document = shop(), settings: any = SHOP_SETTINGS, options = {}) {
  return lockText([{ document: 'shop.json', ...recordSource(createCatalog(document, settings), options) }]);
}

async function under(text: string, document, settings: any = SHOP_SETTINGS, options = {}) {
  const [record] = await parseLock(text);
  return createCatalog(document, settings, undefined, createLock(record, options));
}

/** A lost restriction ends with `!`. */
function waiting({ skipped }) {
  const lines = ({ operation, reasons = [] }) =>
    reasons.map(({ text, losesRestriction }) => `${operation.rawName}: ${text}${losesRestriction ? '!' : ''}`);
  return skipped.flatMap(lines);
}

function moved(paths, from: string, to: string) {
  paths[to] = paths[from];
  delete paths[from];
}

describe('the rule', () => {
  test.each<[string, (paths, document) => unknown, string[]]>([
    ['nothing', () => {}, []],
    ['a new operation', addPurge, ['purgeOrders: it was not served before']],
    ['a fixed argument with a new name', renameTenant, ['listOrders: `tenant` in `fixed` no longer holds!']],
    [
      'an omitted field with a new name',
      (paths) => (paths['/orders'].post.requestBody = jsonBody(object({ rebate: string }))),
      ['createOrder: `body.discount` in `omit` no longer holds!'],
    ],
    [
      'the id under which a field is omitted',
      (paths) => (paths['/orders'].post.operationId = 'addOrder'),
      ['addOrder: `body.discount` in `omit` no longer holds!'],
    ],
    [
      'an excluded id',
      (paths) => (paths['/orders/{id}'].delete.operationId = 'dropOrder'),
      ['dropOrder: `deleteOrder` in `exclude` no longer matches it!'],
    ],
    [
      'an excluded tag',
      (paths) => (paths['/audit'].delete.tags = ['orders']),
      ['wipeAudit: `tag:admin` in `exclude` no longer matches it!'],
    ],
    ['a route', (paths) => moved(paths, '/customers', '/people'), ['listCustomers: it was GET /customers']],
    ['a placeholder', (paths) => moved(paths, '/orders/{id}', '/orders/{orderId}'), []],
    [
      'a method',
      (paths) => moved(paths['/customers'], 'get', 'post'),
      ['listCustomers: it was GET /customers', 'listCustomers: a read is now a write'],
    ],
    [
      'one server',
      (paths) => (paths['/health'].servers = [{ url: 'https://other.example.com' }]),
      ['get_health: its server changed from https://api.example.com/v1 to https://other.example.com'],
    ],
  ])('after a change to %s', async (_, change, want) => {
    const catalog = await under(FIXTURE, shop(change));
    expect(waiting(catalog)).toEqual(want);
    const fromCatalogs = whatWaits(previewCatalog(shop(), SHOP_SETTINGS), previewCatalog(shop(change), SHOP_SETTINGS));
    expect(waiting({ skipped: fromCatalogs })).toEqual(want);
  });

  test('a tool waits when an argument that an overlay hid is back', async () => {
    const remove = (target: string) => ({ target, remove: true, 'x-toolwright-optional': true });
    const actions = [
      remove("$..parameters[?@.name == 'tenant']"),
      remove('$.components.schemas.Order.properties.cost'),
    ];
    const text = JSON.stringify({ overlay: '1.0.0', info: { title: 'Hide', version: '1' }, actions });
    async function corrected(schema: string, change?) {
      const document = shop((paths, document) => {
        document.components = { schemas: { [schema]: object({ sku: string, cost: string }) } };
        paths['/orders'].post.requestBody = jsonBody(object({ order: { $ref: `#/components/schemas/${schema}` } }));
        change?.(paths);
      });
      return (await loadDocument(JSON.stringify(document), { overlays: [{ name: 'hide.json', text }] })).document;
    }
    const lock = textOf(await corrected('Order'), {});
    const waits = async (...args: [string, unknown?]) => waiting(await under(lock, await corrected(...args), {}));
    expect(await waits('Order', (paths) => paths['/orders'].get.parameters.push(query('limit')))).toEqual([]);
    expect(await waits('Order', renameTenant)).toEqual([
      'listOrders: an overlay no longer hides one of its arguments!',
    ]);
    expect(await waits('Purchase')).toEqual(['createOrder: an overlay no longer hides one of its arguments!']);
    expect(lock).not.toMatch(/tenant|cost/);
  });

  test('a fixed parameter that is still declared is checked without planning its tool', () => {
    const catalog = createCatalog(shop(), { fixed: { tenant: 'acme' } });
    const unplanned = catalog.tools.map(({ operation }) => ({ operation }) as any);
    expect(createLock(recordSource(catalog)).review(catalog, unplanned).waiting).toEqual([]);
  });

  test('tools keep their names, until the settings name them otherwise', async () => {
    const next = shop((paths) => {
      paths['/customers'].get.operationId = 'allCustomers';
      paths['/a'] = { get: { operationId: 'getOrder' } };
    });
    expect(toolNames(await under(FIXTURE, next))).toEqual(SHOP_TOOLS);
    const renamed = await under(FIXTURE, shop(), { ...SHOP_SETTINGS, rename: ['^list=all'] });
    expect(toolNames(renamed)).toContain('allOrders');
  });

  test('only an entry that the lock knew may match nothing', async () => {
    const load = (more) => under(FIXTURE, shop(), { ...SHOP_SETTINGS, ...more });
    await expect(load({ exclude: ['getOrdr'] })).rejects.toThrow('`getOrdr` matches no operation');
    await expect(load({ omit: ['tennant'] })).rejects.toThrow('`tennant` matches no argument');
    await expect(load({ fixed: { tenant: [] } })).rejects.toThrow('An empty list');
  });

  test('settings may restrict more at once, and less once that is accepted', async () => {
    const load = async (more) => waiting(await under(FIXTURE, shop(), { ...SHOP_SETTINGS, ...more }));
    expect(await load({ writes: ['getOrder'], fixed: { tenant: 'other' }, validate: false })).toEqual([]);
    expect(await load({ exclude: ['tag:admin'] })).toEqual(['deleteOrder: it was not served before']);
    expect(await load({ reads: ['createOrder'] })).toEqual(['createOrder: a write now counts as a read']);
  });

  test("the operator's own address is theirs to change", async () => {
    const elsewhere = shop(undefined, 'https://other.example.com/v1');
    expect((await under(FIXTURE, elsewhere)).tools).toEqual([]);
    const settings = { ...SHOP_SETTINGS, baseUrl: 'https://staging.example.com' };
    expect(toolNames(await under(FIXTURE, elsewhere, settings))).toEqual(SHOP_TOOLS);
    const relative = textOf(shop(undefined, '/v1'));
    expect((await under(relative, shop(undefined, '/v2'), settings)).tools).toEqual([]);
    const home = { home: 'https://other.example.com' };
    expect(toolNames(await under(relative, elsewhere, SHOP_SETTINGS, home))).toEqual(SHOP_TOOLS);
  });

  test('a tool waits when its client secret would go elsewhere', async () => {
    const withToken = (tokenUrl) =>
      shop((paths, document) => {
        document.components = {
          securitySchemes: { app: { type: 'oauth2', flows: { clientCredentials: { tokenUrl } } } },
        };
        paths['/health'].get.security = [{ app: [] }];
      });
    const text = textOf(withToken('https://id.example.com/token'));
    expect(waiting(await under(text, withToken('https://id.example.com/v2/token')))).toEqual([]);
    expect(waiting(await under(text, withToken('https://other.example.com/token')))).toEqual([
      'get_health: its OAuth credentials would go to https://other.example.com',
    ]);
  });

  test('a tool waits when people would sign in elsewhere, unless the lock is older than that', async () => {
    const at = (origin) =>
      shop((paths, document) => {
        document.components = {
          securitySchemes: { id: { type: 'openIdConnect', openIdConnectUrl: `${origin}/meta` } },
        };
        paths['/health'].get.security = [{ id: [] }];
      });
    const text = readFileSync(new URL('fixtures/toolwright-v1-sign-in.lock', import.meta.url), 'utf8');
    expect(textOf(at('https://id.example.com'))).toBe(text);
    expect(waiting(await under(text, at('https://id.example.com')))).toEqual([]);
    const moved = ['get_health: its OAuth credentials would go to https://other.example.com'];
    for (const lock of [text, textOf(at(''))])
      expect(waiting(await under(lock, at('https://other.example.com')))).toEqual(moved);
    expect(waiting(await under(FIXTURE, at('https://id.example.com')))).toEqual([]);
  });

  test('a tool waits when a new tag would give it to another role', async () => {
    const options = { roles: [{ claims: {}, exclude: ['tag:orders'] }] };
    const next = shop((paths) => (paths['/orders/{id}'].get.tags = ['public']));
    expect(waiting(await under(FIXTURE, next))).toEqual([]);
    expect(waiting(await under(FIXTURE, next, SHOP_SETTINGS, options))).toEqual([
      'getOrder: `roles.0` would now grant it!',
    ]);
  });
});

describe('the file', () => {
  test('is the same for any order of the document', () => {
    const reversed = shop((paths, document) => (document.paths = Object.fromEntries(Object.entries(paths).reverse())));
    expect(textOf()).toBe(FIXTURE);
    expect(textOf(reversed)).toBe(FIXTURE);
  });

  test('holds no value, no secret and no excluded route', () => {
    const settings = { ...SHOP_SETTINGS, baseUrl: 'https://inner.example.com/hidden' };
    const text = textOf(
      shop(undefined, 'https://me:hunter2@api.example.com/bot1234567890abcdef/v1?key=hunter2'),
      settings,
    );
    expect(text).toContain('server: https://api.example.com/*/v1\n');
    expect(text).not.toMatch(/acme|hunter2|inner|hidden|audit/i);
  });

  test("a document's odd names stay text, on one line each", async () => {
    const ids = ['1.10', 'no', 'a\n=======\nb', '{x}: [y], #z', '__proto__', 'é'];
    const paths = Object.fromEntries(ids.map((id, at) => [`/${at}: #${id}`, { get: { operationId: id, tags: [id] } }]));
    const text = textOf({ ...shop(), paths }, {});
    expect(text.split('tools:\n')[1].trimEnd().split('\n')).toHaveLength(ids.length);
    expect((await under(text, { ...shop(), paths }, {})).tools).toHaveLength(ids.length);
  });

  test('reads the same with CRLF and a BOM', async () => {
    expect(await parseLock(`\uFEFF${FIXTURE.replaceAll('\n', '\r\n')}`)).toEqual(await parseLock(FIXTURE));
  });

  test.each([
    ['', 'It is empty'],
    [FIXTURE.replace('    tools:', '<<<<<<< HEAD\r\n    tools:'), 'marks a merge conflict'],
    [FIXTURE.replace('version: 1', 'version: 2\nmore: 1'), 'It has version 2'],
    [FIXTURE.replace('fixed:', 'fixd:'), 'fixd'],
    [`${FIXTURE}      GET /orders: {id: listOrders}\n`, 'GET /orders'],
    [`${FIXTURE}      GET /more: {id: listOrders}\n`, 'Two tools are called listOrders'],
  ])('is refused when damaged (%#)', (text, message) => expect(parseLock(text)).rejects.toThrow(message));

  test('allows no more when it is cut short anywhere', async () => {
    const next = shop(renameTenant);
    for (let length = 0; length < FIXTURE.length; length++) {
      const catalog = await under(FIXTURE.slice(0, length), next).catch(() => ({ tools: [] }));
      expect(toolNames(catalog)).not.toContain('listOrders');
    }
  });

  test('knows a source whose namespace or document has changed', () => {
    const record = (document, namespace?) => ({ ...NOTHING_REVIEWED, document, namespace });
    const lock = [record('a.json', 'a'), record('b.json'), record('c.json')];
    const labels = [
      { document: 'c.json', namespace: 'c' },
      { document: 'b2.json' },
      { document: 'a2.json', namespace: 'a' },
    ];
    expect(recordsFor(lock, labels)).toEqual(lock.toReversed());
    expect(recordsFor([lock[0]], labels)).toEqual([NOTHING_REVIEWED, NOTHING_REVIEWED, lock[0]]);
  });
});
