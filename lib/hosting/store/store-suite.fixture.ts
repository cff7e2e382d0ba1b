import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { MB } from '../../base/megabytes.ts';
import { causeOf } from '../../mcp/problem.ts';
import { createSharedRateLimit } from '../../network/rate-limit.ts';
import { RECORD_STORE_CASES } from '../../sign-in/store/record-store.fixture.ts';
import { createEndpointDirectory } from '../endpoint-directory.ts';
import { readLimits } from '../limits.ts';
import { newId } from '../tokens.ts';
import { createDatabase, type Database } from './database.ts';
import { createRecordStores } from './records.ts';
import { createStore, type EndpointRecord, type Store } from './store.ts';

const DAY_MS = 24 * 3600_000;
const limits = readLimits({ TOOLWRIGHT_MAX_STORAGE_MB: '1', TOOLWRIGHT_MAX_SIGN_IN_MB: '0.25' });
const bytes = (length: number) => new Uint8Array(randomBytes(length));

function endpoint(usedAt = Date.now()): EndpointRecord {
  const origins = ["https://it's.invalid"];
  return { id: newId(), tokenHash: 'hash', revision: newId(), upstream: 'live', lane: 'shared', origins, usedAt };
}

/** Each case gets an empty database. `another` and `connect` connect as a second replica would. */
type Case = (store: Store, another: () => Store, connect: () => Database, isSqlite: boolean) => Promise<void>;

async function addedEndpoint(store: Store, usedAt?: number): Promise<string> {
  const record = endpoint(usedAt);
  await store.addEndpoint(record, bytes(10));
  return record.id;
}

const recordCases = Object.entries(RECORD_STORE_CASES).map(([name, run]): [string, Case] => [
  `records: ${name}`,
  async (store, _, connect, isSqlite) => {
    const id = await addedEndpoint(store);
    const database = connect();
    // SQLite waits for a lock without yielding, so two connections of one process cannot write at once.
    const second = isSqlite ? database : connect();
    await run(createRecordStores(database, limits)(id), createRecordStores(second, limits)(id));
  },
]);

export const STORE_CASES: Record<string, Case> = {
  ...Object.fromEntries(recordCases),

  async "keeps each endpoint's records apart, and drops them with it"(store, _, connect) {
    const database = connect();
    const recordsOf = createRecordStores(database, limits);
    const ids = [await addedEndpoint(store), await addedEndpoint(store), await addedEndpoint(store, 1)];
    const [kept, deleted, idle] = ids;
    for (const id of ids) await recordsOf(id).set('grant', id);
    await recordsOf(kept).set('code', 'old', Date.now() - 1);
    await store.remove('endpoints', deleted);
    assert.equal(await recordsOf(deleted).get('grant'), undefined);
    await createEndpointDirectory(store, limits).sweep();
    for (const id of [deleted, idle]) await assert.rejects(recordsOf(id).set('late', ''), { code: 'not-found' });
    const left = await database.run((db) => db.selectFrom('records').select(['key', 'value']).execute());
    assert.deepEqual(left, [{ key: 'grant', value: kept }]);
  },

  async 'limits the records of one endpoint and of all, and still renews one'(store, _, connect) {
    const recordsOf = createRecordStores(connect(), limits);
    const value = 'x'.repeat(MB / 10);
    const records = recordsOf(await addedEndpoint(store));
    const writes = await Promise.allSettled([...'abcd'].map((key) => records.set(key, value)));
    const refusals = writes.flatMap((write) => (write.status === 'rejected' ? [write.reason.message] : []));
    assert.deepEqual(
      refusals.map((text) => /SIGN_IN_MB/.test(text)),
      [true, true],
    );
    await store.addShare(newId(), '', bytes(MB * 0.75));
    await assert.rejects(recordsOf(await addedEndpoint(store)).set('a', value), /STORAGE_MB/);
    await records.set('abcd'[writes.findIndex(({ status }) => status === 'fulfilled')], value + value);
  },

  async 'takes over the lock of a replica that has gone, and renews that of one that is working'(store, _, connect) {
    const id = await addedEndpoint(store);
    const [gone, other] = [connect(), connect()];
    const [first, second] = [gone, other].map((database) => createRecordStores(database, limits, 400)(id));
    const expiry = () => other.run((db) => db.selectFrom('locks').select('expires_at').executeTakeFirst());
    await first.withLock('key', async () => {
      const taken = await expiry();
      while ((await expiry()).expires_at === taken.expires_at) await sleep(20);
      await gone.close();
      assert.equal(await second.withLock('key', async () => 'taken'), 'taken');
    });
  },

  async 'keeps, replaces and removes an endpoint'(store, another) {
    const [record, first, second] = [endpoint(), bytes(300), bytes(400).subarray(7, 390)];
    await store.addEndpoint(record, first);
    const replica = another();
    assert.deepEqual(await replica.findEndpoint(record.id), record);
    assert.deepEqual(await replica.content('endpoints', record.id), first);

    const revision = { revision: newId(), upstream: 'sample', lane: 'private' } as const;
    assert.equal(await replica.replaceEndpoint(record.id, revision, second), true);
    const replaced = (await store.findEndpoint(record.id)) as EndpointRecord;
    assert.deepEqual(replaced, { ...record, ...revision, usedAt: replaced.usedAt });
    assert.deepEqual(await store.content('endpoints', record.id), second);

    await store.remove('endpoints', record.id);
    assert.equal(await replica.findEndpoint(record.id), undefined);
    assert.equal(await replica.replaceEndpoint(record.id, revision, second), false);
  },

  async 'keeps every byte of a share'(store) {
    const content = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    await store.addShare('a', 'hash', content);
    assert.deepEqual(await store.content('shares', 'a'), content);
    assert.equal((await store.findShare('a')).tokenHash, 'hash');
    await store.remove('shares', 'a');
    assert.deepEqual([await store.findShare('a'), await store.content('shares', 'a')], [undefined, undefined]);
  },

  async 'holds the storage limit against writers that race, and still lets an endpoint shrink'(store) {
    const record = endpoint();
    await store.addEndpoint(record, bytes(MB / 4));
    const writes = await Promise.allSettled(
      Array.from({ length: 8 }, () => store.addShare(newId(), '', bytes(MB / 4))),
    );
    const refusals = writes.flatMap((write) => (write.status === 'rejected' ? [write.reason.code] : []));
    assert.deepEqual(refusals, Array(6).fill('storage-full'));
    await assert.rejects(store.replaceEndpoint(record.id, record, bytes(MB / 2)), { code: 'storage-full' });
    await store.replaceEndpoint(record.id, record, bytes(10));
    await store.addShare(newId(), '', bytes(MB / 4));
  },

  async 'expires an endpoint after seven idle days, frees its content and goes on saying so'(store) {
    const directory = createEndpointDirectory(store, limits);
    const [used, idle, ancient] = [6.9, 7.1, 400].map((days) => endpoint(Math.round(Date.now() - days * DAY_MS)));
    for (const record of [used, idle, ancient]) await store.addEndpoint(record, bytes(10));
    await directory.use(used.id);
    assert.ok((await directory.read(used.id)).usedAt > used.usedAt + 6 * DAY_MS);
    await assert.rejects(directory.use(idle.id), { code: 'expired' });
    await directory.sweep();
    await assert.rejects(directory.read(idle.id), { code: 'expired' });
    await assert.rejects(directory.read(ancient.id), { code: 'not-found' });
    assert.equal(await store.content('endpoints', idle.id), undefined);
    assert.equal((await store.content('endpoints', used.id)).length, 10);
  },

  async 'holds a rate limit across replicas'(store, another) {
    await store.ping();
    const takers = [store, another()].map((replica) => createSharedRateLimit(130, 3600_000, replica.count));
    const waits = await Promise.all(Array.from({ length: 400 }, (_, call) => takers[call % 2]('key')));
    assert.equal(waits.filter((seconds) => seconds === 0).length, 130);
    assert.equal(await takers[0]('another key'), 0);
  },

  async 'starts a counter again when its window is over'(store) {
    assert.equal((await store.count('long', 2, 3600_000)).used, 2);
    assert.equal((await store.count('long', 3, 3600_000)).used, 5);
    const { endsAt } = await store.count('short', 2, 1);
    while (Date.now() <= endsAt) await sleep(1);
    assert.equal((await store.count('short', 3, 1)).used, 3);
  },

  async 'migrates once when replicas start together, and refuses a newer schema'(store, another, connect) {
    await Promise.all([store, another(), another()].map((replica) => replica.ping()));
    await connect().run((db) => sql`insert into kysely_migration values ('9999-later', '2100-01-01')`.execute(db));
    await assert.rejects(another().ping(), (error) => /9999-later/.test(causeOf(error)));
  },
};

export async function runStoreCase(run: Case, location: Parameters<typeof createDatabase>[0]): Promise<void> {
  const databases: Database[] = [];
  const connect = () => {
    databases.push(createDatabase(location));
    return databases.at(-1);
  };
  const another = () => createStore(connect(), limits);
  try {
    await run(another(), another, connect, !location.databaseUrl);
  } finally {
    await Promise.all(databases.map((database) => database.close()));
  }
}
