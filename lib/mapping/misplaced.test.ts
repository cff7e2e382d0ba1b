import { describe, expect, test } from 'vitest';
import { loadDocument } from '../document/load.ts';
import { createLocator } from '../document/locate.ts';
import { createCatalog } from './create-catalog.ts';

const TEXT = `openapi: 3.0.3
info: { title: Shop, version: '1' }
servers: [{ url: 'https://shop.example.com' }]
paths:
  /orders:
    get:
      operationId: listOrders
      parameters:
        - { name: limit, in: query, required: true, schema: { type: integer } }
      responses:
        '200':
          description: Fine
          headers:
            Link: { $ref: '#/components/headers/Link' }
          links:
            get: { operationId: listCarts }
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Order' }
              examples:
                one: { $ref: '#/components/examples/One' }
    post:
      operationId: addOrder
      responses: { '201': { description: Made } }
  /carts:
    get:
      operationId: listCarts
      responses: { '200': { description: Fine } }
components:
  headers:
    Link: { schema: { type: string } }
  examples:
    One: { value: { $ref: '#/data', get: { operationId: data } } }
  schemas:
    Unused: { $ref: '#/components/schemas/Gone' }
    Line: { type: string }
    Order:
      properties:
        post: { type: string }
        lines: { items: { $ref: '#/components/schemas/Line' } }
`;

/** Each problem as `line code message`. */
async function problemsOf(text: string, settings = {}): Promise<string[]> {
  const { document } = await loadDocument(text);
  const locate = await createLocator(text);
  return createCatalog(document, settings)
    .diagnostics()
    .filter(({ severity }) => severity !== 'info')
    .map(({ code, message, pointer }) => `${locate(pointer)?.line} ${code} ${message}`);
}

function shifted(first: number, last: number, by: number): string {
  const shift = (line: string) => (by > 0 ? ' '.repeat(by) + line : line.slice(-by));
  return TEXT.split('\n')
    .map((line, index) => (index + 1 >= first && index + 1 <= last ? shift(line) : line))
    .join('\n');
}

test('a sound document has no problem, whatever its links, examples and properties are called', async () => {
  expect(await problemsOf(TEXT)).toEqual([]);
});

describe('a lost operation or field is reported at its line', () => {
  test.each([
    [
      22,
      24,
      2,
      '22 lost-operation `post` gets no tool, because it is inside `get`. Indent it less, to one level inside `/orders`.',
    ],
    [22, 24, 4, '22 lost-operation `post` gets no tool, because it is inside `responses`.'],
    [22, 24, 6, '22 lost-operation `post` gets no tool, because it is inside `200`.'],
    [22, 24, 12, '22 lost-operation `post` gets no tool, because it is inside `examples`.'],
    [22, 22, 2, '22 lost-operation `post` gets no tool, because it is inside `get`.'],
    [22, 24, -2, '22 lost-operation `post` gets no tool, because it is not inside a path.'],
    [22, 22, -2, '22 lost-operation `post` gets no tool, because it is not inside a path.'],
    [26, 28, -4, '26 lost-operation `get` gets no tool, because it is not inside a path.'],
    [25, 28, 2, '25 lost-operation The path `/carts` is inside `/orders`, so it gets no tools.'],
    [25, 28, 4, '25 lost-operation The path `/carts` is inside `post`'],
    [
      25,
      25,
      2,
      '25 lost-operation The path `/carts` is inside `/orders`, so its operations are lost or count as those of `/orders`.',
    ],
    [25, 28, -2, '25 lost-operation The path `/carts` is at the top level'],
    [23, 24, -2, '23 ignored-field `operationId` is ignored, because it is not inside a method.'],
  ])('lines %i to %i moved by %i', async (first, last, by, want) => {
    expect(await problemsOf(shifted(first, last, by))).toContainEqual(expect.stringContaining(want));
  });

  test.each([
    ['    get:', '    gte:', '6 lost-operation `gte` is no method, so it gets no tool. Did you mean `get`?'],
    ['    post:', '    create:', '22 lost-operation `create` is no method of a path'],
    ['paths:', 'path:', '4 ignored-field `path` is ignored. Did you mean `paths`?'],
    ['parameters:', 'paramters:', '8 ignored-field `paramters` is ignored. Did you mean `parameters`?'],
    ['operationId: add', 'operationID: add', '23 ignored-field `operationID` is ignored. Did you mean `operationId`?'],
    ['required:', 'requierd:', '9 ignored-field `requierd` is ignored. Did you mean `required`?'],
    [
      '  schemas:',
      '  /late:\n    get: { operationId: late }\n  schemas:',
      '34 lost-operation The path `/late` is inside `components`',
    ],
    [
      'addOrder',
      'addOrder\n      description: |\n        Adds.\n        put:\n          summary: Lost',
      '24 lost-operation `put` is lost',
    ],
    ['  /carts:', '      description: |\n        Adds.\n        /carts:', '25 lost-operation `/carts` is lost'],
  ])('%j written as %j', async (right, wrong, want) => {
    expect(await problemsOf(TEXT.replace(right, wrong))).toContainEqual(expect.stringContaining(want));
  });

  test('in Swagger too', async () => {
    const text = "swagger: '2.0'\nhost: a.example.com\npaths:\n  /a:\n    get: {}\n    psot: { operationId: add }";
    expect(await problemsOf(text)).toEqual([expect.stringMatching(/^6 lost-operation .* mean `post`/)]);
  });
});

describe('a broken reference that a tool reaches is reported once', () => {
  test.each([
    [
      "schemas/Order'",
      "schemas/Ordr'",
      '19 broken-reference This `$ref` leads nowhere: there is no `Ordr`. Did you mean `Order`?',
    ],
    [
      "headers/Link'",
      "header/Link'",
      '14 broken-reference This `$ref` leads nowhere: there is no `header`. Did you mean `headers`?',
    ],
    ["examples/One'", "examples/Other'", '21 broken-reference'],
    ["schemas/Line'", "schemas/Row'", '40 broken-reference'],
    [
      '{ description: Made }',
      "{ $ref: '#/components/responses/Made' }",
      '24 broken-reference This `$ref` leads nowhere: there is no `responses/Made`.',
    ],
    [
      "{ $ref: '#/components/schemas/Order' }",
      '\n                $ref: #/components/schemas/Order',
      '20 broken-reference This `$ref` is empty.',
    ],
    [
      'Line: { type: string }',
      "Line: { $ref: '#/components/schemas/Line' }",
      '36 broken-reference This `$ref` leads only to others',
    ],
    ['{ type: integer }', "{ $ref: '#/components/schemas/Count' }", '9 missing-reference'],
  ])('%j written as %j', async (right, wrong, want) => {
    for (const outputSchema of [false, true]) {
      const problems = await problemsOf(TEXT.replace(right, wrong), { outputSchema });
      expect(problems).toEqual([expect.stringContaining(outputSchema ? want.split(' ')[0] : want)]);
    }
  });

  test("in Swagger's own words", async () => {
    const text =
      "swagger: '2.0'\nhost: a.example\npaths: {/a: {get: {responses: {200: {schema: {$ref: '#/definitions/Cat'}}}}}}";
    expect(await problemsOf(text)).toContainEqual(expect.stringContaining('there is no `Cat`.'));
  });

  test('but not for an operation that is left out', async () => {
    expect(await problemsOf(TEXT.replace("schemas/Order'", "Gone'"), { exclude: ['listOrders'] })).toEqual([]);
  });
});
