import { type Context, Hono } from 'hono';
import { MB } from '../../base/megabytes.ts';
import { hashOf } from '../../network/bearer-token.ts';
import type { CreatedEndpoint, EndpointInfo } from '../api-types.ts';
import { noSuchEndpoint } from '../endpoint-directory.ts';
import type { EndpointRecord, Revision } from '../store/store.ts';
import { newId, newToken, requireToken } from '../tokens.ts';
import { type AppEnv, addressOf, type Services } from './context.ts';
import { readUpload } from './read-body.ts';

type Save<T> = (revision: Revision, content: Uint8Array, origins: string[]) => Promise<T>;

export function endpointRoutes(services: Services): Hono<AppEnv> {
  const { limits, store, endpoints, quotas, pool } = services;

  function infoOf(c: Context<AppEnv>, { id, upstream, origins, usedAt }: EndpointRecord): EndpointInfo {
    return { id, url: addressOf(c, services, `/mcp/${id}`), upstream, origins, expiresAt: endpoints.expiresAt(usedAt) };
  }

  async function owned(c: Context<AppEnv, '/:id'>): Promise<EndpointRecord> {
    const endpoint = await endpoints.read(c.req.param('id'));
    requireToken(c.req.raw, endpoint.tokenHash, "the endpoint owner's token");
    return endpoint;
  }

  /** A new revision never shares the old one's private worker, so a replacement that fails leaves the old tools up. */
  async function upload<T>(c: Context<AppEnv>, save: Save<T>, fixedOrigins?: string[]): Promise<T> {
    const body = await readUpload(c, limits);
    const revision = newId();
    const options = { tenant: revision, client: c.env.client, signal: c.req.raw.signal };
    try {
      const { content, origins, ...prepared } = await pool.run(
        'endpoint',
        { body, revision, maxBytes: limits.documentMb * MB, fixedOrigins },
        options,
      );
      if (prepared.lane === 'shared') pool.retire(revision);
      return await save({ revision, ...prepared }, content, origins);
    } catch (error) {
      pool.retire(revision);
      throw error;
    }
  }

  function forget({ id, revision }: EndpointRecord): void {
    endpoints.changed(id);
    pool.retire(revision);
  }

  return new Hono<AppEnv>()
    .post('/', async (c) => {
      await quotas.creation(c.env.client);
      return upload(c, async (revision, content, origins) => {
        const token = newToken();
        const endpoint = { ...revision, origins, id: newId(), tokenHash: hashOf(token), usedAt: Date.now() };
        await store.addEndpoint(endpoint, content);
        return c.json({ ...infoOf(c, endpoint), token } satisfies CreatedEndpoint, 201);
      });
    })
    .get('/:id', async (c) => c.json(infoOf(c, await owned(c))))
    .put('/:id', async (c) => {
      const old = await owned(c);
      await quotas.replacement(c.env.client);
      const replace: Save<Response> = async (revision, content) => {
        if (!(await store.replaceEndpoint(old.id, revision, content))) throw noSuchEndpoint();
        forget(old);
        return c.json(infoOf(c, { ...old, ...revision, usedAt: Date.now() }));
      };
      return upload(c, replace, old.origins);
    })
    .delete('/:id', async (c) => {
      const endpoint = await owned(c);
      await store.remove('endpoints', endpoint.id);
      forget(endpoint);
      return c.body(null, 204);
    });
}
