import { readFileSync, rmSync } from 'node:fs';
import { afterAll, expect, test, vi } from 'vitest';
import { commandOf, folderWith, runCli, startCli } from './support/cli.ts';
import { bodyOf, connect } from './support/clients.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const api = await startLoopback(({ url }, response) => sendJson(response, { url }));
const paths = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`/r${n}`, { get: { summary: 'Reads é' } }]));
const folder = folderWith({ 'api.json': { openapi: '3.1.0', servers: [{ url: api.origin }], paths } });
const launch = { script: folder.file('out/server.mjs') };
afterAll(() => Promise.all([api.close(), folder.remove()]));

function exportBundle() {
  rmSync(folder.file('out'), { recursive: true, force: true });
  return runCli(['export', 'api.json', '--target', 'bundle', '--out', 'out'], { cwd: folder.path });
}
const change = (name: string, from: string, to: string) =>
  folder.write(name, readFileSync(folder.file(name), 'utf8').replace(from, to));

async function listed(...flags: string[]) {
  const client = await connect(commandOf(flags, launch));
  try {
    expect(bodyOf(await client.callTool({ name: 'get_r7', arguments: {} }))).toEqual({ url: '/r7' });
    return JSON.stringify([client.getServerVersion(), client.getInstructions(), await client.listTools()]);
  } finally {
    await client.close();
  }
}

test('a large bundle lists from its prepared file only while nothing has changed', async () => {
  await exportBundle();
  expect(await listed()).toBe(await listed('--log-level', 'info'));
  change('out/openapi.tools.json', 'Reads', 'Prepared');
  expect(await listed()).toContain('Prepared');
  expect(await listed('--no-annotations')).not.toContain('Prepared');
  change('out/openapi.json', 'Reads', 'Edited');
  expect(await listed()).toMatch(/^(?!.*Prepared).*Edited/s);
  folder.write('out/openapi.tools.json', '{"cut');
  expect(await listed()).toContain('Edited');
});

test('an update prepares the list anew, and a change to the lock makes it stale', async () => {
  await exportBundle();
  folder.write('next.json', readFileSync(folder.file('api.json'), 'utf8').replaceAll('Reads', 'Fetches'));
  await runCli(['update', 'out', 'next.json'], { cwd: folder.path });
  change('out/openapi.tools.json', 'Fetches', 'Prepared');
  expect(await listed()).toContain('Prepared');
  change('out/toolwright.lock', /.*get_r99.*\n/, '');
  expect(await listed()).not.toMatch(/Prepared|get_r99/);
});

test('a list from before tools took select is ignored', async () => {
  await exportBundle();
  change('out/openapi.tools.json', 'Reads', 'Prepared');
  change('out/openapi.tools.json', /"version": \d+/, '"version":1');
  expect(await listed()).toMatch(/^(?!.*Prepared).*Reads/s);
});

test('it still logs its sources unasked, and reloads', async () => {
  await exportBundle();
  const server = startCli([], launch);
  await server.waitFor(/source loaded/);
  change('out/openapi.json', '"/r0"', '"/renamed"');
  server.child.kill('SIGHUP');
  await vi.waitFor(() => expect(server.stderr()).toContain('get_renamed'), { timeout: 20_000 });
  await server.stop();
});
