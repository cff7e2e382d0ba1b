/** Each endpoint whose callers sign in has an authorization server of its own, in the main process. */
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { own } from '../base/json.ts';
import type { OAuthClient } from '../call/outcome.ts';
import type { Transport } from '../call/transport.ts';
import { HttpError } from '../mcp/problem.ts';
import type { Log } from '../network/log.ts';
import { type Api, browserSchemes, callbackUrl, type Resource } from '../sign-in/server/resource.ts';
import type { SignInServer } from '../sign-in/server/sign-in-server.ts';
import { createFileStore } from '../sign-in/store/file-store.ts';
import type { RecordStore } from '../sign-in/store/record-store.ts';
import type { SignInInfo } from './api-types.ts';
import type { Environment } from './environment.ts';
import { readSignInTerms } from './store/content.ts';
import type { EndpointRecord } from './store/store.ts';

const MAX_OPEN = 500;

export type SignIns = ReturnType<typeof createSignIns>;
export type EndpointSignIn = NonNullable<Awaited<ReturnType<SignIns['of']>>>;

interface Opened {
  /** The columns that `api` was read from. */
  source: string;
  server: SignInServer;
  api: Api;
}

/** A playground on one's own machine makes a key when it first needs one, and keeps it beside its database. */
async function localKey(dataDirectory: string): Promise<Uint8Array> {
  const files = createFileStore(join(dataDirectory, 'playground-key'));
  return files.withLock('key', async () => {
    const known = await files.get('key');
    const key = known ?? randomBytes(32).toString('hex');
    if (!known) await files.set('key', key);
    return Buffer.from(key, 'hex');
  });
}

export function createSignIns(
  { signInKey, publicUrl, databaseUrl, dataDirectory }: Environment,
  recordsOf: (id: string) => RecordStore,
  transport: Transport,
  log: Log,
) {
  const isAvailable = signInKey !== undefined || !(publicUrl ?? databaseUrl);
  const opened = new LRUCache<string, Opened>({ max: MAX_OPEN });
  let key = signInKey;

  function requireAvailable(code: 'forbidden' | 'unavailable'): void {
    if (isAvailable) return;
    throw new HttpError(code, 'Callers cannot sign in on this server until its operator sets TOOLWRIGHT_SIGN_IN_KEY.');
  }

  async function open(id: string, terms: string, sealedClients: string | undefined): Promise<Opened> {
    const source = `${sealedClients} ${terms}`;
    const known = opened.get(id);
    if (known?.source === source) return known;
    requireAvailable('unavailable');
    key ??= await localKey(dataDirectory);
    const { createSignInServer } = await import('../sign-in/server/sign-in-server.ts');
    const server = known?.server ?? createSignInServer({ key, store: recordsOf(id), transport, log });
    // Under a new key the clients no longer open, and the owner is asked for them again.
    const clients = JSON.parse((sealedClients && (await server.open(sealedClients))) || '{}');
    const fresh = { source, server, api: { ...readSignInTerms(terms).api, clients } };
    opened.set(id, fresh);
    return fresh;
  }

  return {
    isAvailable,
    requireAvailable,
    /** Undefined unless the endpoint's callers sign in. `url` is its MCP address. */
    async of({ id, signIn, oauthClients }: EndpointRecord, url: string) {
      if (!signIn) return undefined;
      const { server, api } = await open(id, signIn, oauthClients);
      const notice = `Anyone can make an endpoint on ${new URL(url).host}, and nobody there has checked this one. Its maker chose the API's name and hosts below, and decides what its tools do with your access. Go on only if you trust whoever gave you its URL.`;
      const resource: Resource = { url, realm: id, apis: [api], transportFor: () => transport, notice };
      return {
        server,
        resource,
        api,
        info: (): SignInInfo => ({
          redirectUri: callbackUrl(url, api),
          providers: browserSchemes(api).map((scheme) => ({
            scheme,
            origins: api.choices.flat().find((need) => need.scheme.name === scheme)?.signInOrigins ?? [],
            hasClient: own(api.clients, scheme) !== undefined,
          })),
        }),
        /** The endpoint's clients with this one among them, encrypted. Those of schemes that have gone are dropped. */
        sealWith(scheme: string, client: OAuthClient): Promise<string> {
          const clientOf = (name: string) => (name === scheme ? client : own(api.clients, name));
          return server.seal(
            JSON.stringify(Object.fromEntries(browserSchemes(api).map((name) => [name, clientOf(name)]))),
          );
        },
      };
    },
  };
}
