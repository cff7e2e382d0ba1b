import { type Context, Hono } from 'hono';
import type { CreatedEndpoint, EndpointInfo } from '../api-types.ts';
import { noSuchEndpoint } from '../endpoint-directory.ts';
import type { EndpointRecord } from '../store/store.ts';
import { hashOf, newId, newToken, requireToken } from '../tokens.ts';
import { MAX_SHARED_BYTES } from '../workers/protocol.ts';
import { addressOf, type Routed, type Services } from './context.ts';
import { readUpload } from './read-body.ts';

export function endpointRoutes(services: Services): Hono<Routed> {
  const { limits, store, endpoints, quotas, pool } = services;

  function infoOf(c: Context<Routed>, { id, upstream, origins, usedAt }: EndpointRecord): EndpointInfo {
    return { id, url: addressOf(c, services, `/mcp/${id}`), upstream, origins, expiresAt: endpoints.expiresAt(usedAt) };
  }

  async function owned(c: Context<Routed, '/:id'>): Promise<EndpointRecord> {
    const endpoint = await endpoints.read(c.req.param('id'));
    requireToken(c.req.raw, endpoint.tokenHash, "the endpoint owner's token");
    return endpoint;
  }

  /** Each revision is its own tenant, so a replacement that fails cannot take the old tools down with it. */
  async function prepare(c: Context<Routed>, fixedOrigins?: string[]) {
    const body = await readUpload(c, limits);
    const revision = newId();
    const lane = body.length > MAX_SHARED_BYTES ? 'private' : 'shared';
    const options = { tenant: revision, lane, client: c.env.client, signal: c.req.raw.signal } as const;
    try {
      const prepared = await pool.run('endpoint', { body, revision, fixedOrigins }, options);
      if (prepared.lane === 'shared') pool.retire(revision);
      return { revision, ...prepared };
    } catch (error) {
      pool.retire(revision);
      throw error;
    }
  }

  function forget({ id, revision }: EndpointRecord): void {
    endpoints.changed(id);
    pool.retire(revision);
  }

  return new Hono<Routed>()
    .post('/', async (c) => {
      await quotas.creation(c.env.client);
      const { content, ...prepared } = await prepare(c);
      const token = newToken();
      const endpoint = { ...prepared, id: newId(), tokenHash: hashOf(token), usedAt: Date.now() };
      await store.addEndpoint(endpoint, content);
      return c.json({ ...infoOf(c, endpoint), token } satisfies CreatedEndpoint, 201);
    })
    .get('/:id', async (c) => c.json(infoOf(c, await owned(c))))
    .put('/:id', async (c) => {
      const old = await owned(c);
      await quotas.replacement(c.env.client);
      const { content, origins: _, ...revision } = await prepare(c, old.origins);
      if (!(await store.replaceEndpoint(old.id, revision, content))) throw noSuchEndpoint();
      forget(old);
      return c.json(infoOf(c, { ...old, ...revision, usedAt: Date.now() }));
    })
    .delete('/:id', async (c) => {
      const endpoint = await owned(c);
      await store.remove('endpoints', endpoint.id);
      forget(endpoint);
      return c.body(null, 204);
    });
}
