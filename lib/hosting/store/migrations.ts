import { type Kysely, type Migration, Migrator } from 'kysely';
import type { Engine, Tables } from './tables.ts';

/**
 * Run in the order of their names; a released one never changes. On SQLite a migration is no transaction,
 * so each step must be safe to repeat after a crash.
 */
function migrations({ bytesType }: Engine): Record<string, Migration> {
  return {
    '0001-endpoints-shares-counters': {
      async up({ schema }) {
        await schema
          .createTable('endpoints')
          .ifNotExists()
          .addColumn('id', 'text', (column) => column.primaryKey())
          .addColumn('token_hash', 'text', (column) => column.notNull())
          .addColumn('revision', 'text', (column) => column.notNull())
          .addColumn('upstream', 'text', (column) => column.notNull())
          .addColumn('origins', 'text', (column) => column.notNull())
          .addColumn('lane', 'text', (column) => column.notNull())
          .addColumn('size', 'integer', (column) => column.notNull())
          .addColumn('used_at', 'double precision', (column) => column.notNull())
          .addColumn('content', bytesType)
          .execute();
        await schema
          .createTable('shares')
          .ifNotExists()
          .addColumn('id', 'text', (column) => column.primaryKey())
          .addColumn('token_hash', 'text', (column) => column.notNull())
          .addColumn('created_at', 'double precision', (column) => column.notNull())
          .addColumn('size', 'integer', (column) => column.notNull())
          .addColumn('content', bytesType, (column) => column.notNull())
          .execute();
        await schema
          .createTable('counters')
          .ifNotExists()
          .addColumn('key', 'text', (column) => column.primaryKey())
          .addColumn('used', 'integer', (column) => column.notNull())
          .addColumn('ends_at', 'double precision', (column) => column.notNull())
          .execute();
        for (const table of ['endpoints', 'shares']) {
          await schema.createIndex(`${table}_size`).ifNotExists().on(table).column('size').execute();
        }
      },
    },
    '0002-sign-in': {
      async up(db) {
        const { schema } = db;
        const endpoints = (await db.introspection.getTables()).find(({ name }) => name === 'endpoints');
        for (const column of ['sign_in', 'oauth_clients']) {
          if (endpoints?.columns.some(({ name }) => name === column)) continue;
          await schema.alterTable('endpoints').addColumn(column, 'text').execute();
        }
        await schema
          .createTable('records')
          .ifNotExists()
          .addColumn('endpoint_id', 'text', (column) => column.notNull())
          .addColumn('key', 'text', (column) => column.notNull())
          .addColumn('size', 'integer', (column) => column.notNull())
          .addColumn('expires_at', 'double precision')
          .addColumn('value', 'text', (column) => column.notNull())
          .addPrimaryKeyConstraint('records_key', ['endpoint_id', 'key'])
          .execute();
        await schema.createIndex('records_size').ifNotExists().on('records').columns(['endpoint_id', 'size']).execute();
        await schema
          .createTable('locks')
          .ifNotExists()
          .addColumn('key', 'text', (column) => column.primaryKey())
          .addColumn('holder', 'text', (column) => column.notNull())
          .addColumn('expires_at', 'double precision', (column) => column.notNull())
          .execute();
      },
    },
  };
}

/** Replicas may start together: the migrator takes a lock. It refuses a database that a newer version has migrated. */
export async function migrate(db: Kysely<Tables>, engine: Engine): Promise<void> {
  const provider = { getMigrations: async () => migrations(engine) };
  const migrator = new Migrator({ db, provider });
  // It has no lock for SQLite, where the loser of a race finds the work done the second time.
  const { error } = await migrator
    .migrateToLatest()
    .then((first) => (first.error ? migrator.migrateToLatest() : first));
  if (error) throw error;
}
