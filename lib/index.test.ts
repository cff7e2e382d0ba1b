import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { expect, test, vi } from 'vitest';
import { createRanker } from './discovery/ranking/ranker.ts';
import { convert, createServer, load } from './index.ts';

vi.mock('./discovery/ranking/ranker.ts', { spy: true });

const loaded = await load({ openapi: '3.1.0', paths: { '/pets': { get: { operationId: 'listPets' } } } });

async function search(apis, options?) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await createServer(apis, options).connect(far);
  await client.connect(near);
  const { content } = await client.callTool({ name: 'search_tools', arguments: { query: 'list pets' } });
  await client.close();
  return content[0].text.match(/[ab](?=_listPets)/g);
}

test('servers of the same results share one search index', async () => {
  const [a, b] = ['a', 'b'].map((namespace) => convert(loaded, { namespace, disclosure: 'search' }));
  for (const apis of [a, a, [a]]) expect(await search(apis, { credentials: () => undefined })).toEqual(['a']);
  expect(createRanker).toHaveBeenCalledTimes(1);
  for (let round = 0; round < 2; round++) expect(await search([a, b])).toEqual(['a', 'b']);
  expect(await search(b)).toEqual(['b']);
  expect(createRanker).toHaveBeenCalledTimes(3);
});
