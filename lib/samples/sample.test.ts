import { describe, expect, test } from 'vitest';
import { bodyOf, toolOf } from '../call/api.fixture.ts';
import { callTool } from '../call/call-tool.ts';
import { toToolResult } from '../call/result/tool-result.ts';
import { inPath, integer, ref, string } from '../document/document.fixture.ts';
import { sampleArguments } from './arguments.ts';
import { createSampleTransport, documentedStatuses } from './transport.ts';

const object = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const respond = (type: string, media = {}) => ({ description: 'Done', content: { [type]: media } });

async function sampled(sketch, status?: number) {
  const tool = await toolOf(sketch, 'https://api.test');
  const args: any = sampleArguments(tool);
  const outcome = await callTool(tool, args, { transport: createSampleTransport(tool.catalog, { status }) });
  return { tool, args, outcome, result: toToolResult(outcome, tool) as any };
}

describe('sample arguments', () => {
  const patterned = async (schema) =>
    (await sampled({ parameters: [{ name: 'id', in: 'query', required: true, schema: { ...string, ...schema } }] }))
      .args.id;

  test.each([
    ['^projects/[^/]+/topics/[^/]+$', 0],
    ['^[A-Z]{2}\\d{4}$', 0],
    ['^[+-]\\d+$', 0],
    ['^arn:(aws|aws-cn):[a-z]+:.+$', 20],
    ['^[0-9a-f]+$', 32],
  ])('fit the pattern %s', async (pattern, minLength) => {
    const id = await patterned({ pattern, minLength });
    expect(id).toMatch(new RegExp(pattern));
    expect(id.length).toBeGreaterThanOrEqual(minLength);
  });

  test.each(['^[a-z]+$', '(', '^(x)\\1$', '^((x{999}){999}){999}$', `^Z${'x{0,999}'.repeat(9)}`])(
    'keep the name under %s',
    async (pattern) => {
      expect(await patterned({ pattern })).toBe('id');
    },
  );

  test('come from examples that fit, and leave out what is optional and has none', async () => {
    const parameters = [
      inPath('a', { example: 'x1' }),
      inPath('b', { schema: { ...integer, minimum: 5 }, example: 'wrong' }),
      inPath('c', { example: '..' }),
      { name: 'd', in: 'query', schema: integer, examples: { one: { value: '7' } } },
      { name: 'e', in: 'query', schema: string },
    ];
    expect((await sampled({ path: '/{a}/{b}/{c}', parameters })).args).toEqual({ a: 'x1', b: 5, c: 'c', d: 7 });
  });

  test('hold no field that the server assigns', async () => {
    const schema = {
      ...object({ id: { ...integer, readOnly: true }, name: string }),
      example: { id: 1, name: 'Tern' },
    };
    expect((await sampled(bodyOf('application/json', schema))).args).toEqual({ body: { name: 'Tern' } });
  });

  const schemas = {
    Node: object({ name: string, children: { type: 'array', items: ref('Node') }, parent: ref('Node') }, [
      'name',
      'children',
    ]),
    Pet: { ...object({ kind: string }), oneOf: [ref('Cat')], discriminator: { propertyName: 'kind' } },
    Cat: { allOf: [ref('Pet'), object({ lives: integer })] },
  };

  test.each([
    { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 0.5 },
    { type: 'number', minimum: 10.01, multipleOf: 0.07 },
    { type: 'integer', exclusiveMaximum: -3, multipleOf: 5 },
    { type: 'string', minLength: 40, example: 'short' },
    { type: 'string', format: 'uuid', maxLength: 3 },
    { type: 'array', items: { enum: ['a', 'b', 'c'] }, minItems: 3, uniqueItems: true },
    { type: 'object', minProperties: 2, additionalProperties: integer },
    { allOf: [object({ a: { ...integer, minimum: 3 } }), object({ a: { minimum: 9 }, b: string })] },
    { oneOf: [{ type: 'null' }, object({ a: string })] },
    ref('Node'),
    ref('Pet'),
  ])('pass validation under %j', async (v) => {
    const { outcome } = await sampled({
      ...bodyOf('application/json', object({ v })),
      root: { components: { schemas } },
    });
    expect(outcome).toMatchObject({ kind: 'response' });
  });

  test('hold a file where one is due', async () => {
    const file = { type: 'string', format: 'binary' };
    expect((await sampled(bodyOf('multipart/form-data', object({ file })))).args.body.file).toHaveProperty('text');
    expect((await sampled(bodyOf('application/octet-stream', file))).outcome.kind).toBe('response');
  });
});

describe('a sample response', () => {
  const responses = {
    default: respond('text/plain', { example: 'Sorry' }),
    '4XX': respond('application/json', { examples: { one: { value: { code: 4 } } } }),
    201: respond('application/json', {
      schema: object({ id: { ...integer, example: 9 }, password: { ...string, writeOnly: true } }),
    }),
    204: { description: 'Nothing' },
  };

  test('can have any documented status', async () => {
    const texts = [];
    for (const status of documentedStatuses((await sampled({ responses })).tool))
      texts.push((await sampled({ responses }, status)).result.content[0].text);
    expect(texts).toEqual([
      'HTTP 201 Created\n\n{"id":9}',
      'HTTP 204 No Content\n\n',
      'HTTP 400 Bad Request\n\n{"code":4}',
      'HTTP 500 Internal Server Error\n\nSorry',
    ]);
  });

  test.each([
    ['image/*', 'image/png', 'iVBORw0K'],
    ['image/tiff', 'image/png', 'iVBORw0K'],
    ['image/jpeg', 'image/jpeg', '/9j/'],
    ['audio/mpeg', 'audio/wav', 'UklGR'],
  ])('of type %s is a real file', async (type, mimeType, start) => {
    const { result } = await sampled({ responses: { 200: respond(type) } });
    expect(result.content[1]).toMatchObject({ mimeType, data: expect.stringMatching(`^${start}`) });
  });

  const item = object({ id: integer });
  test.each([
    ['application/jsonl', { itemSchema: item }, '{"id":1}\n'],
    ['application/x-ndjson', { schema: { type: 'array', items: item } }, '{"id":1}\n'],
    ['application/x-ndjson', { example: '{"id":2}\n{"id":3}\n' }, '{"id":2}\n{"id":3}\n'],
    ['application/json-seq', { itemSchema: item }, '\x1e{"id":1}\n'],
    ['text/event-stream', { schema: item }, 'data: {"id":1}\n\n'],
    [
      'text/event-stream',
      { itemSchema: object({ event: { const: 'tick' }, data: string }) },
      'event: tick\ndata: data\n\n',
    ],
  ])('of %s with %j is framed as that stream', async (type, media, text) => {
    const { result } = await sampled({ responses: { 200: respond(type, media) } });
    expect(result.content[0].text).toBe(`HTTP 200 OK\n\n${text}`);
  });

  test.each([
    [{ example: { id: 'seven' } }, { id: 1 }],
    [{ examples: { stale: { value: { id: 'seven' } }, good: { value: { id: 7 } } } }, { id: 7 }],
    [{ example: '{"id": 7}' }, { id: 7 }],
  ])('with %j fits the outputSchema', async (examples, structuredContent) => {
    const responses = { 200: respond('application/json', { schema: item, ...examples }) };
    const { result } = await sampled({ responses, settings: { outputSchema: true } });
    expect(result).toMatchObject({ isError: false, structuredContent });
  });

  test('of XML is XML', async () => {
    const schema = { ...object({ name: { ...string, example: 'a<b' } }), xml: { name: 'pet' } };
    const { result } = await sampled({ responses: { 200: respond('application/xml', { schema }) } });
    expect(result.content[0].text).toContain('<pet><name>a&#60;b</name></pet>');
  });

  test('stays small, however large its schema asks it to be', async () => {
    const wide = (next) => object(Object.fromEntries([...'abcdefghij'].map((name) => [name, next])));
    const schemas = {
      Wide: wide(ref('Wide')),
      Long: {
        type: 'array',
        minItems: 1e9,
        items: { type: 'array', minItems: 1e9, items: { ...string, minLength: 1e9 } },
      },
    };
    for (const name of Object.keys(schemas)) {
      const { outcome }: any = await sampled({
        responses: { 200: respond('application/json', { schema: ref(name) }) },
        root: { components: { schemas } },
      });
      expect(outcome.body.text.length).toBeLessThan(1_000_000);
    }
  });
});
