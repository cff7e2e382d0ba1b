import { describe, expect, test } from 'vitest';
import { list, object, string } from '../../document/document.fixture.ts';
import { catalogOf } from '../../mapping/catalog.fixture.ts';
import { bodyOf, startApi, toolOf } from '../api.fixture.ts';

const api = await startApi();
const JSON_TYPE = 'application/json';
const FORM = 'application/x-www-form-urlencoded';
const inQuery = (name: string, schema: any = string, more = {}) => ({ name, in: 'query', schema, ...more });
const deep = { style: 'deepObject', explode: true };
const own = (settings) => ({ operations: { act: settings } });

/** Another operation that declares the names, so that a source-wide entry matches something. */
const root = {
  paths: {
    '/other': {
      post: {
        parameters: [inQuery('tenant')],
        requestBody: bodyOf(JSON_TYPE, object({ owner: string, user_id: string, meta: object({ team: string }) }))
          .requestBody,
      },
    },
  },
};

async function expectRefused(sketch, args) {
  const { text, all } = await api.call({ root, ...sketch }, args);
  expect([text, all]).toEqual([expect.stringContaining("is not the caller's to set"), []]);
}

async function bodySent(sketch, body) {
  const { sent, text } = await api.call({ root, ...sketch }, { body });
  return sent ? JSON.parse(String(sent.body)) : text;
}

describe('a parameter', () => {
  const filter = inQuery('filter', object());

  test.each([
    [[filter], own({ omit: ['admin'] }), { filter: { admin: 1 } }],
    [[filter], { fixed: { tenant: 'a' } }, { filter: { Tenant: 'b' } }],
    [[filter, inQuery('tenant')], { fixed: { tenant: 'a' } }, { filter: { tenant: { 0: 'b' } } }],
    [[filter, inQuery('$top')], { omit: ['top'] }, { filter: { $top: 1 } }],
    [[filter, inQuery('user_id')], { omit: ['user_id'] }, { filter: { userId: 1 } }],
    [[inQuery('q', string, { allowReserved: true })], { omit: ['tenant'] }, { q: 'a;tenant' }],
    [[inQuery('f', object(), deep)], own({ omit: ['f.admin'] }), { f: { Admin: 1 } }],
  ])('cannot carry a pinned name (%#)', (parameters, settings, args) => expectRefused({ parameters, settings }, args));

  test('in another letter case is fixed too, unless the operation declares both', async () => {
    const settings = { fixed: { tenant: 'a' } };
    expect((await api.call({ parameters: [inQuery('Tenant')], settings })).sent.url).toBe('/things?Tenant=a');
    const both = { parameters: [inQuery('tenant'), inQuery('Tenant')], settings };
    expect((await api.call(both, { Tenant: 'b' })).sent.url).toBe('/things?tenant=a&Tenant=b');
  });

  test.each([
    [{}, 'team', '/things?q=x&team=ops'],
    [deep, 'f.team', '/things?f[q]=x&f[team]=ops'],
    [deep, 'f[team]', '/things?f[q]=x&f[team]=ops'],
  ])('has a declared key fixed, and no longer lists it (%#)', async (style, key, url) => {
    const schema = object({ team: string, q: string }, { required: ['team'] });
    const sketch = { parameters: [inQuery('f', schema, style)], settings: { fixed: { [key]: 'ops' } } };
    expect(decodeURIComponent((await api.call(sketch, { f: { q: 'x' } })).sent.url)).toBe(url);
    const tool = await toolOf(sketch, api.origin);
    expect([tool.definition().inputSchema.properties, tool.catalog.diagnostics()]).toEqual([
      { f: object({ q: string }) },
      [],
    ]);
  });

  test('and a body are one set of names', async () => {
    const sketch = {
      ...bodyOf(FORM, object({ owner: string, note: string })),
      parameters: [filter, inQuery('tenant')],
    };
    await expectRefused({ ...sketch, settings: { fixed: { tenant: 'a' } } }, { body: { tenant: 'b' } });
    await expectRefused({ ...sketch, settings: { omit: ['body.owner'] } }, { body: {}, filter: { owner: 'b' } });
  });

  test('and a declared field of its name take only the fixed value', async () => {
    const sketch = { ...bodyOf(JSON_TYPE, object({ tenant: string })), parameters: [inQuery('tenant')] };
    const [asParameter, asField] = [{ fixed: { tenant: 'a' } }, { fixed: { 'body.tenant': 'a' } }];
    await expectRefused({ ...sketch, settings: asParameter }, { body: { tenant: 'b' } });
    await expectRefused({ ...sketch, settings: asField }, { tenant: 'b' });
    await expectRefused({ ...bodyOf(JSON_TYPE, object()), settings: asParameter }, { body: { tenant: 'b' } });
    expect(await bodySent({ ...sketch, settings: asParameter }, { tenant: 'a' })).toEqual({ tenant: 'a' });
    expect((await api.call({ ...sketch, settings: asField }, { tenant: 'a' })).sent.url).toBe('/things?tenant=a');
  });

  test('of another operation leaves a declared field to the caller', async () => {
    const sketch = { ...bodyOf(JSON_TYPE, object({ tenant: string })), settings: { fixed: { tenant: 'a' } } };
    expect(await bodySent(sketch, { tenant: 'b' })).toEqual({ tenant: 'b' });
  });
});

describe('a body', () => {
  const settings = { fixed: { 'body.owner': 'acme', 'body.meta.team': 'ops' }, omit: ['body.user_id'] };
  const declared = object({ owner: string, meta: object({ team: string }) });
  const patch = bodyOf('application/json-patch+json', list(object()));

  test.each([
    [bodyOf(JSON_TYPE, declared), { Owner: 'x' }],
    [bodyOf(JSON_TYPE, declared), { userId: 'x' }],
    [bodyOf(JSON_TYPE, declared), { Meta: null }],
    [bodyOf(JSON_TYPE, object()), { owner: 'x' }],
    [bodyOf(JSON_TYPE, list(object())), [{}, { user_id: 1 }]],
    [bodyOf(JSON_TYPE, string), '{"\\u006fwner":"x"}'],
    [bodyOf(JSON_TYPE, object()), { meta: '{"team":"x","team":"ops"}' }],
    [bodyOf(JSON_TYPE, object()), { meta: '{"team":"x","team":"ops","a":"\\u003a"}' }],
    [bodyOf(FORM, declared), { 'meta[team]': 'x' }],
    [bodyOf(FORM, object()), { meta: '<team>x</team>' }],
    [bodyOf(FORM, object()), { meta: '<a:team b="c">x</a:team>' }],
    [bodyOf(JSON_TYPE, string), "{'Owner' /* lenient */ : 'x'}"],
    [bodyOf(FORM, declared, { encoding: { meta: { explode: true } } }), { team: 'x' }],
    [bodyOf('multipart/form-data', object()), { meta: { base64: 'e30=' } }],
    [patch, [{ op: 'replace', path: '/owner', value: 'x' }]],
    [patch, [{ op: 'remove', path: '/meta' }]],
    [patch, [{ op: 'move', from: '/owner', path: '/note' }]],
    [bodyOf(JSON_TYPE, object()), { Operations: [{ op: 'Replace', path: 'meta[type eq "a"].team', value: 'x' }] }],
    [bodyOf(JSON_TYPE, { format: 'binary' }), { text: '{"owner":"x"}', contentType: 'text/plain' }],
    [bodyOf('image/png', undefined), { text: '<a/>', contentType: 'application/xml' }],
  ])('cannot carry a pinned field (%#)', (sketch, body) => expectRefused({ ...sketch, settings }, { body }));

  test.each([
    [object(), { owner: 'acme', note: { owner: 'x' } }],
    [object({ userId: string }), { userId: 'x' }],
    [list(string), ['[draft] a note', '{', '[draft] owner: me']],
    [string, '[urgent] ask the owner about C:\\users'],
    [list({}), ['[draft] homeowners: all']],
    [
      list(object()),
      [
        { op: 'test', path: '/owner', value: 'x' },
        { op: 'add', path: '/meta/note', value: 1 },
      ],
    ],
  ])('that sets no pinned field goes as it is (%#)', async (schema, body) => {
    expect(await bodySent({ ...bodyOf(JSON_TYPE, schema), settings }, body)).toEqual(body);
  });

  test('has a field fixed in each item of a list, and in each branch of a union', async () => {
    const item = object({ owner: string, name: string }, { required: ['owner'] });
    const fixed = (schema, key) => ({ ...bodyOf(JSON_TYPE, schema), settings: { fixed: { [key]: 'acme' } } });
    const [given, want] = [
      [{ name: 'a' }, { owner: 'x' }],
      [{ name: 'a', owner: 'acme' }, { owner: 'acme' }],
    ];
    expect(await bodySent(fixed(list(item), 'body.owner'), given)).toEqual(want);
    expect(await bodySent(fixed({ oneOf: [item, list(item)] }, 'body.owner'), given)).toEqual(want);
    expect(await bodySent(fixed({ oneOf: [item, list(item)] }, 'body.owner'), {})).toEqual({ owner: 'acme' });
    const nested = fixed(object({ items: list(item) }), 'body.items.owner');
    expect(await bodySent(nested, { items: given })).toEqual({ items: want });
    expect(await bodySent(nested, {})).toEqual({});
  });

  test("takes an operation's fixed field inside an object that the source omits", async () => {
    const sketch = {
      ...bodyOf(JSON_TYPE, declared),
      settings: { omit: ['body.meta'], ...own({ fixed: { 'body.meta.team': 'ops' } }) },
    };
    expect(await bodySent(sketch, {})).toEqual({ meta: { team: 'ops' } });
  });

  test('that is an upload goes untouched', async () => {
    const sketch = { ...bodyOf('application/octet-stream', undefined), settings, root };
    expect(String((await api.call(sketch, { body: { text: '{"owner":"x"}' } })).sent.body)).toBe('{"owner":"x"}');
  });

  test.each([
    ['application/xml', undefined, { omit: ['body.owner'] }, false],
    ['application/x-ndjson', string, { omit: ['body.owner'] }, false],
    ['application/octet-stream', declared, { omit: ['body.owner'] }, false],
    ['image/png', undefined, own({ omit: ['body.owner'] }), false],
    [JSON_TYPE, { format: 'binary' }, own({ fixed: { 'body.owner': 'a' } }), false],
    ['image/png', undefined, { omit: ['body.owner'] }, true],
    ['text/plain', string, { omit: ['body.owner'] }, true],
    ['application/xml', declared, { omit: ['tenant'] }, true],
    ['application/xml', declared, { omit: ['body.owner'], ...own({ fixed: { body: '<a/>' } }) }, true],
  ])('of %s is withheld if it cannot be checked (%#)', (type, schema, chosen, isServed) => {
    const post = { operationId: 'act', requestBody: bodyOf(type, schema).requestBody };
    const catalog = catalogOf({ '/things': { post }, ...root.paths }, chosen);
    const said = catalog.earlyDiagnostics.some(({ message }) => message.includes('cannot be enforced'));
    expect([catalog.byName.has('act'), said]).toEqual([isServed, !isServed]);
  });
});
