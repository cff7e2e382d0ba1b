import { crc32, inflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { bodyOf } from '../../../e2e/support/clients.ts';
import { callTool } from '../../call/call-tool.ts';
import { toToolResult } from '../../call/result/tool-result.ts';
import { loadDocument } from '../../document/load.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { sampleArguments } from '../arguments.ts';
import { DEMO_DOCUMENT } from './document.ts';
import { DEMO_KEY, DEMO_ORIGIN } from './origin.ts';
import { withDemo } from './transport.ts';

const loaded = await loadDocument(DEMO_DOCUMENT);
const catalog = createCatalog(loaded.document, { outputSchema: true });
const transport = withDemo(async () => ({ status: 418, headers: {}, body: new Uint8Array() }));

async function call(name: string, args: unknown, key?: string): Promise<any> {
  const tool: any = catalog.byName.get(name);
  return toToolResult(await callTool(tool, args, { transport, credentials: () => key }), tool);
}

test('the document has nothing to warn of, and names its key', () => {
  expect([...loaded.diagnostics, ...catalog.diagnostics()].filter(({ severity }) => severity !== 'info')).toEqual([]);
  expect(catalog.schemes()[0]?.description).toContain(DEMO_KEY);
});

test.each(catalog.tools)('$name succeeds with its sample arguments, as its schema says', async (tool) => {
  expect((await call(tool.name, sampleArguments(tool), DEMO_KEY)).isError).toBe(false);
});

test.each([
  ['getLighthouse', { id: 'atlantis' }, 404],
  ['createLighthouse', { body: { name: 'gull rock', colour: 'red', height: 3 } }, 422],
  ['readLogbook', { id: 'gull-rock' }, 401],
])('%s can fail as documented', async (name, args, status) => {
  expect((await call(name, args, 'wrong')).content[0].text).toContain(`HTTP ${status}`);
});

test('the list pages', async () => {
  const first = bodyOf(await call('listLighthouses', { colour: 'red', limit: 1 }));
  const second = bodyOf(await call('listLighthouses', { colour: 'red', after: first.next }));
  expect([first, second]).toMatchObject([
    { lighthouses: [{ id: 'gull-rock' }] },
    { lighthouses: [{ id: 'marmalade-head' }], next: null },
  ]);
});

test('the postcard is a sound PNG', async () => {
  const png = Buffer.from((await call('getPostcard', { id: 'gull-rock' })).content[1].data, 'base64');
  expect(png.readUInt32BE(29)).toBe(crc32(png.subarray(12, 29)));
  expect(inflateSync(png.subarray(41, -16))).toHaveLength(png.readUInt32BE(20) * (1 + 3 * png.readUInt32BE(16)));
});

test('a host that only starts like the demo is handed on', async () => {
  expect((await transport({ method: 'GET', url: `${DEMO_ORIGIN}.test/lighthouses`, headers: {} }, {})).status).toBe(
    418,
  );
});
