import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { afterAll, afterEach, beforeEach, describe, expect, it } from 'vitest';
import { AWKWARD_DOCUMENT, PETS } from '../lib/export/export.fixture.ts';
import { CLI, commandOf, folderWith, RUNTIME, runCli } from './support/cli.ts';
import { connect, toolNames } from './support/clients.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const api = await startLoopback(({ url }, response) => sendJson(response, url.endsWith('.json') ? PETS : []));
afterAll(api.close);

let folder: ReturnType<typeof folderWith>;
beforeEach(() => {
  folder = folderWith({ 'openapi.json': PETS });
});
afterEach(() => folder.remove());

const read = (name) => readFileSync(folder.file(name), 'utf8');
const cli = (...args) => runCli(args, { cwd: folder.path });
const exportTo = (out, target, ...more) => cli('export', 'openapi.json', '--target', target, '--out', out, ...more);

/** Starts a server as a client would, and gives its tools and the key that a call sent. */
async function use(address) {
  const client = await connect(address);
  try {
    expect((await client.callTool({ name: 'listPets', arguments: {} })).isError).toBeFalsy();
    return { tools: await toolNames(client), key: api.last().headers['x-api-key'] };
  } finally {
    await client.close();
  }
}

describe('toolwright export', () => {
  it("writes a bundle that a client's config starts from anywhere, with the .env beside it", async () => {
    await exportTo('pets', 'bundle', '--exclude', 'tag:admin', '--base-url', api.origin);
    expect(read('pets/server.mjs') === readFileSync(RUNTIME, 'utf8')).toBe(true);
    folder.write('pets/.env', read('pets/.env.example').replace('APIKEY=', 'APIKEY=from-file'));
    await exportTo('.', 'claude-desktop', '--server-path', 'pets/server.mjs');
    const entry = JSON.parse(read('claude_desktop_config.json')).mcpServers['pet-shop'];
    expect(await use({ ...entry, command: process.execPath, cwd: '/' })).toEqual({
      tools: ['listPets', 'createPet'],
      key: 'from-file',
    });
  });

  it('writes a client config that serves a document from its URL, with the settings', async () => {
    await cli(
      'export',
      `${api.origin}/openapi.json`,
      '--target',
      'cursor',
      '--out',
      '.',
      '--read-only',
      '--base-url',
      api.origin,
    );
    const { command, args } = JSON.parse(read('.cursor/mcp.json')).mcpServers['pet-shop'];
    expect(command).toBe('toolwright');
    expect(await use(commandOf(args, { script: CLI }))).toEqual({ tools: ['listPets'], key: undefined });
  });

  it('writes an extension that mcpb accepts and whose entry point runs', async () => {
    const mcpb = (...args) =>
      execFileSync(process.execPath, ['node_modules/@anthropic-ai/mcpb/dist/cli/cli.js', ...args], {
        encoding: 'utf8',
      });
    folder.write('openapi.json', { ...PETS, info: AWKWARD_DOCUMENT.info });
    const { stdout } = await exportTo('.', 'mcpb', '--base-url', api.origin);
    mcpb('unpack', folder.file(stdout.trim()), folder.file('unpacked'));
    expect(mcpb('validate', folder.file('unpacked/manifest.json'))).toContain('validation passes');
    const { entry_point, mcp_config } = JSON.parse(read('unpacked/manifest.json')).server;
    const env = Object.fromEntries(Object.keys(mcp_config.env).map((name) => [name, 'from-keychain']));
    expect((await use(commandOf([], { script: folder.file(`unpacked/${entry_point}`), env }))).key).toBe(
      'from-keychain',
    );
  });

  it('writes a config and a tool list that agree with `toolwright tools`', async () => {
    await Promise.all(['config', 'tools'].map((target) => exportTo('out', target, '--namespace', 'shop')));
    const { stdout } = await cli('tools', '--config', 'out/toolwright.yaml');
    expect(JSON.parse(stdout).tools[0].name).toBe('shop_listPets');
    expect(JSON.parse(read('out/tools.json'))).toEqual(JSON.parse(stdout));
  });

  it('writes nothing at all over an existing file, and with --force follows no link', async () => {
    folder.write('mine.txt', 'mine');
    folder.write('out/notes.txt', 'notes');
    symlinkSync(folder.file('mine.txt'), folder.file('out/Dockerfile'));
    expect(await exportTo('out', 'bundle')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Dockerfile.*--force/),
    });
    expect(readdirSync(folder.file('out'))).toEqual(['Dockerfile', 'notes.txt']);
    expect((await exportTo('out', 'bundle', '--force')).code).toBe(0);
    expect([read('mine.txt'), read('out/notes.txt'), read('out/Dockerfile').slice(0, 4)]).toEqual([
      'mine',
      'notes',
      'FROM',
    ]);
  });

  it('never replaces the document with its pruned copy', async () => {
    expect(await exportTo('.', 'bundle', '--force', '--read-only')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('another --out'),
    });
    expect(JSON.parse(read('openapi.json'))).toEqual(PETS);
  });

  it("names credentials as the bundle reads them, and lets no setting seem to reach a client's server", async () => {
    await exportTo('pets', 'bundle', '--namespace', 'shop');
    expect(await exportTo('.', 'cursor', '--server-path', 'pets', '--read-only')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('differs in readOnly'),
    });
    await exportTo('.', 'cursor', '--server-path', 'pets');
    const { env } = JSON.parse(read('.cursor/mcp.json')).mcpServers.shop;
    expect(Object.keys(env)).toContain('TOOLWRIGHT_CREDENTIAL_SHOP_APIKEY');
    const endpoint = ['--url', 'https://example.com/mcp'];
    expect((await exportTo('.', 'cursor', ...endpoint)).stderr).toContain('any other servers');
    expect((await exportTo('.', 'codex', ...endpoint, '--read-only')).stderr).toContain('does not carry readOnly');
  });

  it('never replaces a config that has roles', async () => {
    const config = { version: 1, sources: [{ document: 'openapi.json', roles: [{ claims: { groups: 'admins' } }] }] };
    folder.write('pets/toolwright.yaml', config);
    expect(await exportTo('pets', 'bundle', '--force')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has roles'),
    });
    expect(JSON.parse(read('pets/toolwright.yaml'))).toEqual(config);
  });

  it('writes a config that keeps the root of its references', async () => {
    folder.write('spec/api.json', { ...PETS, paths: { '/pets': { $ref: '../openapi.json#/paths/~1pets' } } });
    await cli('export', 'spec/api.json', '--root', '.', '--target', 'config', '--out', 'out');
    expect((await cli('tools', '--config', 'out/toolwright.yaml')).stdout).toContain('listPets');
  });

  it.each([
    [['zip'], 'one of bundle'],
    [['cursor'], '--server-path'],
    [['cursor', '--url', 'localhost:3000'], 'http or https'],
    [['bundle', '--url', 'https://example.com/mcp'], 'client targets'],
  ])('refuses --target %j as a wrong call', async ([target, ...more], advice) => {
    expect(await exportTo('out', target, ...more)).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
    expect(existsSync(folder.file('out'))).toBe(false);
  });
});
