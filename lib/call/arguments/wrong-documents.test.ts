import Ajv from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { inPath, integer, ref, string } from '../../document/document.fixture.ts';
import { widening } from '../../mapping/restrictions/widening.ts';
import { bodyOf, startApi, toolOf } from '../api.fixture.ts';
import { REFUSED_BY_DOCUMENT_KEY } from '../outcome.ts';

// Calls that a real API takes although its document says otherwise. Ajv stands for a client that validates arguments.

const api = await startApi();
const ajv = new Ajv({ strict: false });
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const closed = (properties, rest = {}) => object(properties, { additionalProperties: false, ...rest });
const list = (items) => ({ type: 'array', items });
const id = { ...integer, readOnly: true };
const schemas = {
  User: closed({ id, name: string }, { required: ['id', 'name'] }),
  Role: object({ name: string }),
  Node: object({ name: string, next: ref('Node'), children: list(ref('Node')) }, { required: ['name'] }),
  Lists: list(ref('Lists')),
};
const json = (schema, rest = {}) => ({
  ...bodyOf('application/json', schema),
  root: { components: { schemas } },
  ...rest,
});
const field = (schema, rest = {}) => json(object({ v: schema }), rest);
const listed = async (sketch) => (await toolOf(sketch, api.origin)).definition().inputSchema;

/** The body goes out as it came, with no note, and a client would have let it. */
async function expectSent(sketch, body, { byClient = true } = {}) {
  const { outcome, sent, text } = await api.call(sketch, { body });
  expect(outcome.notes, text).toEqual([]);
  expect(JSON.parse(String(sent.body))).toEqual(body);
  if (byClient) expect(ajv.validate(await listed(sketch), { body }), ajv.errorsText()).toBe(true);
}

describe('what was read can be sent back', () => {
  const user = { id: 7, name: 'a' };

  test.each([
    [ref('User'), user],
    [closed({ id }), { id: 7 }],
    [closed({ author: { ...ref('User'), readOnly: true } }), { author: user }],
    [closed({ authors: list(ref('User')) }), { authors: [user] }],
    [{ allOf: [ref('User'), closed({ age: id })] }, { ...user, age: 'unknown' }],
    [{ allOf: [object({ v: ref('User') }), object({ v: closed({ age: id }) })] }, { v: { ...user, age: 1 } }],
    [{ oneOf: [string, ref('User')] }, user],
    [object({ id }, { oneOf: [closed({ name: string })] }), user],
  ])('%j takes %j', async (schema, body) => {
    await expectSent(json(schema), body);
    expect(JSON.stringify(await listed(json(schema)))).not.toMatch(/"(id|age|author)"|read-only/);
  });

  test('an id alone refers to an object, and keeps its digits', async () => {
    await expectSent(field(ref('User')), { v: { id: 7 } }, { byClient: false });
    const { sent } = await api.call(field(ref('User')), { body: { v: { id: '9007199254740993' } } });
    expect(String(sent.body)).toBe('{"v":{"id":9007199254740993}}');
  });

  test('a nested object that was read lacks the fields that are only written', async () => {
    const account = object({ id, name: string, password: { ...string, writeOnly: true } }, { required: ['password'] });
    await expectSent(field(account), { v: user }, { byClient: false });
    expect((await api.call(field(account), { body: { v: { name: 'a' } } })).text).toContain(
      '`body.v.password`: missing',
    );
  });

  test('a closed object still refuses other fields, and a body still needs its own', async () => {
    const { text } = await api.call(json(ref('User')), { body: { id: 7, nmae: 'a' } });
    expect(text).toMatch(/`body.nmae`: no such field.*; expected name\.\n.*`body.name`: missing/);
  });

  test('unless it is omitted', async () => {
    const sketch = field(ref('User'), { settings: { omit: ['body.v.id'] } });
    expect((await api.call(sketch, { body: { v: user } })).text).toContain("`v.id` is not the caller's to set");
  });

  test('in a form', async () => {
    const schema = closed({ id, tags: { ...list(string), readOnly: true }, name: string });
    const { sent } = await api.call(bodyOf('application/x-www-form-urlencoded', schema), {
      body: { ...user, tags: [] },
    });
    expect(String(sent.body)).toBe('id=7&name=a');
  });
});

describe('a PATCH', () => {
  const patch = (schema) => json(schema, { method: 'patch' });
  const kinds = ['a', 'b'].map((kind) =>
    closed({ kind: { const: kind }, [kind]: string }, { required: ['kind', kind] }),
  );

  test.each([
    [ref('Node'), { next: { next: { name: null } }, children: null }],
    [object({ v: { enum: ['a'] }, w: string }, { required: ['w'], minProperties: 2 }), { v: null }],
    [object({ labels: { type: 'object', additionalProperties: string } }), { labels: { old: null } }],
    [{ allOf: [ref('User'), { required: ['name'] }] }, {}],
    [object({ v: { oneOf: kinds } }), { v: { b: null } }],
    [list(ref('Node')), [{ next: null }, { next: { name: null } }]],
  ])('of %j takes %j', (schema, body) => expectSent(patch(schema), body));

  test.each([{ omit: ['body.next.name'] }, { fixed: { 'body.next.name': 'a' } }])(
    'of a list clears nothing under %j',
    async (settings) => {
      const sketch = { ...patch(list(ref('Node'))), settings };
      expect((await api.call(sketch, { body: [{ name: 'b' }] })).all).toHaveLength(1);
      expect((await api.call(sketch, { body: [{}, { next: null }] })).text).toContain('would clear `next.name`');
    },
  );

  test.each([
    [patch(ref('Node')), { children: [{}] }, '`body.children[0].name`: missing'],
    [patch(ref('Node')), { children: [{ name: null }] }, 'expected a string, got null'],
    [patch(list(object({ op: string, path: string }, { required: ['op'] }))), [{}], '`body[0].op`: missing'],
    [json(ref('Node'), { method: 'put' }), {}, '`body.name`: missing'],
    [{ ...bodyOf('application/json-patch+json', list({ required: ['op'] })), method: 'patch' }, [{}], '`body[0].op`'],
  ])('leaves lists, steps and other methods as they are: %#', async (sketch, body, message) => {
    expect((await api.call(sketch, { body })).text).toContain(message);
  });
});

describe('a schema that contradicts itself accepts either reading, and is reported at its place', () => {
  const both = (one, other) => ({ allOf: [one, other] });

  test.each([
    [{ ...string, nullable: true, oneOf: [ref('Role')] }, ['a', { name: 'a' }, null], true, ''],
    [{ ...string, enum: ['a'], anyOf: [integer, ref('Role')] }, ['a', 1, {}], 'b', ''],
    [{ ...integer, enum: ['low'] }, ['low', 1], 'high', ''],
    [{ ...integer, enum: [1, 'all'] }, ['all', 1], 2, ''],
    [{ ...string, enum: ['a', null] }, ['a', null], 'b', ''],
    [{ ...string, const: true }, [true, 'a'], {}, ''],
    [{ ...string, properties: { a: string } }, ['a', { a: 'a' }], true, ''],
    [{ ...string, additionalProperties: string }, ['a', { a: 'a' }], true, ''],
    [{ type: 'object', items: string }, [{}, ['a']], true, ''],
    [both({ ...string, enum: ['a'] }, integer), ['a', 1], 'b', ''],
    [both(ref('Role'), { type: 'null' }), [{}, null], true, ''],
    [{ ...ref('User'), ...string }, ['a', { name: 'a' }], {}, ''],
    [both({ enum: ['a'] }, { const: 'b' }), ['a', 'b'], 'c', ''],
    [
      both(object({ a: string }), object({ a: ref('Role') })),
      [{ a: 'a' }, { a: {} }],
      { a: true },
      '/allOf/0/properties/a',
    ],
    [both(list(integer), list(ref('Role'))), [[1], [{}]], [true], '/allOf/0/items'],
    [closed({ a: string }, { required: ['b'] }), [{}, { b: 1 }], { c: 1 }, ''],
    [{ ...string, enum: ['abc'], maxLength: 1 }, ['abc', 'a'], 'ab', ''],
    [{ ...integer, minimum: 5, maximum: 1 }, [0, 9], true, ''],
    [both({ ...string, minLength: 3 }, { maxLength: 1 }), ['a', 'abc'], true, ''],
  ])('%j', async (schema, good, bad, place) => {
    for (const v of good) await expectSent(field(schema), { v });
    expect((await api.call(field(schema), { body: { v: bad } })).all).toEqual([]);
    const { catalog } = await toolOf(field(schema), api.origin);
    expect(catalog.diagnostics().flatMap(({ code, pointer }) => (code === 'invalid-schema' ? pointer : []))).toContain(
      `/paths/~1things/post/requestBody/content/application~1json/schema/properties/v${place}`,
    );
  });

  test.each([
    [{ ...string, enum: ['a'], default: 'b' }, 'c'],
    [{ ...integer, minimum: 1, default: 0 }, -1],
  ])('%j takes its own default', async (schema, bad) => {
    await expectSent(field(schema), { v: schema.default }, { byClient: false });
    expect((await api.call(field(schema), { body: { v: bad } })).all).toEqual([]);
    const { catalog } = await toolOf(field(schema), api.origin);
    expect(catalog.diagnostics().map(({ code }) => code)).toContain('invalid-schema');
  });

  test.each([
    { ...integer, minimum: 1, enum: [1], default: 1 },
    { type: 'object', oneOf: [ref('Role'), { required: ['a'] }] },
    { type: 'number', nullable: true, anyOf: [integer, { type: 'null' }], enum: [1, null] },
    { ...integer, enum: [1, 9], maximum: 5 },
    both({ type: 'number', minimum: 1 }, { ...integer, maximum: 1 }),
  ])('%j is no contradiction', async (schema) => {
    const { catalog } = await toolOf(field(schema), api.origin);
    expect(catalog.diagnostics().map(({ code }) => code)).not.toContain('invalid-schema');
  });
});

test.each([
  [string, 42, '"42"'],
  [string, 9007199254740993n, '"9007199254740993"'],
  [{ enum: ['1', 'true'] }, 1, '"1"'],
  [{ ...string, enum: [true] }, true, '"true"'],
  [list(string), 'a', '["a"]'],
  [list(string), '5', '["5"]'],
  [list(integer), '5', '[5]'],
  [list(ref('User')), { name: 'a' }, '[{"name":"a"}]'],
  [{ anyOf: [list(string), integer] }, '5', '5'],
  [{ anyOf: [list(string), { type: 'null' }] }, 5, '["5"]'],
  [string, 2 ** 53 + 2, undefined],
  [{ ...string, format: 'date-time' }, 1700000000, undefined],
  [list(ref('Role')), { roles: [{ name: 'a' }] }, undefined],
  [list(string), '["a"', undefined],
  [list(string), '', undefined],
  [{ ...list(string), minItems: 2 }, 'a', undefined],
  [ref('Lists'), 1, undefined],
])('under %j, %s goes as %s', async (schema, v, wire) => {
  const { sent } = await api.call(field(schema), { body: { v } });
  expect(sent && String(sent.body)).toBe(wire && `{"v":${wire}}`);
});

test('another preset lists and refuses as before', async () => {
  const sketch = json(ref('User'), { method: 'patch', settings: { preset: 'scalar' } });
  expect(await listed(sketch)).toMatchObject({ $defs: { User: { required: ['name'], additionalProperties: false } } });
  expect((await api.call(sketch, { body: { name: 5 } })).all).toEqual([]);
});

describe('an undeclared field is sent with a note', () => {
  const issue = object({ title: string, stats: string, phase: { allOf: [{ enum: ['open', 'closed'] }] }, id });
  const lead = (path) => `\`body${path}\` was sent, but the API does not document it and may have ignored it.`;

  test.each([
    [issue, { status: 'closed' }, [`${lead('.status')} Did you mean \`stats\`?`]],
    [issue, { condition: 'closed' }, [`${lead('.condition')} Did you mean \`phase\`?`]],
    [issue, { colour: 'red' }, [lead('.colour')]],
    [list(issue), [{ titel: 'a' }, { titel: 'b' }], [`${lead('[0].titel')} Did you mean \`title\`?`]],
    [
      { ...issue, additionalProperties: true },
      { Title: 'a', colour: 'red' },
      [`${lead('.Title')} Did you mean \`title\`?`],
    ],
    [issue, { id: 1 }, []],
    [{ ...issue, additionalProperties: string }, { titel: 'a' }, []],
    [object({ labels: { type: 'object' } }), { labels: { a: 1 } }, []],
    [{ anyOf: [issue, { type: 'object' }] }, { titel: 'a' }, []],
    [{ ...issue, oneOf: [ref('Role')] }, { name: 'a', title: 'a' }, []],
  ])('%#', async (schema, body, notes) => {
    const { outcome, sent, text } = await api.call(json(schema), { body });
    expect([outcome.notes, JSON.parse(String(sent.body))]).toEqual([notes, body]);
    for (const note of notes) expect(text).toContain(note);
  });
});

describe('validate: false', () => {
  const settings = { validate: false };
  const limit = { name: 'limit', in: 'query', required: true, schema: integer };

  test('sends values as they are given, and still reads JSON text and long numbers', async () => {
    const schema = closed({ a: string, b: integer, c: integer, d: list(string) }, { required: ['e'] });
    const body = '{"a":5,"b":"5","c":"9007199254740993","d":"x","other":null}';
    const { sent } = await api.call(json(schema, { settings }), { body });
    expect(String(sent.body)).toBe(body.replace('"9007199254740993"', '9007199254740993'));
  });

  test('lists and sends undeclared fields and bodies', async () => {
    await expectSent(json(closed({ name: string }), { settings }), { name: 'a', seriesId: 4 });
    await expectSent(json(closed({}), { settings }), { a: 1 });
    await expectSent({ method: 'post', settings: { operations: { act: settings } } }, [{ a: 1 }]);
    expect((await api.call({ method: 'post', settings }, { body: null })).sent.body).toHaveLength(0);
  });

  test('lists as prose the rules that a client would enforce', async () => {
    const kind = { ...string, enum: ['a', 'b'], maxLength: 1 };
    const schema = object({ kind, user: ref('User'), other: ref('User') }, { required: ['kind'] });
    const sketch = json(schema, { settings, parameters: [limit] });
    await expectSent(sketch, { kind: 'other', user: { age: 1 } });
    await expectSent(sketch, {});
    const withPath = await listed({ ...sketch, path: '/t/{id}', parameters: [inPath('id'), limit] });
    expect(withPath).toMatchObject({
      required: ['id'],
      description: expect.stringContaining('Documented: required "limit", "body".'),
      properties: {
        body: { properties: { kind: { ...string, description: 'Documented: enum "a", "b"; maxLength 1.' } } },
      },
    });
  });

  test('sends other arguments in the query', async () => {
    const sketch = { parameters: [limit], settings };
    const { sent, outcome } = await api.call(sketch, { cf_rack: 'a&b', ids: [1, 2], f: { a: 1 }, limt: 1, none: null });
    expect(decodeURI(sent.url)).toBe('/things?cf_rack=a%26b&ids=1&ids=2&f[a]=1&limt=1');
    expect(outcome.notes).toEqual([expect.stringMatching(/^`limt` was sent.*`limit`\?$/)]);
    expect(await listed(sketch)).toMatchObject({ additionalProperties: true });
  });

  test.each([
    [{ path: '/t/{id}', parameters: [inPath('id')], settings }, {}, '`id`: missing'],
    [{ settings }, { body: {} }, '`body`: no such argument'],
    [{ method: 'delete', settings }, { ids: [] }, 'an empty list'],
    [{ method: 'post', settings }, { body: { id: 2 ** 60 } }, 'too large'],
    [{ settings }, { method: 'delete' }, 'another operation'],
    [{ settings }, { Authorization: 'a' }, 'a credential'],
    [
      field(string, { settings: { ...settings, fixed: { body: { v: 'a' } } } }),
      { v: 'b' },
      'only the arguments that it lists',
    ],
    [field(string, { settings: { ...settings, omit: ['body'] } }), { body: {} }, '`body`: no such argument'],
    [{ settings: { ...settings, operations: { act: { validate: true } } } }, { a: 1 }, 'no such argument'],
  ])('still refuses %#', async (sketch, args, message) => {
    const { text, all } = await api.call(sketch, args);
    expect([text, all]).toEqual([expect.stringContaining(message), []]);
  });

  test.each([{ method: 'post' }, json(closed({ name: string }))])(
    'is suggested where a body is forbidden: %#',
    async (sketch) => {
      const tools = await Promise.all([sketch, { ...sketch, settings }].map((each) => toolOf(each, api.origin)));
      expect(tools.map(({ catalog }) => catalog.diagnostics().map(({ code }) => code))).toEqual([['strict-body'], []]);
    },
  );

  test('counts as wider access', async () => {
    const [on, off] = await Promise.all([{}, settings].map((each) => toolOf({ settings: each }, api.origin)));
    expect([widening(on.catalog, off.catalog), widening(off.catalog, on.catalog)]).toEqual([
      ['`validate` is off for act'],
      [],
    ]);
  });
});

describe('`fixed` adds a parameter only as `query:NAME`', () => {
  test.each([true, false])('with validate: %s', async (validate) => {
    await expect(toolOf({ settings: { validate, fixed: { fields: 'id' } } }, api.origin)).rejects.toThrow(
      '`query:fields`',
    );
    const settings = { validate, fixed: { 'query:fields': 'id' } };
    expect((await api.call({ settings })).sent.url).toBe('/things?fields=id');
    expect((await api.call({ settings }, { Fields: 'all' })).all).toEqual([]);
  });

  test("it fixes a declared one too, and an operation's own wins", async () => {
    const settings = { fixed: { 'query:fields': 'id' }, operations: { act: { fixed: { 'query:fields': 'name' } } } };
    for (const parameters of [[], [{ name: 'fields', in: 'query' }]]) {
      expect((await api.call({ parameters, settings })).sent.url).toBe('/things?fields=name');
      expect((await listed({ parameters, settings })).properties).toEqual({});
    }
  });
});

test.each([
  [{}, { body: { other: 1 } }, true],
  [{}, { body: {}, other: 1 }, true],
  [{ omit: ['body.v'] }, { body: { v: 'a' } }, false],
  [{ fixed: { 'body.v': 'a' } }, { body: { v: 'b' } }, false],
  [{ fixed: { 'query:org': 'a' } }, { body: {}, org: 'a' }, false],
  [{}, { body: {}, _method: 'DELETE' }, false],
  [{}, { body: {}, api_key: 'a' }, false],
  [{}, { body: { n: 1e18 } }, false],
])('under %j, a refusal of %j rests on the document alone: %s', async (settings, args, expected) => {
  const { result, text, all } = await api.call(json(closed({ v: string, n: integer }), { settings }), args);
  expect([all, result._meta[REFUSED_BY_DOCUMENT_KEY]]).toEqual([[], expected ? 'act' : undefined]);
  expect(text).not.toMatch(/validate|overlay/);
});

describe('null for a list or a map', () => {
  test.each([list(string), ref('Lists'), { type: 'object', additionalProperties: string }])(
    'is sent in an optional field: %j',
    (schema) => expectSent(field(schema), { v: null }, { byClient: false }),
  );

  test.each([
    ['a required one', json(object({ v: list(string) }, { required: ['v'] }))],
    ['an object', field(ref('Role'))],
    ['a form', bodyOf('application/x-www-form-urlencoded', object({ v: list(string) }))],
  ])('is refused in %s', async (_, sketch) => {
    expect((await api.call(sketch, { body: { v: null } })).text).toContain('got null');
  });
});

describe("an undeclared field in a DELETE's body", () => {
  const deleting = (settings = {}) =>
    json(object({ ids: list(string), reason: string }), { method: 'delete', settings });

  test.each([
    [{ id: 'a' }, '`body.id`: no such field (did you mean `ids`?)'],
    [{ id: 'a', reason: 'spam' }, 'did you mean `ids`?'],
    [{ messages: ['a'] }, 'expected ids, reason'],
  ])('is refused where the filter would be lost: %j', async (body, message) => {
    const { all, text, result } = await api.call(deleting(), { body });
    expect([all, text, result._meta[REFUSED_BY_DOCUMENT_KEY]]).toEqual([[], expect.stringContaining(message), 'act']);
  });

  test('is sent beside the declared ones, and without validation', async () => {
    expect((await api.call(deleting(), { body: { ids: ['a'], purge: true } })).outcome.write).toBe('done');
    expect((await api.call(deleting({ validate: false }), { body: { id: 'a' } })).outcome.write).toBe('done');
  });
});
