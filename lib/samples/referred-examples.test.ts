import { expect, test } from 'vitest';
import { bodyOf, toolOf } from '../call/api.fixture.ts';
import { callTool } from '../call/call-tool.ts';
import { sampleArguments } from './arguments.ts';
import { createSampleTransport } from './transport.ts';

const to = (name: string) => ({ $ref: `#/components/examples/${name}` });
const tern = { name: 'Tern' };
const made = { name: 'From the schema' };
const schema = { type: 'object', properties: { name: { type: 'string', example: made.name } } };
const doubling = Array.from({ length: 7 }, (_, at) => [`d${at}`, { value: Array(40).fill(to(`d${at + 1}`)) }]);
const root = {
  components: {
    schemas: { Bird: { ...schema, example: tern } },
    examples: {
      tern: { summary: 'A tern', value: tern },
      word: { value: 'Tern' },
      alias: to('tern'),
      loop: { value: { next: to('loop') } },
      outside: { externalValue: 'tern.json' },
      ...Object.fromEntries(doubling),
      d7: { value: 1 },
    },
  },
};

test.each([
  [{ examples: { one: { value: to('tern') } } }, tern],
  [{ example: to('alias') }, tern],
  [{ example: { name: to('word'), flock: [to('tern')] } }, { name: 'Tern', flock: [tern] }],
  [{ example: to('tern/value') }, tern],
  [{ example: { $ref: '#/components/schemas/Bird/example' } }, tern],
  [{ schema: { ...schema, example: to('tern') } }, tern],
  [{ schema: { type: 'object', properties: { name: { type: 'string', examples: [to('word')] } } } }, tern],
  [{ example: to('missing') }, made],
  [{ example: to('loop') }, made],
  [{ example: to('outside') }, made],
  [{ example: { all: to('d0') } }, made],
  [{ example: { $ref: './tern.json' } }, made],
  [{ example: { $ref: '#/components/schemas/Bird' } }, made],
  [{ example: { items: { $ref: '#/$defs/theirs' } } }, { items: { $ref: '#/$defs/theirs' } }],
  [{ example: { $ref: '../Users/7', display: 'Ada' } }, { $ref: '../Users/7', display: 'Ada' }],
])('a request and a response with %j have the sample %j', async (media, expected) => {
  const responses = { 200: { description: 'Done', content: { 'application/json': { schema, ...media } } } };
  const tool = await toolOf({ ...bodyOf('application/json', schema, media), responses, root }, 'https://api.test');
  const args = sampleArguments(tool);
  const outcome: any = await callTool(tool, args, { transport: createSampleTransport(tool.catalog) });
  expect([args.body, outcome.body.value]).toEqual([expected, expected]);
});
