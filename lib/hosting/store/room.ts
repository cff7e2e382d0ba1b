import { sql } from 'kysely';
import { MB } from '../../base/megabytes.ts';
import { HttpError } from '../../mcp/problem.ts';
import { type Limits, limitText } from '../limits.ts';
import type { Queries } from './database.ts';

/** Counted for each row besides its content, so that tiny rows fill the storage limit too. */
export const ROW_BYTES = 1024;

/** Throws unless the storage limit, times `headroom`, has room for this much more. Call it inside `runAlone`. */
export async function requireRoom(db: Queries, limits: Limits, moreBytes: number, headroom = 1): Promise<void> {
  if (moreBytes <= 0) return;
  const sums = ['endpoints', 'shares', 'records'].map(
    (table) => sql`(select coalesce(sum(size), 0) from ${sql.table(table)})`,
  );
  const { rows } = await sql<{ bytes: number | string }>`select ${sql.join(sums, sql` + `)} as bytes`.execute(db);
  if (Number(rows[0]?.bytes) + moreBytes <= limits.storageMb * MB * headroom) return;
  const limit = limitText(limits, 'storageMb', 'MB');
  throw new HttpError('storage-full', `The server stores at most ${limit} and is full. Delete a link or an endpoint.`);
}
