import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { folderWith } from './support/cli.ts';
import { itemsDocument, listNames, type Playground, startPlayground } from './support/playground.ts';

const KILLS = 20;
const UNLIMITED = { TOOLWRIGHT_MAX_CREATIONS_PER_HOUR: '1000000' };
const noise = (bytes: number) => randomBytes(bytes).toString('base64');

/** Writes something, and gives the check that a server still has it. */
const WRITES = [
  async (server: Playground) => {
    const document = noise(100_000);
    const { id } = await server.share(document);
    return async ({ api }: Playground) => assert.deepEqual((await api('GET', `/api/shares/${id}`)).body, { document });
  },
  async (server: Playground) => {
    const prefix = `p${randomBytes(4).toString('hex')}`;
    const { id } = await server.endpoint(itemsDocument('https://items.invalid', prefix), {}, 'sample');
    return async ({ origin }: Playground) =>
      assert.deepEqual(await listNames(`${origin}/mcp/${id}`), [`${prefix}_get`, `${prefix}_post`]);
  },
];

test(`${KILLS} kills during writes lose nothing that was acknowledged`, async (context) => {
  const folder = folderWith();
  const env = { ...UNLIMITED, TOOLWRIGHT_DATA_DIR: folder.path };
  const checks = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const server = await startPlayground(env);
    const enough = checks.length + 10 + kill;
    const writers = [...WRITES, ...WRITES, ...WRITES].map(async (write) => {
      try {
        for (;;) if (checks.push(await write(server)) === enough) server.child.kill('SIGKILL');
      } catch (error) {
        if (!server.child.killed) throw error;
      }
    });
    await Promise.all(writers).finally(() => server.stop('SIGKILL'));
  }
  const server = await startPlayground(env);
  context.after(() => server.stop().then(folder.remove));
  for (const check of checks) await check(server);
  context.diagnostic(`${checks.length} acknowledged writes were read back`);
});

// `npm run test:crash` gives this process its own mount namespace.
test('a full disk refuses writes with 503, serves what it has, and recovers', async (context) => {
  const disk = folderWith();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', disk.path]);
  writeFileSync(disk.file('ballast'), randomBytes(2_000_000));
  const server = await startPlayground({ ...UNLIMITED, TOOLWRIGHT_DATA_DIR: disk.path });
  context.after(async () => {
    await server.stop();
    execFileSync('umount', [disk.path]);
    disk.remove();
  });

  const checks = [];
  for (const write of [WRITES[1], WRITES[0]]) checks.push(await write(server));
  for (const write of WRITES) {
    await assert.rejects(async () => {
      for (let count = 0; count < 1000; count++) checks.push(await write(server));
    }, /"status":503.*disk is full/);
  }
  await server.waitFor(/"error":"[^"]*disk is full/);
  for (const check of checks) await check(server);
  assert.match(await (await fetch(server.origin)).text(), /no page/);

  rmSync(disk.file('ballast'));
  for (const write of WRITES) await (await write(server))(server);
});
