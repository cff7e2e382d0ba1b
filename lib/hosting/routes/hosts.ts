import { Hono } from 'hono';
import * as z from 'zod';
import { messageOf } from '../../base/errors.ts';
import { HttpError } from '../../mcp/problem.ts';
import type { AllowHostRequest, BlockedHosts, HostCheckRequest } from '../api-types.ts';
import { requireToken } from '../tokens.ts';
import type { AppEnv, Services } from './context.ts';
import { readSmall } from './read-body.ts';

const checkBody: z.ZodType<HostCheckRequest> = z.strictObject({ origins: z.array(z.string()).max(200) });
const allowBody: z.ZodType<AllowHostRequest> = z.strictObject({ host: z.string().max(300) });

/** Lets whoever started a local server, and nobody else, open the egress guard to their own API. */
export function hostRoutes({ launchTokenHash, egress }: Services): Hono<AppEnv> {
  return new Hono<AppEnv>()
    .use((c, next) => {
      if (!launchTokenHash) {
        throw new HttpError('forbidden', 'This server is public: only its operator allows hosts, with --allow-host.');
      }
      requireToken(c.req.raw, launchTokenHash, 'the launch token in the address that `toolwright playground` printed');
      return next();
    })
    .post('/check', async (c) => {
      const { origins } = await readSmall(c, checkBody);
      const targets = await Promise.all(origins.map(egress.blocked));
      return c.json({ blocked: [...new Set(targets)].filter((target) => target !== undefined) } satisfies BlockedHosts);
    })
    .post('/allow', async (c) => {
      const { host } = await readSmall(c, allowBody);
      try {
        egress.allow(host);
      } catch (error) {
        throw new HttpError('bad-request', messageOf(error));
      }
      return c.body(null, 204);
    });
}
