import { type Context, Hono } from 'hono';
import * as z from 'zod';
import { MB } from '../../base/megabytes.ts';
import { HttpError } from '../../mcp/problem.ts';
import { hashOf } from '../../network/bearer-token.ts';
import type { CreatedEndpoint, EndpointInfo, OAuthClientRequest } from '../api-types.ts';
import { noSuchEndpoint } from '../endpoint-directory.ts';
import { readSignInTerms } from '../store/content.ts';
import type { EndpointRecord, Revision } from '../store/store.ts';
import { newId, newToken, requireToken } from '../tokens.ts';
import { type AppEnv, addressOf, type Services } from './context.ts';
import { readSmall, readUpload } from './read-body.ts';
import { requireSignIn, signInOf } from './sign-in.ts';
import { relayTokenRequest } from './token-relay.ts';

const clientBody: z.ZodType<OAuthClientRequest> = z.strictObject({
  scheme: z.string(),
  clientId: z.string().trim().min(1).max(500),
  clientSecret: z.string().trim().min(1).max(2000).optional(),
});

type Save<T> = (revision: Revision, content: Uint8Array, origins: string[]) => Promise<T>;

export function endpointRoutes(services: Services): Hono<AppEnv> {
  const { limits, store, endpoints, quotas, pool, signIns } = services;

  async function infoOf(c: Context<AppEnv>, endpoint: EndpointRecord): Promise<EndpointInfo> {
    const { id, upstream, origins, usedAt } = endpoint;
    const [url, signIn] = [addressOf(c, services, `/mcp/${id}`), await signInOf(c, services, endpoint)];
    return { id, url, upstream, origins, expiresAt: endpoints.expiresAt(usedAt), signIn: signIn?.info() };
  }

  async function owned(c: Context<AppEnv, '/:id'>): Promise<EndpointRecord> {
    const endpoint = await endpoints.read(c.req.param('id'));
    requireToken(c.req.raw, endpoint.tokenHash, "the endpoint owner's token");
    return endpoint;
  }

  /** A new revision never shares the old one's private worker, so a replacement that fails leaves the old tools up. */
  async function upload<T>(c: Context<AppEnv>, save: Save<T>, old?: EndpointRecord): Promise<T> {
    const body = await readUpload(c, limits);
    const revision = newId();
    const options = { tenant: revision, client: c.env.client, signal: c.req.raw.signal };
    const fixed = old && {
      origins: old.origins,
      providerOrigins: old.signIn === undefined ? undefined : readSignInTerms(old.signIn).providerOrigins,
    };
    try {
      const { content, origins, ...prepared } = await pool.run(
        'endpoint',
        { body, revision, maxBytes: limits.documentMb * MB, fixed },
        options,
      );
      if (prepared.signIn) signIns.requireAvailable('forbidden');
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
        const info = await infoOf(c, endpoint);
        await store.addEndpoint(endpoint, content);
        return c.json({ ...info, token } satisfies CreatedEndpoint, 201);
      });
    })
    .get('/:id', async (c) => c.json(await infoOf(c, await owned(c))))
    .put('/:id', async (c) => {
      const old = await owned(c);
      await quotas.replacement(c.env.client);
      const replace: Save<Response> = async (revision, content) => {
        if (!(await store.replaceEndpoint(old.id, revision, content))) throw noSuchEndpoint();
        forget(old);
        return c.json(await infoOf(c, { ...old, ...revision, usedAt: Date.now() }));
      };
      return upload(c, replace, old);
    })
    .put('/:id/oauth-client', async (c) => {
      const endpoint = await owned(c);
      await quotas.replacement(c.env.client);
      const { scheme, ...client } = await readSmall(c, clientBody);
      const signIn = await requireSignIn(c, services, endpoint);
      const schemes = signIn.info().providers.map((provider) => provider.scheme);
      if (!schemes.includes(scheme)) {
        throw new HttpError(
          'bad-request',
          `The schemes that take an OAuth client here are: ${schemes.join(', ') || 'none'}.`,
        );
      }
      const oauthClients = await signIn.sealWith(scheme, client);
      await store.setOAuthClients(endpoint.id, oauthClients);
      endpoints.changed(endpoint.id);
      return c.json(await infoOf(c, { ...endpoint, oauthClients }));
    })
    .delete('/:id/sign-ins', async (c) => {
      await store.removeRecords((await owned(c)).id);
      return c.body(null, 204);
    })
    .post('/:id/token-request', async (c) => relayTokenRequest(c, services, await owned(c)))
    .delete('/:id', async (c) => {
      const endpoint = await owned(c);
      await store.remove('endpoints', endpoint.id);
      forget(endpoint);
      return c.body(null, 204);
    });
}
