import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { createFileStore } from './file-store.ts';
import { RECORD_STORE_CASES } from './record-store.fixture.ts';

const root = mkdtempSync(join(tmpdir(), 'toolwright-records-'));
afterAll(() => rmSync(root, { recursive: true, maxRetries: 3 }));
const newPlace = () => join(mkdtempSync(join(root, 'case-')), 'records');

test.each(Object.entries(RECORD_STORE_CASES))('%s', (_, run) => {
  const place = newPlace();
  return run(createFileStore(place), createFileStore(place));
});

test('reading makes no folder, and what is written is private, also in a folder that was not', async () => {
  const place = newPlace();
  const store = createFileStore(place);
  await store.delete('key');
  expect([await store.get('key'), await store.keys(), existsSync(place)]).toEqual([undefined, [], false]);
  mkdirSync(place, { mode: 0o755 });
  await store.set('key', 'secret');
  const paths = [place, ...readdirSync(place).map((name) => join(place, name))];
  expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test('a sweep removes expired records and old leftovers, and nothing that it cannot read', async () => {
  const place = newPlace();
  const store = createFileStore(place);
  await store.set('lasting', 'value');
  await store.set('expired', 'value', Date.now() - 1);
  writeFileSync(join(place, 'newer.json'), '{"version":2,"expiresAt":1}');
  for (const name of ['old.tmp', 'fresh.tmp']) writeFileSync(join(place, name), '');
  utimesSync(join(place, 'old.tmp'), 0, 0);
  await store.sweep();
  await expect.poll(() => readdirSync(place).filter((name) => name.length < 64)).toEqual(['fresh.tmp', 'newer.json']);
  await expect.poll(() => readdirSync(place)).toHaveLength(3);
  expect(await store.keys()).toEqual(['lasting']);
});

test.each([
  ['{"version":2}', /is from a newer Toolwright/],
  ['{"version":1,"val', /\.json is damaged/],
])('a file that holds %s is an error that names it', async (text, message) => {
  const place = newPlace();
  const store = createFileStore(place);
  await store.set('key', 'value');
  writeFileSync(join(place, readdirSync(place)[0] as string), text);
  await expect(store.get('key')).rejects.toThrow(message);
});

test('a killed writer leaves a whole record, and its lock goes to one waiter at a time', async () => {
  const place = newPlace();
  const script = `
    const store = (await import(${JSON.stringify(import.meta.dirname)} + '/file-store.ts')).createFileStore(process.argv[1]);
    await store.withLock('key', async () => {
      for (let turn = 0; ; turn++) {
        await store.set('key', String(turn % 10).repeat(100_000));
        console.log(turn);
      }
    });`;
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, place]);
  await once(child.stdout, 'data');
  child.kill('SIGKILL');
  await once(child, 'exit');

  let holders = 0;
  const hold = async () => {
    const others = holders++;
    await sleep(10);
    holders--;
    return others;
  };
  const waiters = Array.from({ length: 8 }, () => createFileStore(place, { staleLockMs: 1000 }).withLock('key', hold));
  expect(await Promise.all(waiters)).toEqual(Array(8).fill(0));
  const value = (await createFileStore(place).get('key')) ?? '';
  expect(value).toBe(value.charAt(0).repeat(100_000));
}, 30_000);
