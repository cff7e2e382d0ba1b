import { expect, test } from 'vitest';
import { toolOf } from '../../call/api.fixture.ts';
import { needsConfirmation } from './confirm.ts';

const answers = (...statuses: number[]) => ({
  responses: Object.fromEntries(statuses.map((status) => [status, { description: 'Done' }])),
});
const creates = { method: 'post', summary: 'Create a comment', ...answers(201) };
const hinted = (hints: object) => ({ 'x-speakeasy-mcp': hints });

test.each([
  ['a read', {}, false, false],
  ['a POST under `reads`', { method: 'post', settings: { reads: ['act'] } }, false, false],
  ['a POST that says that it creates, and answers 201', creates, false, true],
  ['a PUT that the document calls harmless', { method: 'put', ...hinted({ destructiveHint: false }) }, false, true],
  ['a DELETE, whatever its hint', { method: 'delete', ...hinted({ destructiveHint: false }) }, true, true],
  ['a PUT that creates', { ...creates, method: 'put' }, true, true],
  ['a POST that answers 200', { ...creates, ...answers(200) }, true, true],
  ['a POST that may find what it creates', { ...creates, ...answers(200, 201) }, true, true],
  ['a POST that answers 201 and says nothing', { ...creates, summary: undefined }, true, true],
  ['a POST that creates a deletion', { ...creates, path: '/deletions' }, true, true],
  ['a POST that gives access', { ...creates, summary: 'Add an SSH key' }, true, true],
  ['a POST that may update', { ...creates, summary: 'Create or update a comment' }, true, true],
  ['a creation that the document calls destructive', { ...creates, ...hinted({ destructiveHint: true }) }, true, true],
  ['a GET under `writes`', { ...hinted({ destructiveHint: false }), settings: { writes: ['act'] } }, true, true],
  ['a DELETE without annotations', { method: 'delete', settings: { annotations: false } }, true, true],
])('%s', async (_, sketch: any, destructive, writes) => {
  const asks = async (confirm: string) =>
    needsConfirmation(await toolOf({ ...sketch, settings: { ...sketch.settings, confirm } }, 'https://api.test'));
  expect([await asks('none'), await asks('destructive'), await asks('writes')]).toEqual([false, destructive, writes]);
});
