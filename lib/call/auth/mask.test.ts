import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { string } from '../../document/document.fixture.ts';
import { createGateway } from '../../mcp/gateway.ts';
import { createThreadRunner } from '../../sandbox/thread-runner.ts';
import { answering, bodyOf, sendJson, startApi, toolOf } from '../api.fixture.ts';
import { createMask, MASK, MASK_NOTE } from './mask.ts';

const api = await startApi();
const securitySchemes = {
  basic: { type: 'http', scheme: 'basic' },
  key: { type: 'apiKey', in: 'query', name: 'appid' },
};
const root = { components: { securitySchemes }, security: [{ basic: [] }, { key: [] }] };
const having = (secret: string) => ({
  credentials: (scheme, part) =>
    part === 'value' && (scheme === 'basic') === secret.includes(':') ? secret : undefined,
});
const read = (secret: string, body: string, type = 'application/json', status = 200, headers = {}) =>
  api.call({ root }, {}, { ...having(secret), ...answering(type, body, status, headers) });

test.each([
  ['postgres:postgres', '{"engine":"postgresql","owner":"postgres","image":"postgres:16","postgres":true}'],
  ['postgres:postgres', '{"key":"postgres_db","about":"Runs on postgres."}'],
  ['1234', '{"id":1234,"ids":["1234",12345],"price":1234.50,"key":0.1234}'],
  ['1234', '{"monkey":1234,"spin":1234,"sort_key":1234,"token_count":1234,"key":1,"ids":[1,1234]}'],
  ['postgres:postgres', '{"auth_user":"postgres","author":"postgres","secretName":"postgres"}'],
  ['postgres:postgres', '{"image":"postgres:postgres16"}'],
  ['dev-key', '{"name":"dev-key-rotation","other":"my-dev-key"}'],
  ['me:true', '{"active":true}'],
  ['u003d', '{"key":"a\\u003d"}'],
  ['me:hunter2x', '{"name":"hunter2xl"}'],
])('with the credential %s, ordinary data stays as it is: %s', async (secret, body) => {
  const { outcome } = await read(secret, body, undefined, 200, { 'x-total-count': '1234' });
  expect([outcome.body.text, outcome.headers['x-total-count'], outcome.notes]).toEqual([body, '1234', []]);
});

test.each([
  ['postgres:postgres', '{"user":"postgres", "dbPassword": "postgres"}', '{"user":"postgres", "dbPassword": "#"}'],
  ['postgres:postgres', '["postgres://postgres:postgres@db"]', '["postgres://#@db"]'],
  ['postgres:postgres', `{"seen":"Basic ${btoa('postgres:postgres')}"}`, '{"seen":"Basic #"}'],
  ['1234', '{"id":1234,"api_key":1234,"n":1.10}', '{"id":1234,"api_key":"#","n":1.10}'],
  ['1234', '{"next":"/a?page=1234&appid=1234"}', '{"next":"/a?page=1234&appid=#"}'],
  ['1234', '[{"name":"appid","value":"1234"},{"appid":["1234"]}]', '[{"name":"appid","value":"#"},{"appid":["#"]}]'],
  ['1234', '{"raw":"{\\"token\\":\\"1234\\"}"}', '{"raw":"{\\"token\\":\\"#\\"}"}'],
  ['me:hunter2x', '{"echo":"a\\nhunter2x"}', '{"echo":"a\\n#"}'],
  ['8273645190', '{"a":"8273645190 is wrong","b":"/u_8273645190.json"}', '{"a":"# is wrong","b":"/u_#.json"}'],
  ['qzkfmwpxhdlrtvb', '{"id":"qzkfmwpxhdlrtvb","self":"/qzkfmwpxhdlrtvb/a"}', '{"id":"#","self":"/#/a"}'],
  ['qzkfmwpx', '["qzkfmwpx"]', '["#"]'],
  ['dev-key', '["dev-key"]', '["#"]'],
  ['1234', '["Invalid API key provided: 1234"]', '["Invalid API key provided: #"]'],
  ['1234', '{"api_keys": ["abc", 5, "1234"],"key_value":1234}', '{"api_keys": ["abc", 5, "#"],"key_value":"#"}'],
  ['bob:sunshine', '{"pw":"sunshine","password_plain":"sunshine"}', '{"pw":"#","password_plain":"#"}'],
  ['123456789012', '[123456789012]', '["#"]'],
  ['k7f3a9c41d2e8', '{"xk7f3a9c41d2e8":1}', '{"x#":1}'],
])('the credential %s is masked in %s, and the result says so', async (secret, body, shown) => {
  const { outcome, text } = await read(secret, body);
  expect(outcome.body).toMatchObject({ kind: 'json', text: shown.replaceAll('#', MASK) });
  expect(text).toContain(MASK_NOTE);
});

test.each([
  ['application/json', 401, '{"id":1234,"error":"1234 is wrong"}', '{"id":1234,"error":"# is wrong"}'],
  ['application/xml', 200, '<a><id>1234</id><key>1234</key></a>', '<a><id>1234</id><key>#</key></a>'],
  ['application/x-ndjson', 200, '{"id":1234}\n{"key":"1234"}', '{"id":1234}\n{"key":"#"}'],
  ['text/plain', 200, 'a%3D1234, 12345', 'a%3D#, 12345'],
])('an ordinary secret in %s with status %i', async (type, status, body, shown) => {
  expect((await read('1234', body, type, status)).outcome.body.text).toBe(shown.replaceAll('#', MASK));
});

test('a secret in the path of a Link is masked', async () => {
  const link = (key: string) => `</v1/${key}/items?page=2>; rel=next`;
  const { outcome } = await read('qzkfmwpxhdlrtvb', '{}', undefined, 200, { link: link('qzkfmwpxhdlrtvb') });
  expect(outcome.headers.link).toBe(link(MASK));
});

test('any JSON stays valid under any secret, and a secret under its name is gone', () => {
  const secrets = fc.oneof(
    fc.string({ minLength: 4, unit: 'grapheme', maxLength: 20 }),
    fc.string({ minLength: 4, unit: fc.constantFrom(...'12.e-"\\,:[n') }),
    fc.constantFrom('true', 'null', '1234'),
  );
  fc.assert(
    fc.property(secrets, fc.jsonValue(), fc.constantFrom('named', 'anywhere'), (secret, data, reach) => {
      const text = JSON.stringify([data, Number(secret), `x${secret}`, { password: secret }]);
      expect(JSON.parse(createMask([secret]).json(text, reach))[3]).toEqual({ password: MASK });
    }),
    { seed: 9, numRuns: 2000 },
  );
});

describe('a mask', () => {
  test.each([
    ['body', bodyOf('application/json', {}), { body: { dsn: `pg://a:${MASK.toLowerCase()}@db` } }],
    ['body', bodyOf('application/octet-stream', {}), { body: { base64: btoa(`key=${MASK}`) } }],
    ['URL', { method: 'delete', parameters: [{ name: 'q', in: 'query', schema: string }] }, { q: MASK }],
    ['x-a header', { method: 'put', parameters: [{ name: 'X-A', in: 'header', schema: string }] }, { 'X-A': MASK }],
  ])('does not go out in the %s of a write', async (place, sketch, args) => {
    const { text, all, outcome } = await api.call(sketch, args);
    expect([text, all, outcome.write]).toEqual([expect.stringContaining(`${place} holds ${MASK}`), [], 'not_sent']);
  });

  test('is not the word REDACTED', async () => {
    const body = { name: 'REDACTED', text: 'The name was [REDACTED].' };
    expect(String((await api.call(bodyOf('application/json', {}), { body })).sent.body)).toBe(JSON.stringify(body));
  });

  test('is reported for a script, which cannot write it back', async () => {
    await api.call({}, {}, { answer: (_, response) => sendJson(response, { password: 'postgres' }) });
    const { method, ...save } = bodyOf('application/json', {});
    const paths = { '/save': { [method]: { operationId: 'save', ...save } } };
    const { catalog } = await toolOf({ root: { ...root, paths }, settings: { disclosure: 'code' } }, api.origin);
    const gateway = createGateway([{ catalog, transport: api.transport }], { runCode: createThreadRunner() });
    const code = 'return await tools.save({ body: await tools.act() }).catch((error) => error.write)';
    const { content } = await gateway.call('run_code', { code }, having('postgres:postgres'));
    expect(content).toMatchObject([{ text: expect.stringContaining(MASK_NOTE) }]);
    expect(content[0].text).toMatch(/\n\n"not_sent"$/);
    expect(api.last().method).toBe('GET');
  });
});
