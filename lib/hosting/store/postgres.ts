import { PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import type { Engine } from './tables.ts';

/** Any number will do, as long as every replica uses the same. */
const STORAGE_LOCK = 0x746f6f6c;

export function postgresEngine(url: string): Engine {
  const pool = new pg.Pool({
    connectionString: url,
    connectionTimeoutMillis: 3000,
    query_timeout: 10_000,
    keepAlive: true,
  });
  // A lost connection fails its query, which is reported. Without a listener, the error would end the process.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));
  return {
    dialect: new PostgresDialect({ pool }),
    bytesType: 'bytea',
    // The timeout frees the lock of a replica that vanished while holding it.
    lock: sql`select set_config('idle_in_transaction_session_timeout', '10s', true),
      pg_advisory_xact_lock(${sql.lit(STORAGE_LOCK)})`,
  };
}
