/** A real OpenID provider (oidc-provider) on loopback, and a small API that takes its tokens. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { createLocalJWKSet, exportJWK, exportPKCS8, generateKeyPair, jwtVerify } from 'jose';
import Provider, { errors } from 'oidc-provider';
import { sendJson, startLoopback } from './loopback.ts';

const GRANT = 'urn:ietf:params:oauth:grant-type:';
const SCOPES = ['notes:read', 'notes:write'];

export const CLIENTS = {
  /** Public. It takes http://127.0.0.1:PORT/callback for any port, as well as `redirectUris`. */
  native: { clientId: 'native' },
  /** With a secret. It may also use client credentials, token exchange and the JWT-bearer grant. */
  web: { clientId: 'web', clientSecret: 'the secret-of.web' },
  /** The same, with `provider.privateKey` in place of a secret. */
  keyed: { clientId: 'keyed' },
};

interface ProviderOptions {
  redirectUris?: string[];
  accessTokenSeconds?: number;
}

// The library's own pages load fonts from the internet.
const page = (body: string) => `<!doctype html><title>Provider</title>${body}`;
const LOGIN_PAGE = page(`<form method="post"><label>User <input name="user"></label>
<button>Allow</button> <button name="deny" value="yes">Deny</button></form>`);
const formPage = (ctx, form: string, id: string) => {
  ctx.body = page(`${form}<button form="op.${id}">Continue</button>`);
};

/** Refresh tokens rotate, and a spent one ends its whole grant. A token for a `resource` is a JWT. */
export async function startProvider({ redirectUris = [], accessTokenSeconds = 3600 }: ProviderOptions = {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const [signing, keyed] = await Promise.all([0, 1].map(() => generateKeyPair('RS256', { extractable: true })));
  const keys = createLocalJWKSet({ keys: [{ ...(await exportJWK(signing.publicKey)), kid: 'one' }] });
  const forPeople = ['authorization_code', 'refresh_token', `${GRANT}device_code`];
  const confidential = {
    grant_types: [...forPeople, 'client_credentials', `${GRANT}token-exchange`, `${GRANT}jwt-bearer`],
    redirect_uris: ['http://127.0.0.1/callback', ...redirectUris],
    application_type: 'native',
  };
  const resourceServer = (audience: string) => ({ audience, scope: SCOPES.join(' '), accessTokenFormat: 'jwt' });
  const lifetime = () => accessTokenSeconds;

  const oidc = new Provider(issuer, {
    clients: [
      { ...confidential, client_id: 'native', grant_types: forPeople, token_endpoint_auth_method: 'none' },
      { ...confidential, client_id: 'web', client_secret: CLIENTS.web.clientSecret },
      {
        ...confidential,
        client_id: 'keyed',
        token_endpoint_auth_method: 'private_key_jwt',
        jwks: { keys: [await exportJWK(keyed.publicKey)] },
      },
    ],
    jwks: { keys: [{ ...(await exportJWK(signing.privateKey)), kid: 'one' }] },
    cookies: { keys: ['a key for tests'] },
    scopes: ['openid', 'offline_access', ...SCOPES],
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    rotateRefreshToken: true,
    issueRefreshToken: () => true,
    expiresWithSession: () => false,
    clientBasedCORS: () => true,
    clockTolerance: 0,
    renderError: (ctx, out) => {
      ctx.body = out;
    },
    ttl: {
      ...Object.fromEntries(
        ['DeviceCode', 'Grant', 'IdToken', 'Interaction', 'RefreshToken', 'Session'].map((name) => [name, 86_400]),
      ),
      AccessToken: lifetime,
      ClientCredentials: lifetime,
    },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      revocation: { enabled: true, allowedPolicy: (_, client, token) => token.clientId === client.clientId },
      resourceIndicators: { getResourceServerInfo: (_, resource) => resourceServer(resource) },
      deviceFlow: {
        enabled: true,
        userCodeInputSource: (ctx, form) => formPage(ctx, form, 'deviceInputForm'),
        userCodeConfirmSource: (ctx, form) => formPage(ctx, form, 'deviceConfirmForm'),
        successSource: (ctx) => {
          ctx.body = page('The device is signed in.');
        },
      },
    },
  });

  function issue(accountId: string, client, scope?: string, audience?: string) {
    const token = new oidc.AccessToken({ accountId, client, scope });
    if (audience) token.resourceServer = new oidc.ResourceServer(audience, resourceServer(audience));
    return token.save();
  }

  // The library authenticates the client and parses the request, and leaves the rest of these two grants to its user.
  for (const [name, field, ...others] of [
    ['token-exchange', 'subject_token', 'subject_token_type'],
    ['jwt-bearer', 'assertion'],
  ]) {
    const grant = async (ctx) => {
      const { params, client } = ctx.oidc;
      if (others.some((other) => !params[other])) throw new errors.InvalidRequest(`${others} is missing`);
      const { payload } = await jwtVerify(params[field], keys, { issuer }).catch(() => {
        throw new errors.InvalidGrant('the JWT is not ours');
      });
      const token = await issue(String(payload.sub), client, params.scope, params.audience ?? params.resource);
      ctx.body = { access_token: token, token_type: 'Bearer', expires_in: accessTokenSeconds };
    };
    oidc.registerGrantType(GRANT + name, grant, [field, ...others, 'scope', 'audience', 'resource']);
  }

  /** The form of each request to the token endpoint, with the status of its answer. */
  const tokenRequests: Record<string, any>[] = [];
  oidc.use(async (ctx, next) => {
    await next();
    if (ctx.path === '/token') tokenRequests.push({ ...ctx.oidc?.body, status: ctx.status });
  });

  async function interact(request, response) {
    const { params, prompt, session } = await oidc.interactionDetails(request, response);
    if (request.method === 'GET' && prompt.name === 'login')
      return response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_PAGE);
    const form = new URLSearchParams(await text(request));
    if (form.has('deny')) return oidc.interactionFinished(request, response, { error: 'access_denied' });
    const accountId = form.get('user') ?? session.accountId;
    const grant = new oidc.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope ?? 'openid');
    for (const resource of [params.resource ?? []].flat()) grant.addResourceScope(resource, params.scope ?? '');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return oidc.interactionFinished(request, response, result);
  }

  const callback = oidc.callback();
  server.on('request', (request, response) => {
    if (!request.url?.startsWith('/interaction/')) callback(request, response);
    else interact(request, response).catch((error) => response.writeHead(400).end(String(error)));
  });

  async function holderOf(token: string) {
    if (token.includes('.')) {
      const verified = await jwtVerify(token, keys, { issuer }).catch(() => undefined);
      const { sub, client_id, scope, aud } = verified?.payload ?? {};
      return verified && { user: sub, client: client_id, scope, audience: aud };
    }
    const found = (await oidc.AccessToken.find(token)) ?? (await oidc.ClientCredentials.find(token));
    return found && { user: found.accountId ?? found.clientId, client: found.clientId, scope: found.scope };
  }

  /** Answers any request with whose token it had, or with 401. */
  const api = await startLoopback(async ({ headers }, response) => {
    const holder = await holderOf(headers.authorization?.replace(/^Bearer /, '') ?? 'none');
    sendJson(response, holder ?? { error: 'invalid_token' }, holder ? 200 : 401);
  });

  const discoveryUrl = `${issuer}/.well-known/openid-configuration`;
  const operation = (operationId: string, scope: string) => ({
    operationId,
    security: [{ id: [scope] }],
    responses: { 200: { description: 'Whose token it was' } },
  });

  return {
    oidc,
    issuer,
    discoveryUrl,
    tokenUrl: `${issuer}/token`,
    jwksUrl: `${issuer}/jwks`,
    privateKey: await exportPKCS8(keyed.privateKey),
    tokenRequests,
    api,
    /** The API's document: `listNotes` and `addNote`, under a scheme named `id`. */
    document: (scheme: object = { type: 'openIdConnect', openIdConnectUrl: discoveryUrl }) => ({
      openapi: '3.1.0',
      info: { title: 'Notes', version: '1' },
      servers: [{ url: api.origin }],
      paths: { '/notes': { get: operation('listNotes', SCOPES[0]), post: operation('addNote', SCOPES[1]) } },
      components: { securitySchemes: { id: scheme } },
    }),
    /** A person's JWT for some audience, such as an MCP server. */
    jwtFor: async (user: string, audience: string) => issue(user, await oidc.Client.find('native'), '', audience),
    /**
     * Does what a person would at an authorization URL, or at a device's URL with its code filled in. Gives the URL at
     * which the browser would leave the provider, without opening it.
     */
    visit: (url: string, answer: { user: string } | { deny: 'yes' }) => visit(url, answer, issuer),
    close() {
      api.close();
      server.close().closeAllConnections();
    },
  };
}

export type TestProvider = Awaited<ReturnType<typeof startProvider>>;

async function visit(start: string, answer: Record<string, string>, issuer: string): Promise<URL> {
  const cookies = new Map<string, string>();
  let url = new URL(start);
  let body: URLSearchParams | undefined;
  while (url.origin === issuer) {
    const headers = { cookie: [...cookies].map((pair) => pair.join('=')).join('; ') };
    const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' });
    for (const line of response.headers.getSetCookie()) cookies.set(...(line.split(/[=;]/, 2) as [string, string]));
    const [html, location] = [await response.text(), response.headers.get('location')];
    if (response.status >= 400 && !('deny' in answer)) throw new Error(`The provider said ${response.status}: ${html}`);
    if (!location && (!html.includes('<form') || html.includes('deviceInputForm'))) break;
    const hidden = [...html.matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g)].map((found) => found.slice(1));
    body = location ? undefined : new URLSearchParams(hidden.length > 0 ? hidden : answer);
    url = new URL(location ?? /action="([^"]+)"/.exec(html)?.[1] ?? url, url);
  }
  return url;
}
