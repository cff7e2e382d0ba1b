import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Hono } from 'hono';
import { accepts } from 'hono/accepts';
import { HttpError } from '../../mcp/problem.ts';
import { hashOf } from '../../network/bearer-token.ts';
import type { CreatedShare } from '../api-types.ts';
import { gzippedJson } from '../store/content.ts';
import { isId, newId, newToken, requireToken } from '../tokens.ts';
import { type AppEnv, addressOf, type Services } from './context.ts';
import { readUpload } from './read-body.ts';

function noSuchShare(): HttpError {
  return new HttpError('not-found', 'There is no such link. Its address is incomplete, or its owner deleted it.');
}

export function shareRoutes(services: Services): Hono<AppEnv> {
  const { limits, store, quotas, pool } = services;

  async function find(id: string) {
    const share = isId(id) ? await store.findShare(id) : undefined;
    if (!share) throw noSuchShare();
    return share;
  }

  return new Hono<AppEnv>()
    .post('/', async (c) => {
      await quotas.creation(c.env.client);
      const body = await readUpload(c, limits);
      const [id, token] = [newId(), newToken()];
      const { content, withheld } = await pool
        .run('share', { body }, { tenant: id, client: c.env.client, signal: c.req.raw.signal })
        .finally(() => pool.retire(id));
      await store.addShare(id, hashOf(token), content);
      const share: CreatedShare = { id, url: addressOf(c, services, `/s/${id}`), token };
      return c.json(withheld.length > 0 ? { ...share, withheld } : share, 201);
    })
    .get('/:id', async (c) => {
      c.env.lease.add((await find(c.req.param('id'))).size);
      const content = await store.content('shares', c.req.param('id'));
      if (!content) throw noSuchShare();
      const gzipped = gzippedJson(content) as Uint8Array<ArrayBuffer>;
      const headers = { 'content-type': 'application/json', vary: 'accept-encoding' };
      if (accepts(c, { header: 'Accept-Encoding', supports: ['gzip'], default: 'identity' }) === 'gzip') {
        return new Response(gzipped, { headers: { ...headers, 'content-encoding': 'gzip' } });
      }
      return new Response(Readable.toWeb(createGunzip().end(gzipped)) as ReadableStream, { headers });
    })
    .delete('/:id', async (c) => {
      requireToken(c.req.raw, (await find(c.req.param('id'))).tokenHash, "the link owner's token");
      await store.remove('shares', c.req.param('id'));
      return c.body(null, 204);
    });
}
