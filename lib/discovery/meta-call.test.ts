import { expect, test } from 'vitest';
import { bodyOf } from '../../e2e/support/clients.ts';
import { query } from '../document/document.fixture.ts';
import { createCatalog } from '../mapping/create-catalog.ts';
import { createThreadRunner } from '../sandbox/thread-runner.ts';
import { textOf } from './library.fixture.ts';
import { createSurface } from './surface.ts';

const parameters = Array.from({ length: 4000 }, (_, at) => query(`f${at}`));
const post = (operationId: string) => ({
  post: { operationId, summary: 'Add a thing', description: 'Many words. '.repeat(200_000), parameters },
});
const paths = { '/things': post('addThing'), '/others': post('addOtherThing') };
const document: any = { openapi: '3.1.0', info: { title: 'Wide', version: '1' }, paths };
const LAST = 'inputSchema.properties.f3999';

function call(settings, name: string, args): Promise<any> {
  const surface = createSurface([createCatalog(document, settings)], { runCode: createThreadRunner() });
  return surface.call(name, args, { invoke: () => expect.unreachable() });
}

test('describe_tool cuts a huge definition, and select gives what was left out', async () => {
  const cut = await call({ disclosure: 'search' }, 'describe_tool', { name: 'addThing' });
  expect(JSON.stringify(cut).length).toBeLessThan(100_000);
  expect(bodyOf(cut)).toMatchObject({ name: 'addThing', method: 'POST' });
  expect(textOf(cut)).toMatch(/^Cut to 30000 characters: .* of 4000 fields.*`select`/);
  const part = await call({ disclosure: 'search' }, 'describe_tool', { name: 'addThing', select: LAST });
  expect(JSON.parse(textOf(part))).toEqual({ type: 'string' });
});

test("a script's describe does the same", async () => {
  const code = `const whole = await describe('addThing');
    return [JSON.stringify(whole).length < 1_001_000, whole.cut, (await describe('addThing', '${LAST}')).type];`;
  const result = await call({ disclosure: 'code' }, 'run_code', { code });
  expect(JSON.parse(textOf(result))).toEqual([true, expect.stringContaining('describe(name, select)'), 'string']);
});

test('tool_search keeps to the limit and says what is missing', async () => {
  const result = await call({ preset: 'arion', disclosure: 'search', maxResultChars: 5000 }, 'tool_search', {
    query: 'add a thing',
  });
  expect(result.content[0].text.length).toBeLessThanOrEqual(5000);
  expect(textOf(result)).toContain('shows 1 of 2 tools');
});
