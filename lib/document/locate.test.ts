import { expect, test } from 'vitest';
import { createLocator } from './locate.ts';

test.each([
  ['{\n "a": {\n  "/b": [1,\n   {"c": 2}]}}', { line: 4, column: 5, offset: 26 }],
  ['a:\r\n  /b:\r\n    - 1\r\n    - "c": 2', { line: 4, column: 7, offset: 26 }],
  ['```\na:\n  /b: [1, {c: 2}\n  ]\n```', { line: 3, column: 12, offset: 18 }],
  ['x: &x [1, {c: 2}]\na: {/b: *x}', { line: 1, column: 12, offset: 11 }],
])('a key, or its nearest ancestor, is found in %j', async (text, position) => {
  const locate = await createLocator(text);
  expect([locate('/a/~1b/1/c'), locate('/a/~1b/1/c/d/0')]).toEqual([position, position]);
  expect([locate(''), locate('/z')]).toEqual([undefined, undefined]);
});

test('nothing is found in a broken text', async () => {
  expect((await createLocator('{"a": '))('/a')).toBeUndefined();
});

const SWAGGER = `swagger: 2.0
host: a.example
paths:
  /a:
    parameters:
      - {in: formData, name: shared, type: string}
    post:
      parameters:
        - in: body
          schema:
            required: [a]
        - in: query
          enum: [a]
      responses:
        200:
          schema:
            type: string
    put: {}
x-ms-paths:
  /a?b:
    get: {}
definitions:
  Pet: {}`;

test.each([
  ['/servers/0/url', 2],
  ['/paths/~1a/put/requestBody/content/multipart~1form-data/schema/properties/shared', 6],
  ['/paths/~1a/post/requestBody/content/application~1json/schema/required', 11],
  ['/paths/~1a/post/parameters/0', 12],
  ['/paths/~1a/post/parameters/0/schema/enum', 13],
  ['/paths/~1a/post/responses/200/content/application~1json/schema/type', 17],
  ['/paths/~1a?b/get', 21],
  ['/components/schemas/Pet', 23],
])('%s of an upgraded document is on line %i', async (pointer, line) => {
  expect((await createLocator(SWAGGER))(pointer)?.line).toBe(line);
});
