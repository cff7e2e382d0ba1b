import { type Context, Hono } from 'hono';
import { Refusal } from '../../call/outcome.ts';
import { HttpError } from '../../mcp/problem.ts';
import { bearerOf } from '../../network/bearer-token.ts';
import type { EndpointSignIn } from '../sign-in.ts';
import type { EndpointRecord } from '../store/store.ts';
import type { CredentialAnswer, CredentialRequest, SignedInCaller } from '../workers/protocol.ts';
import { type AppEnv, addressOf, type Services } from './context.ts';

const PATHS = [
  '/.well-known/oauth-protected-resource/mcp/:id',
  '/.well-known/oauth-authorization-server/mcp/:id',
  '/mcp/:id/oauth/*',
] as const;

export function signInOf(c: Context<AppEnv>, services: Services, endpoint: EndpointRecord) {
  return services.signIns.of(endpoint, addressOf(c, services, `/mcp/${endpoint.id}`));
}

export async function requireSignIn(...args: Parameters<typeof signInOf>): Promise<EndpointSignIn> {
  const signIn = await signInOf(...args);
  if (signIn) return signIn;
  throw new HttpError('not-found', "This endpoint's callers do not sign in: each sends its credential in a header.");
}

/** MCP's authorization. These routes decide for themselves which pages may call them, so only Host is checked. */
export function signInRoutes(services: Services, guard: (request: Request) => void): Hono<AppEnv> {
  const { endpoints, quotas } = services;
  const app = new Hono<AppEnv>();
  for (const path of PATHS) {
    app.all(path, async (c) => {
      const { client } = c.env;
      guard(new Request(c.req.url, { headers: { host: c.req.header('host') ?? '' } }));
      c.env.onClose(quotas.enterServer(client));
      await quotas.signInRequest(client);
      const { server, resource } = await requireSignIn(c, services, await endpoints.use(c.req.param('id')));
      return server.handle(c.req.raw, resource, client);
    });
  }
  return app;
}

/**
 * Who is calling, and how their request's worker gets their credential. Throws the 401 that starts a sign-in.
 * Refresh tokens and client secrets stay in this process.
 */
export async function admit(request: Request, { server, resource, api }: EndpointSignIn) {
  const person = await server.admit(bearerOf(request), resource);
  const held = person.schemes(api.id).map((scheme) => ({
    scheme,
    origins: [...(person.credential(api.id, scheme)?.origins ?? [])],
  }));
  const given = new Map<string, (() => void) | undefined>();

  async function credential({ scheme, refused }: CredentialRequest): Promise<CredentialAnswer> {
    if (refused) given.get(refused)?.();
    try {
      const stored = person.credential(api.id, scheme);
      if (!stored) throw new Refusal('Your sign-in does not cover this tool. Sign in again from the client.');
      const { value, forget } = await stored.read(resource.transportFor(api));
      given.set(value, forget);
      return { value, secrets: [...given.keys()], canRenew: forget !== undefined };
    } catch (error) {
      if (error instanceof Refusal) return { refusal: error.message };
      throw error;
    }
  }

  return { caller: { subject: person.subject, client: person.client, held } satisfies SignedInCaller, credential };
}
