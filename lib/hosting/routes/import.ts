import { Hono } from 'hono';
import * as z from 'zod';
import { MB } from '../../base/megabytes.ts';
import { HttpError } from '../../mcp/problem.ts';
import { EgressError } from '../../network/guarded-transport.ts';
import type { ImportRequest } from '../api-types.ts';
import { limitText } from '../limits.ts';
import { newId } from '../tokens.ts';
import type { Send } from '../workers/journal.ts';
import type { AppEnv, Services } from './context.ts';
import { readSmall } from './read-body.ts';

const importBody: z.ZodType<ImportRequest> = z.strictObject({
  url: z.url({ protocol: /^https?$/, error: 'Expected a whole http or https URL.' }).max(8000),
});

export function importRoutes({ limits, quotas, pool, egress }: Services): Hono<AppEnv> {
  return new Hono<AppEnv>().post('/', async (c) => {
    await quotas.creation(c.env.client);
    const input = await readSmall(c, importBody);
    let bytesLeft = Math.floor(limits.documentMb * MB);
    // Kept here, because the loader takes a file that it cannot get for a missing reference and goes on.
    let refusal: HttpError | undefined;

    const download: Send = async ({ request }, signal, lease) => {
      const maxBytes = Math.max(0, bytesLeft);
      const response = await egress.transport(request, { signal, maxBytes, onBytes: lease.add });
      bytesLeft -= response.body.length;
      if (response.incomplete !== 'size' && bytesLeft >= 0) return response;
      throw new HttpError('too-large', `A document takes at most ${limitText(limits, 'documentMb', 'MB')}.`);
    };
    const send: Send = (...exchange) =>
      download(...exchange).catch((error) => {
        const refused = refusalOf(error);
        refusal ??= refused.code === 'import-failed' ? undefined : refused;
        throw refused;
      });

    const tenant = newId();
    // The size is not known beforehand, and YAML is slow to parse.
    const options = { tenant, lane: 'private', client: c.env.client, signal: c.req.raw.signal, send } as const;
    const { json } = await pool.run('import', input, options).finally(() => {
      pool.retire(tenant);
      if (refusal) throw refusal;
    });
    c.env.lease.add(json.length);
    return c.body(json as Uint8Array<ArrayBuffer>, 200, { 'content-type': 'application/json' });
  });
}

function refusalOf(error: Error): HttpError {
  if (error instanceof HttpError) return error;
  return new HttpError(error instanceof EgressError ? 'blocked-host' : 'import-failed', error.message);
}
