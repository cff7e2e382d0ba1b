import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, it } from 'vitest';
import { byteLength } from '../../base/json.ts';
import { createSurface } from '../../discovery/surface.ts';
import { jsonBody } from '../../document/document.fixture.ts';
import { CLIENT_NAMES } from '../../settings/clients.ts';
import { createCatalog } from '../create-catalog.ts';
import { advertise } from './advertise.ts';
import { clientReport } from './client-report.ts';
import { firstSentence } from './prose.ts';

const query = (name, schema, description?) => ({ name, in: 'query', schema, description });
const node = { $ref: '#/components/schemas/Node' };
const range = (length) => Array.from({ length }, (_, at) => at);
const fields = (count, schema) => ({
  type: 'object',
  properties: Object.fromEntries(range(count).map((at) => [`field${at}`, schema(at)])),
});

function documentOf(operations) {
  const paths = Object.fromEntries(
    operations.map((post, at) => [`/p${at}`, { post: { operationId: `op${at}`, ...post } }]),
  );
  const Node = { type: 'object', properties: { label: { type: 'string' }, children: { type: 'array', items: node } } };
  return { openapi: '3.1.0', info: { title: 'Hard', version: '1' }, paths, components: { schemas: { Node } } };
}

const HARD = [
  {
    operationId: 'aVeryLongOperationNameThatGoesOnAndOnPastEveryClientsPrefix',
    description: 'Long prose. '.repeat(300),
    parameters: [
      query('level', { type: 'integer', enum: [1, 2], default: 1 }),
      query('mail', { type: ['string', 'null'], format: 'email' }, 'More prose. '.repeat(100)),
      query('either', { type: ['string', 'number'], exclusiveMinimum: 0 }),
      query('list', { type: 'array' }),
    ],
  },
  {
    requestBody: jsonBody({
      type: 'object',
      required: ['tree'],
      properties: {
        tree: node,
        free: {},
        description: { const: 'fixed' },
        shape: { oneOf: [fields(1, () => ({ type: 'string' })), { type: 'null' }] },
      },
    }),
  },
  {
    requestBody: jsonBody(
      fields(30, (at) => ({
        description: `About ${at}.`,
        ...fields(12, () => ({ type: 'string', maxLength: at + 1 })),
      })),
    ),
  },
];
const VALID_CALLS = [
  { level: 2, mail: 'a@example.com', either: 3, list: ['a'] },
  {
    body: { tree: { label: 'a', children: [{ children: [] }] }, free: 1, description: 'fixed', shape: { field0: 'a' } },
  },
  { body: { field3: { field0: 'abc' } } },
];

const advertised = (operations, settings): any[] =>
  createCatalog(documentOf(operations), settings).tools.map(advertise);

describe('a client profile', () => {
  const cases = CLIENT_NAMES.slice(1).flatMap((client) => ['default', 'scalar'].map((preset) => ({ client, preset })));

  it.each(cases)('leaves $client nothing to refuse under $preset, and keeps valid calls valid', (settings: any) => {
    const catalog = createCatalog(documentOf(HARD), settings);
    const plain = createCatalog(documentOf(HARD), { preset: settings.preset });
    expect(clientReport(catalog).find(({ client }) => client === settings.client).problems).toEqual([]);
    for (const [at, tool] of catalog.tools.entries()) {
      const { inputSchema }: any = advertise(tool);
      expect(tool.definition().inputSchema).toEqual(plain.tools[at].definition().inputSchema);
      expect(Object.keys(inputSchema.properties)).toEqual(
        Object.keys(advertise(plain.tools[at]).inputSchema.properties),
      );
      for (const Validator of [Ajv, Ajv2020]) {
        expect(new Validator({ strict: false, logger: false }).validate(inputSchema, VALID_CALLS[at])).toBe(true);
      }
    }
  });

  it("says in prose what Gemini's subset cannot", () => {
    const [first, second] = advertised(HARD, { client: 'gemini' }).map(({ inputSchema }) => inputSchema);
    expect(first.properties.level).toMatchObject({ type: 'integer', description: expect.stringContaining('[1,2]') });
    expect(first.properties.mail).toMatchObject({ type: 'string', description: expect.stringContaining('email') });
    expect(JSON.stringify(second)).not.toMatch(/\$ref|\$defs|oneOf|const/);
    expect(second.properties.body.properties.tree.properties.children.items).toMatchObject({ type: 'object' });
  });

  it("fits Codex's 5,000 bytes and keeps the fields of the body", () => {
    const { inputSchema } = advertised(HARD, { client: 'codex' })[2];
    expect(byteLength(inputSchema)).toBeLessThanOrEqual(5000);
    expect(Object.keys(inputSchema.properties.body.properties)).toHaveLength(30);
  });
});

describe('the client report', () => {
  const many = documentOf([...HARD, ...range(130).map(() => ({}))]);
  const problemsOf = (settings, client) =>
    clientReport(createCatalog(many, settings)).find((fit) => fit.client === client).problems;

  it('names what each client would refuse or cut', () => {
    const found = (client) =>
      problemsOf({ disclosure: 'all', maxResultChars: 30_000 }, client).map(({ code, effect }) => `${code} ${effect}`);
    expect(found('cursor')).toEqual(['tool-count refused', 'name-length refused']);
    expect(found('codex')).toEqual(['schema-size cut', 'lost-keywords cut']);
    expect([found('claude-code'), found('gemini-cli')]).toEqual([[], ['name-length cut']]);
    expect(found('gemini')).toContain('schema-subset refused');
    expect(problemsOf({ disclosure: 'search' }, 'cursor')).toEqual([]);
  });

  it.each([
    ['gemini-cli', { pageSize: 2 }, 'paged-list'],
    ['claude-code', { preset: 'arion', unsupported: 'skip' }, 'unlisted-tools'],
    ['codex', { disclosure: 'all', operations: { op1: { name: 'a-b' }, op2: { name: 'a_b' } } }, 'name-clash'],
  ])('says what %s loses under %j', (client, settings, code) => {
    expect(problemsOf(settings, client).map((problem) => problem.code)).toContain(code);
  });

  it.each([
    { disclosure: 'all', maxResultChars: 500_000 },
    { preset: 'arion', namespace: 'a', unsupported: 'skip', disclosure: 'all' },
    { pageSize: 2, operations: { op1: { name: 'a-b', pinned: true }, op2: { name: 'a_b', pinned: true } } },
    { preset: 'arion', namespace: 'a-long-namespace', unsupported: 'skip' },
    { disclosure: 'search', operations: Object.fromEntries(range(50).map((at) => [`op${at + 1}`, { pinned: true }])) },
  ])('gives each problem a remedy that removes it (%#)', (settings: any) => {
    const problems = clientReport(createCatalog(many, settings)).flatMap(({ client, problems }) =>
      problems.map((problem) => ({ client, ...problem })),
    );
    expect(problems.length).toBeGreaterThan(0);
    for (const { client, code, remedy } of problems) {
      expect(problemsOf({ ...settings, ...remedy.patch }, client).map((left) => left.code)).not.toContain(code);
    }
  });
});

describe('compact tools', () => {
  const owner = query('owner', { type: 'string' }, 'The account that holds it. Case does not matter.');
  const operations = [
    ...range(3).map(() => ({ summary: 'Archive a box', description: 'A long story.', parameters: [owner] })),
    {
      parameters: [
        query('owner', { type: 'string' }, 'Who gets the parcel.'),
        query('box_id', { type: 'integer' }, 'The unique identifier of the box.'),
        query('size', { type: 'string', enum: ['s', 'm'] }),
        query('zone', { type: 'string', enum: range(300).map((at) => `zone${at}`) }),
      ],
      requestBody: jsonBody({
        type: 'object',
        required: ['title'],
        properties: { title: { type: 'string', description: 'The title.' } },
      }),
    },
  ];

  it('keep arguments, types and required lists, and drop prose that says nothing new', () => {
    const tools = advertised(operations, { detail: 'compact' });
    expect(tools[0].description).toMatch(/^Archive a box\.?$/);
    expect(tools[3].inputSchema.properties).toEqual({
      owner: { type: 'string', description: 'Who gets the parcel.' },
      box_id: { type: 'integer' },
      select: { type: 'string', description: 'JMESPath' },
      size: { type: 'string', enum: ['s', 'm'] },
      zone: { type: 'string', description: expect.stringContaining('300 values') },
      body: { type: 'object', required: ['title'], properties: { title: { type: 'string' } } },
    });
  });

  it('say a repeated description once, to callers who have such a tool', () => {
    const surface = createSurface([createCatalog(documentOf(operations), { detail: 'compact' })]);
    expect(JSON.stringify(surface.list())).not.toContain('The account');
    expect(surface.instructions()).toContain('owner: The account that holds it.');
    expect(surface.instructions((tool) => tool.name === 'op3')).not.toContain('The account');
  });

  it('leave it with the tools for a client that repeats the instructions', () => {
    const surface = createSurface([createCatalog(documentOf(operations), { detail: 'compact', client: 'codex' })]);
    expect(JSON.stringify(surface.list())).toContain('The account');
    expect(surface.instructions()).not.toContain('The account');
  });
});

it.each([
  ['One. Two.', 'One.'],
  ['A size, e.g. small. More.', 'A size, e.g. small.'],
  ['Heading\n\nText', 'Heading'],
  ['一つ。二つ。', '一つ。'],
  ['word '.repeat(20), 'word word word word word...'],
])('takes the first sentence of %j', (text, want) => {
  expect(firstSentence(text, 30)).toBe(want);
});
