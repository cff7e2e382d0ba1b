import type { Context } from 'hono';
import * as z from 'zod';
import { messageOf } from '../../base/errors.ts';
import { HttpError } from '../../mcp/problem.ts';
import { EgressError } from '../../network/guarded-transport.ts';
import type { RelayedAnswer, RelayRequest } from '../api-types.ts';
import type { EndpointRecord } from '../store/store.ts';
import type { AppEnv, Services } from './context.ts';
import { readSmall } from './read-body.ts';

const MAX_ANSWER_BYTES = 256 * 1024;
const TIMEOUT_MS = 30_000;

const relayBody: z.ZodType<RelayRequest> = z.strictObject({
  method: z.enum(['GET', 'POST']),
  url: z.url({ protocol: /^https?$/ }).max(8000),
  headers: z.partialRecord(z.enum(['accept', 'authorization', 'content-type']), z.string()),
  body: z.string().optional(),
});

/** Makes a token request for the page, since few token URLs let a browser read their answer. Nothing of it is kept. */
export async function relayTokenRequest(c: Context<AppEnv>, services: Services, endpoint: EndpointRecord) {
  const { endpoints, quotas, pool, egress } = services;
  const { id, revision, origins, lane } = endpoint;
  c.env.onClose(quotas.enterEndpoint(id));
  await quotas.call(id);
  const asked = await readSmall(c, relayBody);
  const { origin, href } = new URL(asked.url);
  const signal = AbortSignal.any([c.req.raw.signal, AbortSignal.timeout(TIMEOUT_MS)]);
  const options = { tenant: revision, lane, client: c.env.client, signal, content: () => endpoints.content(id) };
  if (!(await pool.run('providers', { revision, origins }, options)).includes(origin)) {
    throw new HttpError('origins-fixed', `${origin} is not an OAuth provider of this endpoint's live tools.`);
  }
  const request = { ...asked, url: href };
  const answer: RelayedAnswer = await egress.transport(request, { signal, maxBytes: MAX_ANSWER_BYTES }).then(
    ({ status, body, incomplete }) => ({
      status,
      body: new TextDecoder().decode(body),
      incomplete,
    }),
    (error) => {
      if (error instanceof EgressError) throw new HttpError('blocked-host', error.message);
      return { failure: messageOf(error) };
    },
  );
  return c.json(answer);
}
