import { expect, test } from 'vitest';
import { catalogOf, toolOf } from './catalog.fixture.ts';
import { plainText } from './plain-text.ts';

test.each([
  ['See [the docs](https://example.com/a_(b)) **now**.', 'See the docs now.'],
  ['<p>One <code>a</code></p> <ul> <li> <p>x &amp; y</p> </li> </ul>', 'One `a`\n\n- x & y'],
  ['## Title\r\n\r\n\r\n> [!NOTE]\n> Careful', 'Title\n\nNOTE: Careful'],
  ['Use `**/*.ts` or `<b>` as List<Pet> for <owner>', 'Use `**/*.ts` or `<b>` as List<Pet> for <owner>'],
  ['projects/*/topics/* and 2 * 3 * 4, __proto__', 'projects/*/topics/* and 2 * 3 * 4, __proto__'],
  ['```json\n{\n  "a": 1\n}\n```', '{\n  "a": 1\n}'],
  ['Matches [a-z]([-a-z0-9]*[a-z0-9])? or [a](?:b)', 'Matches [a-z]([-a-z0-9]*[a-z0-9])? or [a](?:b)'],
  ['See [a](errors#x), [b](https://example.com/?q=a+[b]) and [c](#d)', 'See a, b and c'],
  ['<b>Run</b> FROM <table> as <a>:<code>', 'Run FROM <table> as <a>:<code>'],
  ['a | b\n--- | ---\n1 | 2', 'a | b\n1 | 2'],
])('plainText(%j)', (markup, want) => {
  expect(plainText(markup)).toBe(want);
});

test.each([
  [{ summary: 'List\npets', description: 'All of them.' }, 'List pets', 'List\npets\n\nAll of them.'],
  [{ summary: 'List pets.', description: 'List pets, newest first.' }, 'List pets.', 'List pets, newest first.'],
  [{ summary: 'Get user', description: 'Get username rules.' }, 'Get user', 'Get user\n\nGet username rules.'],
  [{}, undefined, 'POST /things'],
  [{ summary: 'Old', 'x-speakeasy-mcp': { title: 'New', description: 'Better.' } }, 'New', 'Better.'],
])('%j has the title %j and the description %j', (operation, title, description) => {
  const { definition } = toolOf(operation);
  expect([definition.title, definition.description]).toEqual([title, description]);
});

test('settings beat extensions, which beat the operationId', () => {
  const operation = { 'x-gram': { name: 'from_gram', description: 'Gram.' } };
  expect(toolOf(operation).definition.name).toBe('from_gram');
  const settings = { operations: { op: { name: 'mine', description: '*Mine*' } } };
  expect(toolOf(operation, { settings }).definition).toMatchObject({ name: 'mine', description: '*Mine*' });
});

test.each([
  ['get', true, false, true],
  ['post', false, undefined, false],
  ['put', false, true, true],
  ['patch', false, true, false],
  ['delete', false, true, true],
])('%s has the hints of RFC 9110', (method, readOnlyHint, destructiveHint, idempotentHint) => {
  expect(toolOf({}, { method }).definition.annotations).toEqual({
    readOnlyHint,
    destructiveHint,
    idempotentHint,
    openWorldHint: true,
  });
  expect(toolOf({}, { method, settings: { annotations: false } }).definition).not.toHaveProperty('annotations');
});

test('a link becomes a sentence that names the served tool', () => {
  const links = { get: { operationId: 'pets/get', parameters: { petId: '$response.body#/id' } } };
  const paths = { '/a': { post: { summary: 'Add', responses: { 201: { links } } }, get: { operationId: 'pets/get' } } };
  expect(catalogOf(paths).tools[0].summary().description).toBe(
    'Add\n\nUse the result with pets_get (`id` as `petId`).',
  );
  expect(catalogOf(paths, { exclude: ['GET *'] }).tools[0].summary().description).toBe('Add');
});

test('an operationId in another script gives way to the route', () => {
  expect(toolOf({ operationId: '获取用户v2' }).definition.name).toBe('post_things');
});

test("an operation without words takes its path item's", () => {
  const { tools } = catalogOf({ '/a': { description: 'Postal addresses', get: {}, put: { summary: 'Set' } } });
  expect(tools.map((tool) => tool.summary().description)).toEqual(['GET /a\n\nPostal addresses', 'Set']);
});
