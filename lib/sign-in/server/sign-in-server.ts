/** The authorization server of MCP's authorization specification, which stands between clients and APIs' providers. */
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { cors } from 'hono/cors';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { OAuthError } from '../../call/auth/oauth-request.ts';
import type { StoredCredential } from '../../call/outcome.ts';
import type { Transport } from '../../call/transport.ts';
import { asHttpError, causeOf, HttpError } from '../../mcp/problem.ts';
import { bearerChallenge, resourceMetadata } from '../../network/bearer-token.ts';
import type { Log } from '../../network/log.ts';
import { PAGE_HEADERS } from '../page.ts';
import type { RecordStore } from '../store/record-store.ts';
import { createClients } from './clients.ts';
import { createConsent, type SignInEnv } from './consent.ts';
import { createGrants } from './grants.ts';
import { errorPage } from './pages.ts';
import { ProtocolError } from './protocol.ts';
import { asksOf, endpointUrl, type Resource } from './resource.ts';
import { createSealer } from './sealer.ts';
import { createTokens, type Token } from './tokens.ts';

const MAX_BODY_BYTES = 64 * 1024;
const HEADERS = { ...PAGE_HEADERS, 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };
/** A proxy may change what comes before these. */
const ROUTE = /\/\.well-known\/oauth-[a-z-]+|\/oauth\/(callback\/[^/]+|[a-z]+)$/;
const PAGE = /^\/oauth\/(authorize|callback)/;

export interface SignInOptions {
  key: Uint8Array;
  store: RecordStore;
  /** For clients' metadata documents. Strangers choose their URLs, so it must be guarded. Without it, clients register. */
  transport?: Transport;
  log: Pick<Log, 'info' | 'warn' | 'error'>;
}

/** The caller of one request. */
export interface SignedIn {
  subject: string;
  /** Its own name, and the host of its metadata or else `unverified`. */
  client: string;
  /** The schemes of an API for which the person gave a credential. */
  schemes(apiId: string): string[];
  credential(apiId: string, scheme: string): StoredCredential | undefined;
}

export type SignInServer = ReturnType<typeof createSignInServer>;

/** RFC 8414. */
function serverMetadata({ url }: Resource, readsDocuments: boolean) {
  return {
    issuer: url,
    authorization_endpoint: endpointUrl(url, 'authorize'),
    token_endpoint: endpointUrl(url, 'token'),
    registration_endpoint: endpointUrl(url, 'register'),
    revocation_endpoint: endpointUrl(url, 'revoke'),
    response_types_supported: ['code'],
    response_modes_supported: ['query'],
    grant_types_supported: ['authorization_code', 'refresh_token'],
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: ['none'],
    revocation_endpoint_auth_methods_supported: ['none'],
    authorization_response_iss_parameter_supported: true,
    client_id_metadata_document_supported: readsDocuments,
  };
}

export function createSignInServer({ key, store, transport, log }: SignInOptions) {
  const sealer = createSealer(key);
  const grants = createGrants(sealer, store);
  const clients = createClients(sealer, transport, log);
  const consent = createConsent(sealer, clients, grants);
  const tokens = createTokens(sealer, grants, log);

  function failure(cause: unknown, c: Context<SignInEnv>) {
    if (cause instanceof OAuthError) log.warn('a provider refused a sign-in', { cause: cause.message });
    const isOurs = cause instanceof ProtocolError;
    const error =
      cause instanceof OAuthError ? new HttpError('unavailable', cause.message) : isOurs ? cause : asHttpError(cause);
    if (error.code === 'internal') log.error('sign-in failed', { cause: causeOf(error) });
    const response = error.toResponse();
    if (PAGE.test(c.req.path))
      return c.html(errorPage(c.env.resource, error.message), response.status as ContentfulStatusCode);
    return c.newResponse(response.body, response);
  }

  const app = new Hono<SignInEnv>({ getPath: ({ url }) => ROUTE.exec(new URL(url).pathname)?.[0] ?? '/' });
  // These use no cookie, so a client in any page may call them.
  const anyOrigin = cors({ allowMethods: ['GET', 'POST'], maxAge: 600 });
  app.use((c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    return PAGE.test(c.req.path) ? next() : anyOrigin(c, next);
  });
  const tooLarge = () =>
    Promise.reject(new HttpError('too-large', `This request takes at most ${MAX_BODY_BYTES} bytes.`));
  app.post('*', bodyLimit({ maxSize: MAX_BODY_BYTES, onError: tooLarge }));
  app.get('/.well-known/oauth-protected-resource', (c) =>
    c.json(resourceMetadata(c.env.resource.url, c.env.resource.url)),
  );
  app.get('/.well-known/oauth-authorization-server', (c) =>
    c.json(serverMetadata(c.env.resource, transport !== undefined)),
  );
  app.post('/oauth/register', async (c) => c.json(await clients.register(c.env.resource.url, await c.req.text()), 201));
  app.get('/oauth/authorize', consent.ask);
  app.post('/oauth/authorize', consent.answer);
  app.get('/oauth/callback/:api?', consent.callback);
  app.post('/oauth/token', async (c) =>
    c.json(await tokens.exchange(c.env.resource, await c.req.text(), c.req.header('authorization'))),
  );
  app.post('/oauth/revoke', async (c) => c.json((await tokens.revoke(c.env.resource, await c.req.text())) ?? {}));
  app.notFound((c) => failure(new HttpError('not-found', `No part of signing in answers a ${c.req.method} here.`), c));
  app.onError(failure);

  return {
    /** Answers under `URL/oauth/` and at the two well-known paths. `address` is the visitor's own, if that is known. */
    handle: async (request: Request, resource: Resource, address?: string) => app.fetch(request, { resource, address }),

    /** Throws the 401 that starts a sign-in. The grant is read each time, so a revocation holds at once everywhere. */
    async admit(bearer: string | undefined, resource: Resource): Promise<SignedIn> {
      const token = await sealer.open<Token>('access', resource.url, bearer);
      const grant = token && (await grants.read(token.grant));
      if (!token || !grant || !grants.serves(token.grant, grant, resource)) {
        const detail = bearer
          ? 'The token has expired, was revoked, or is not for this URL.'
          : 'Sign in, through an MCP client.';
        throw bearerChallenge(resource.url, 'unauthorized', detail, { error: bearer && 'invalid_token' });
      }
      const held = resource.apis.flatMap(asksOf).flatMap((ask) => {
        const credential = grants.credential(token.grant, grant, ask);
        return credential ? [{ api: ask.api.id, scheme: ask.scheme.name, credential }] : [];
      });
      return {
        subject: grant.subject ?? '',
        client: grant.clientName,
        schemes: (apiId) => held.flatMap(({ api, scheme }) => (api === apiId ? scheme : [])),
        credential: (apiId, name) => held.find(({ api, scheme }) => api === apiId && scheme === name)?.credential,
      };
    },

    revoke: grants.revoke,
    /** For a secret that the caller stores itself, such as a provider's client secret. */
    seal: (text: string) => sealer.seal('secret', 'secret', text),
    open: (sealed: string) => sealer.open<string>('secret', 'secret', sealed),
  };
}
