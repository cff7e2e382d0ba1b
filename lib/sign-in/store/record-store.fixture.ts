import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RecordStore } from './record-store.ts';

/**
 * What every RecordStore must do, by name, for any test runner. A case gets two stores over the same place, as two
 * processes would have them, and uses keys of its own.
 */
export const RECORD_STORE_CASES: Record<string, (one: RecordStore, other: RecordStore) => Promise<void>> = {
  async 'what one sets, replaces or deletes, the other sees'(one, other) {
    assert.equal(await other.get('seen'), undefined);
    await one.set('seen', 'first');
    assert.equal(await other.get('seen'), 'first');
    await other.set('seen', '');
    assert.equal(await one.get('seen'), '');
    await one.delete('seen');
    assert.equal(await other.get('seen'), undefined);
    await other.delete('seen');
  },

  async 'any text is a key or a value'(one, other) {
    const keys = ['../../outside', 'a/b', 'Case', 'case', "'; drop table --", '%_', 'ü🔑', 'k'.repeat(500)];
    for (const key of keys) await one.set(key, `"${key}"\n`);
    for (const key of keys) assert.equal(await other.get(key), `"${key}"\n`);
  },

  async 'a record is gone once it has expired, and a new value has its own expiry'(one, other) {
    await one.set('expiring', 'past', Date.now() - 60_000);
    assert.equal(await other.get('expiring'), undefined);
    await one.set('expiring', 'future', Date.now() + 3_600_000);
    assert.equal(await other.get('expiring'), 'future');
    await one.set('expiring', 'past', Date.now() - 60_000);
    await one.set('expiring', 'lasting');
    assert.equal(await other.get('expiring'), 'lasting');
  },

  async 'of writes at once, one wins whole'(one, other) {
    const values = [...'abcdef'].map((letter) => letter.repeat(20_000));
    await Promise.all(values.map((value, index) => (index % 2 ? one : other).set('raced', value)));
    assert.ok(values.includes((await one.get('raced')) ?? ''));
  },

  async 'no update under the lock is lost'(one, other) {
    const add = (store: RecordStore) =>
      store.withLock('counter', async () => {
        const count = Number((await store.get('counter')) ?? 0);
        await sleep(2);
        await store.set('counter', String(count + 1));
      });
    await Promise.all(Array.from({ length: 24 }, (_, index) => add(index % 2 ? one : other)));
    assert.equal(await one.get('counter'), '24');
  },

  async 'a lock gives what its work gives or throws, and is then free'(one, other) {
    await assert.rejects(
      one.withLock('thrown', () => Promise.reject(new Error('from the work'))),
      /from the work/,
    );
    assert.equal(await other.withLock('thrown', async () => 1), 1);
    assert.equal(await one.withLock('thrown', async () => 2), 2);
  },

  async 'a lock holds up neither a reader nor the lock of another key'(one, other) {
    await one.withLock('outer', async () => {
      await one.set('outer', 'written');
      assert.equal(await other.get('outer'), 'written');
      assert.equal(await one.withLock('inner', async () => 'free'), 'free');
    });
  },

  async 'what was written under a lock stays, though the work then throws'(one, other) {
    const work = () => one.set('kept', 'written').then(() => Promise.reject(new Error('afterwards')));
    await assert.rejects(one.withLock('kept', work), /afterwards/);
    assert.equal(await other.get('kept'), 'written');
  },
};
