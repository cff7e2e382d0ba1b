import { sql } from 'kysely';
import type { Upstream } from '../api-types.ts';
import type { Limits } from '../limits.ts';
import type { Lane } from '../workers/protocol.ts';
import type { Database, Queries } from './database.ts';
import { ROW_BYTES, requireRoom } from './room.ts';

const EXPIRED_ROWS_KEPT_MS = 365 * 24 * 3600_000;

/** What a replacement changes. */
export interface Revision {
  revision: string;
  upstream: Upstream;
  lane: Lane;
  /** SignInTerms as JSON, if callers sign in. */
  signIn?: string;
}

export interface EndpointRecord extends Revision {
  id: string;
  tokenHash: string;
  origins: string[];
  usedAt: number;
  oauthClients?: string;
}

export type Store = ReturnType<typeof createStore>;

/** Every query, written once for both databases. */
export function createStore({ run, runAlone }: Database, limits: Limits) {
  return {
    addEndpoint: ({ id, tokenHash, origins, usedAt, ...revision }: EndpointRecord, content: Uint8Array) =>
      runAlone(async (db) => {
        const columns = revisionColumns(revision, content);
        await requireRoom(db, limits, columns.size);
        await db
          .insertInto('endpoints')
          .values({ id, token_hash: tokenHash, origins: JSON.stringify(origins), used_at: usedAt, ...columns })
          .execute();
      }),

    /** False when the endpoint has gone meanwhile. */
    replaceEndpoint: (id: string, revision: Revision, content: Uint8Array) =>
      runAlone(async (db) => {
        const old = await db.selectFrom('endpoints').select('size').where('id', '=', id).executeTakeFirst();
        if (!old?.size) return false;
        const columns = { ...revisionColumns(revision, content), used_at: Date.now() };
        await requireRoom(db, limits, columns.size - old.size);
        await db.updateTable('endpoints').set(columns).where('id', '=', id).execute();
        return true;
      }),

    findEndpoint: (id: string) =>
      run(async (db): Promise<EndpointRecord | 'expired' | undefined> => {
        const row = await db
          .selectFrom('endpoints')
          .select(['id', 'revision', 'upstream', 'origins', 'lane', 'size', 'sign_in', 'oauth_clients'])
          .select(['token_hash as tokenHash', 'used_at as usedAt'])
          .where('id', '=', id)
          .executeTakeFirst();
        if (!row) return undefined;
        const { size, origins, sign_in, oauth_clients, ...plain } = row;
        const signIn = sign_in && { signIn: sign_in, oauthClients: oauth_clients ?? undefined };
        return size === 0 ? 'expired' : { ...plain, origins: JSON.parse(origins), ...signIn };
      }),

    setOAuthClients: (id: string, sealed: string) =>
      run((db) => db.updateTable('endpoints').set({ oauth_clients: sealed }).where('id', '=', id).execute()),

    /** Ends every sign-in to an endpoint. */
    removeRecords: (id: string) => runAlone((db) => removeRecords(db, id)),

    touchEndpoint: (id: string, usedAt: number) =>
      run((db) => db.updateTable('endpoints').set({ used_at: usedAt }).where('id', '=', id).execute()),

    addShare: (id: string, tokenHash: string, content: Uint8Array) =>
      runAlone(async (db) => {
        const columns = contentColumns(content);
        await requireRoom(db, limits, columns.size);
        await db
          .insertInto('shares')
          .values({ id, token_hash: tokenHash, created_at: Date.now(), ...columns })
          .execute();
      }),

    findShare: (id: string) =>
      run((db) =>
        db.selectFrom('shares').select(['token_hash as tokenHash', 'size']).where('id', '=', id).executeTakeFirst(),
      ),

    content: (table: 'endpoints' | 'shares', id: string) =>
      run(async (db): Promise<Uint8Array | undefined> => {
        const row = await db.selectFrom(table).select('content').where('id', '=', id).executeTakeFirst();
        return row?.content ? new Uint8Array(row.content) : undefined;
      }),

    remove: (table: 'endpoints' | 'shares', id: string) =>
      runAlone(async (db) => {
        await db.deleteFrom(table).where('id', '=', id).execute();
        if (table === 'endpoints') await removeRecords(db, id);
      }),

    /** Adds to a counter whose window starts at its first use. */
    count: (key: string, amount: number, windowMs: number) =>
      run((db) => {
        const now = Date.now();
        const over = sql`counters.ends_at <= ${now}`;
        return db
          .insertInto('counters')
          .values({ key, used: amount, ends_at: now + windowMs })
          .onConflict((conflict) =>
            conflict.column('key').doUpdateSet({
              used: sql`excluded.used + case when ${over} then 0 else counters.used end`,
              ends_at: sql`case when ${over} then excluded.ends_at else counters.ends_at end`,
            }),
          )
          .returning(['used', 'ends_at as endsAt'])
          .executeTakeFirstOrThrow();
      }),

    /** Drops the content and records of endpoints last used before this time, and whatever else has run out. */
    sweep: (idleSince: number) =>
      run(async (db) => {
        await db
          .updateTable('endpoints')
          .set({ content: null, size: 0, origins: '[]', sign_in: null, oauth_clients: null })
          .where('used_at', '<', idleSince)
          .where('size', '>', 0)
          .execute();
        await db
          .deleteFrom('endpoints')
          .where('used_at', '<', idleSince - EXPIRED_ROWS_KEPT_MS)
          .execute();
        await db.deleteFrom('counters').where('ends_at', '<', Date.now()).execute();
        const live = db.selectFrom('endpoints').select('id').where('size', '>', 0);
        await db
          .deleteFrom('records')
          .where((row) =>
            row('expires_at', '<', Date.now()).or(
              row.not(row.exists(live.where('id', '=', sql.ref<string>('endpoint_id')))),
            ),
          )
          .execute();
        await db.deleteFrom('locks').where('expires_at', '<', Date.now()).execute();
      }),

    ping: () => run((db) => db.selectFrom('counters').select('key').limit(1).execute()),
  };
}

function removeRecords(db: Queries, id: string) {
  return db.deleteFrom('records').where('endpoint_id', '=', id).execute();
}

function contentColumns(content: Uint8Array) {
  // Both drivers take bytes as a Buffer.
  return { size: content.length + ROW_BYTES, content: Buffer.from(content.buffer, content.byteOffset, content.length) };
}

function revisionColumns({ revision, upstream, lane, signIn }: Revision, content: Uint8Array) {
  const columns = contentColumns(content);
  return { revision, upstream, lane, sign_in: signIn, ...columns, size: columns.size + (signIn?.length ?? 0) };
}
