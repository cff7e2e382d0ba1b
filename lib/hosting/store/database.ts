import { Kysely } from 'kysely';
import { HttpError } from '../../mcp/problem.ts';
import type { Environment } from '../environment.ts';
import { migrate } from './migrations.ts';
import type { Engine, Tables } from './tables.ts';

export type Queries = Kysely<Tables>;

export interface Database {
  /** Any failure becomes a 503. */
  run<T>(work: (db: Queries) => Promise<T>): Promise<T>;
  /** A transaction that no other of its kind overlaps, on any replica. */
  runAlone<T>(work: (db: Queries) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

type Location = Pick<Environment, 'dataDirectory' | 'databaseUrl'>;

/** Connects at first use and again after a failure, so that the page is served while the database is away. */
export function createDatabase(location: Location): Database {
  let opening: ReturnType<typeof open> | undefined;

  async function use<T>(work: (db: Queries, engine: Engine) => Promise<T>): Promise<T> {
    try {
      opening ??= open(location).catch((error) => {
        opening = undefined;
        throw error;
      });
      const { db, engine } = await opening;
      return await work(db, engine);
    } catch (error) {
      throw error instanceof HttpError ? error : unavailable(error);
    }
  }

  return {
    run: use,
    runAlone: (work) =>
      use((db, { lock }) =>
        db.transaction().execute(async (transaction) => {
          await lock.execute(transaction);
          return work(transaction);
        }),
      ),
    async close() {
      const opened = await opening?.catch(() => undefined);
      // Whatever was acknowledged is safe already, so a failure to close changes nothing.
      await opened?.db.destroy().catch(() => {});
    },
  };
}

async function open({ dataDirectory, databaseUrl }: Location): Promise<{ db: Queries; engine: Engine }> {
  const engine = databaseUrl
    ? (await import('./postgres.ts')).postgresEngine(databaseUrl)
    : (await import('./sqlite.ts')).sqliteEngine(dataDirectory);
  const db = new Kysely<Tables>({ dialect: engine.dialect });
  try {
    await migrate(db, engine);
    return { db, engine };
  } catch (error) {
    await db.destroy().catch(() => {});
    throw error;
  }
}

function unavailable(cause: unknown): HttpError {
  const detail =
    "The server's database cannot be reached, or its disk is full. Try again later. " +
    'The preview, exports and long links work without it.';
  return new HttpError('unavailable', detail, { cause, headers: { 'retry-after': '5' } });
}
