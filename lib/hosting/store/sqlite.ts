import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type SqliteDatabase, SqliteDialect, sql } from 'kysely';
import Database from 'libsql';
import type { Engine } from './tables.ts';

const SQLITE_FILE = 'toolwright.db';

// FULL flushes a write to the disk before it is acknowledged. secure_delete overwrites what an owner deletes.
const PRAGMAS = `
  pragma busy_timeout = 500;
  pragma journal_mode = wal;
  pragma synchronous = full;
  pragma secure_delete = on;
  pragma journal_size_limit = 16000000;`;

export function sqliteEngine(directory: string): Engine {
  return {
    dialect: new SqliteDialect({ database: async () => open(directory) }),
    bytesType: 'blob',
    // Any write takes the file's one write lock.
    lock: sql`delete from counters where false`,
  };
}

function open(directory: string): SqliteDatabase {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const file = join(directory, SQLITE_FILE);
  const database = new Database(file);
  try {
    database.exec(PRAGMAS);
  } catch (error) {
    database.close();
    throw error;
  }
  const { ino } = statSync(file);
  return {
    close() {
      // After a clean stop, a copy of the one file holds everything.
      database.exec('pragma wal_checkpoint(truncate)');
      database.close();
    },
    prepare(statement) {
      // The driver would abort the process.
      if (!database.open) throw new Error('The database has been closed.');
      // SQLite would go on writing to a deleted file, and lose it all at exit.
      if (statSync(file, { throwIfNoEntry: false })?.ino !== ino) {
        throw new Error(`${file} was deleted or replaced. Restart the server.`);
      }
      // A full disk rolls back by itself, and a second rollback's error would hide that cause.
      const needless = statement === 'rollback' && !database.inTransaction;
      return database.prepare(needless ? 'select 1' : statement) as ReturnType<SqliteDatabase['prepare']>;
    },
  };
}
