import { setTimeout as sleep } from 'node:timers/promises';
import { MB } from '../../base/megabytes.ts';
import { HttpError } from '../../mcp/problem.ts';
import type { RecordStore } from '../../sign-in/store/record-store.ts';
import { type Limits, limitText } from '../limits.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import { newId } from '../tokens.ts';
import type { Database, Queries } from './database.ts';
import { ROW_BYTES, requireRoom } from './room.ts';

/** A full store takes no new record, but one that is there may grow: a renewed token must not be lost for want of room. */
const GROWTH_HEADROOM = 1.25;
/** A lock ends this long after its holder last renewed it. */
const LOCK_MS = 8000;
const POLL_MS = 25;

/** A lock is a row. PostgreSQL's own would each hold a connection, while the work under them waits for another. */
function createLocks({ run }: Database, lockMs: number): RecordStore['withLock'] {
  const serially = oneAtATime();

  function take(key: string, holder: string) {
    const lock = { holder, expires_at: Date.now() + lockMs };
    return run((db) =>
      db
        .insertInto('locks')
        .values({ key, ...lock })
        .onConflict((conflict) => conflict.column('key').doUpdateSet(lock).where('locks.expires_at', '<', Date.now()))
        .returning('holder')
        .executeTakeFirst(),
    );
  }

  return (key, work) =>
    serially(key, async () => {
      const holder = newId();
      while (!(await take(key, holder))) await sleep(POLL_MS);
      const renew = (db: Queries) =>
        db
          .updateTable('locks')
          .set({ expires_at: Date.now() + lockMs })
          .where((row) => row.and({ key, holder }))
          .execute();
      const release = (db: Queries) =>
        db
          .deleteFrom('locks')
          .where((row) => row.and({ key, holder }))
          .execute();
      // If either fails, the lock runs out by itself.
      const heartbeat = setInterval(() => run(renew).catch(() => {}), lockMs / 4);
      try {
        return await work();
      } finally {
        clearInterval(heartbeat);
        await run(release).catch(() => {});
      }
    });
}

/** Gives each endpoint a store of its own, which is limited in size and ends with the endpoint. */
export function createRecordStores(database: Database, limits: Limits, lockMs = LOCK_MS) {
  const { run, runAlone } = database;
  const withLock = createLocks(database, lockMs);

  async function requireOwnRoom(db: Queries, endpointId: string, moreBytes: number, headroom: number): Promise<void> {
    const used = await db
      .selectFrom('records')
      .select(({ fn }) => fn.sum('size').as('bytes'))
      .where('endpoint_id', '=', endpointId)
      .executeTakeFirst();
    if (moreBytes <= 0 || Number(used?.bytes ?? 0) + moreBytes <= limits.signInMb * MB * headroom) return;
    const limit = limitText(limits, 'signInMb', 'MB');
    throw new HttpError('storage-full', `An endpoint's sign-ins take at most ${limit}, and this one has no room left.`);
  }

  return (endpoint_id: string): RecordStore => {
    const rowOf = (db: Queries, key: string) => db.selectFrom('records').where((row) => row.and({ endpoint_id, key }));
    return {
      get: (key) =>
        run(async (db) => {
          const row = await rowOf(db, key).select(['value', 'expires_at']).executeTakeFirst();
          return row && (row.expires_at === null || row.expires_at > Date.now()) ? row.value : undefined;
        }),

      set: (key, value, expiresAt) =>
        runAlone(async (db) => {
          const endpoint = await db.selectFrom('endpoints').select('size').where('id', '=', endpoint_id).execute();
          if (!endpoint[0]?.size) throw new HttpError('not-found', 'This endpoint has been deleted or has expired.');
          const old = await rowOf(db, key).select('size').executeTakeFirst();
          const columns = { value, size: Buffer.byteLength(key + value) + ROW_BYTES, expires_at: expiresAt ?? null };
          const [moreBytes, headroom] = [columns.size - (old?.size ?? 0), old ? GROWTH_HEADROOM : 1];
          await requireOwnRoom(db, endpoint_id, moreBytes, headroom);
          await requireRoom(db, limits, moreBytes, headroom);
          await db
            .insertInto('records')
            .values({ endpoint_id, key, ...columns })
            .onConflict((conflict) => conflict.columns(['endpoint_id', 'key']).doUpdateSet(columns))
            .execute();
        }),

      delete: (key) =>
        run(async (db) => {
          await db
            .deleteFrom('records')
            .where((row) => row.and({ endpoint_id, key }))
            .execute();
        }),

      withLock: (key, work) => withLock(`${endpoint_id} ${key}`, work),
    };
  };
}
