/** `serve --http --sign-in`: the authorization server, over this server's options, environment and sources. */
import { join } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import { oncePer } from '../base/once.ts';
import { hostOf } from '../base/url.ts';
import { credentialVariable, environmentCredentials, isPlaceholder, oauthClientOf } from '../call/credential-names.ts';
import type { Transport } from '../call/transport.ts';
import { wireKey } from '../mapping/inputs/declared-parameters.ts';
import { slotOf } from '../mapping/security/schemes.ts';
import type { Caller } from '../mcp/gateway.ts';
import { isLoopback } from '../network/allowed-hosts.ts';
import { createGuardedTransport, EgressError } from '../network/guarded-transport.ts';
import type { Log } from '../network/log.ts';
import { queryDns } from '../network/query-dns.ts';
import { type BoundSource, identityOf, nameOf } from '../node/credential-bindings.ts';
import { dataDirectory } from '../node/data-directory.ts';
import { networkFor } from '../node/gateway.ts';
import { network } from '../node/network.ts';
import type { ServerOptions } from '../settings/config.ts';
import {
  type Api,
  apiOf,
  asksOf,
  browserSchemes,
  callbackUrl,
  isVouched,
  type Resource,
} from '../sign-in/server/resource.ts';
import { readSignInKey } from '../sign-in/server/sealer.ts';
import { createSignInServer } from '../sign-in/server/sign-in-server.ts';
import { createFileStore, type FileStore } from '../sign-in/store/file-store.ts';

const PASSWORD = 'TOOLWRIGHT_SIGN_IN_PASSWORD';
/** Guesses are not limited, since behind a proxy a stranger could use up everyone's. */
const MIN_PASSWORD_LENGTH = 16;
const REALM = 'serve';
const SWEEP_MS = 10 * 60_000;

const hint = (scheme: string) => `the field for \`${scheme}\`, by signing in again from the client,`;

type Options = ServerOptions & { host: string };

const publicOnly = createGuardedTransport({ isAllowed: () => false, resolve: queryDns });

/** The guard's own advice is about a playground's options. */
const fetchClientMetadata: Transport = (request, context) =>
  publicOnly(request, context).catch((error) => {
    const cause = error instanceof EgressError ? `${error.target} is not a public address.` : messageOf(error);
    throw new Error(`${cause} If this server cannot reach the internet directly, pass --registered-clients-only.`);
  });

function openSignInServer(log: Log, { registeredClientsOnly }: ServerOptions = {}) {
  const directory = join(dataDirectory(process.env), 'grants');
  const store = createFileStore(directory);
  const transport = registeredClientsOnly ? undefined : fetchClientMetadata;
  return { server: createSignInServer({ key: readSignInKey(process.env), store, transport, log }), store, directory };
}

/** Fails now, and not once someone has signed in at their provider. Expired credentials go even if nobody signs in. */
async function prepareStore(store: FileStore, directory: string, log: Log): Promise<void> {
  await store
    .withLock('start', async () => {})
    .catch((error) => {
      throw new Error(
        `Sign-ins cannot be kept in ${directory}: ${messageOf(error)}. Set TOOLWRIGHT_DATA_DIR to a folder that this user can write.`,
      );
    });
  const sweep = () =>
    store.sweep().catch((error) => log.warn('cannot remove expired sign-ins', { cause: messageOf(error) }));
  setInterval(sweep, SWEEP_MS).unref();
  void sweep();
}

/** Ends a person's grants, for every server that has this key and data folder. */
export async function revokeSubject(subject: string, log: Log) {
  const { server, directory } = openSignInServer(log);
  return { count: await server.revoke(REALM, subject), directory };
}

/** Whether other machines can reach the server. Throws if they would send it secrets in the clear. */
function isShared({ host, publicUrl, allowedHosts }: Options): boolean {
  const isListening = !isLoopback(host) || Boolean(allowedHosts?.length);
  if (!publicUrl && isListening)
    throw new UsageError('Beyond loopback, --sign-in needs --public-url: the https URL of /mcp.');
  if (!publicUrl) return false;
  const url = new URL(publicUrl);
  const isLocal = isLoopback(hostOf(url));
  if (url.href !== url.origin + url.pathname || (url.protocol !== 'https:' && !isLocal)) {
    throw new UsageError(
      'People send their credentials to --public-url, so it must be https or loopback, with no query.',
    );
  }
  return isListening || !isLocal;
}

function readPassword(): string | undefined {
  const password = process.env[PASSWORD]?.trim();
  if (password && (isPlaceholder(password) || password.length < MIN_PASSWORD_LENGTH)) {
    throw new UsageError(`${PASSWORD} needs at least ${MIN_PASSWORD_LENGTH} characters. Try \`openssl rand -hex 12\`.`);
  }
  return password || undefined;
}

function clientVariables(api: Api): string[] {
  return browserSchemes(api).map((scheme) => credentialVariable(scheme, 'clientId', api.id));
}

/** `headers` go with every call, so a credential among them would serve a person who gave none. */
function checkHeaders(source: BoundSource): void {
  const { catalog } = source;
  const slots = catalog.schemes().map(slotOf);
  const name = Object.keys(catalog.settings.headers).find((name) => slots.includes(wireKey('header', name)));
  if (!name) return;
  throw new UsageError(
    `${nameOf(source)} has \`${name}\` in \`headers\`, so people who sign in could call with the server's credential. ` +
      'Remove it, and declare what people must give with the `auth` setting.',
  );
}

export async function createSignInAccess(options: Options, log: Log) {
  const { server, store, directory } = openSignInServer(log, options);
  const password = readPassword();
  const needsVouching = isShared(options) && !password && !options.allowUnauthenticated;
  await prepareStore(store, directory, log);
  const environment = environmentCredentials({ ...process.env });
  const firstProviders = new Map<string, string[]>();
  const sourceOf = new WeakMap<Api, BoundSource>();

  const apiFor = oncePer((source: BoundSource): Api => {
    const { choices, ...plain } = apiOf(source.catalog);
    const names = choices.flat().map(({ scheme }) => scheme.name);
    const api = {
      ...plain,
      // An origin that a reload adds gets no credential, so nobody is asked about it.
      choices: choices.map((needs) =>
        needs.map((need) => ({ ...need, origins: need.origins.filter((origin) => source.origins.includes(origin)) })),
      ),
      clients: Object.fromEntries(names.map((name) => [name, oauthClientOf(environment, name, plain.id)])),
    };
    sourceOf.set(api, source);
    return api;
  });

  function transportFor(api: Api) {
    const source = sourceOf.get(api);
    return source ? networkFor(source) : network;
  }

  const resourceOf = (url: string, sources: BoundSource[]): Resource => ({
    url,
    realm: REALM,
    apis: sources.map(apiFor),
    transportFor,
    password,
  });

  /** As with credentials: no reload sends the client's secret, or people's passwords, somewhere new. */
  function checkProviders(source: BoundSource, providers: Map<string, string[]>): void {
    const origins = asksOf(apiFor(source)).flatMap((ask) => (isVouched(ask) ? ask.signInOrigins : []));
    const first = providers.get(identityOf(source)) ?? [...origins, ...source.origins];
    const moved = origins.find((origin) => !first.includes(origin));
    if (moved)
      throw new Error(`${nameOf(source)} now has people sign in at ${moved}. Restart the server to accept that.`);
    providers.set(identityOf(source), first);
  }

  function checkVouched(source: BoundSource): void {
    const asks = asksOf(apiFor(source));
    if (asks.some(isVouched)) return;
    const [variable] = clientVariables(apiFor(source));
    throw new UsageError(
      `${nameOf(source)} takes ${asks.length > 0 ? 'a typed key, which only the API can check' : 'no credential'}, so anyone could sign in and reach it through this server. ` +
        `Set ${variable ? `${variable} to an OAuth client at its provider, or ` : ''}${PASSWORD} to a password for your team, or pass --allow-unauthenticated.`,
    );
  }

  return {
    /** Throws for sources that people cannot safely sign in to. */
    check(sources: BoundSource[]): void {
      const [one, other] = sources.filter((source) => !apiFor(source).id && apiFor(source).choices.length > 0);
      if (one && other)
        throw new Error(`With --sign-in, give ${nameOf(one)} and ${nameOf(other)} distinct namespaces.`);
      sources.forEach(checkHeaders);
      if (needsVouching) sources.forEach(checkVouched);
      for (const source of sources) checkProviders(source, firstProviders);
    },

    /** Logs what the operator has to register at each provider. */
    announce(url: string, sources: BoundSource[]): void {
      for (const source of sources) {
        const api = apiFor(source);
        const by = Object.fromEntries(asksOf(api).map(({ scheme, method }) => [scheme.name, method]));
        const variables = clientVariables(api);
        const redirectUri = variables.length > 0 ? callbackUrl(url, api) : undefined;
        const unset = Object.values(by).includes('browser') || variables.length === 0 ? undefined : variables;
        log.info('people sign in', { source: nameOf(source), by, redirectUri, unset, grants: directory });
      }
    },

    handle: (request: Request, url: string, sources: BoundSource[], address?: string) =>
      server.handle(request, resourceOf(url, sources), address),

    /** Gives a function that makes a request's caller the person who signed in. */
    async admit(token: string | undefined, url: string, sources: BoundSource[]) {
      const { subject, client, credential } = await server.admit(token, resourceOf(url, sources));
      return (caller: Caller): Caller => ({
        ...caller,
        identity: { subject, client },
        credentialsFor(catalog) {
          // The source's rules for callers still hold. No credential comes from the request or the server.
          const { required, claimHeaders } = caller.credentialsFor?.(catalog) ?? {};
          const stored = (scheme: string) => credential(catalog.settings.namespace ?? '', scheme);
          return Object.assign(() => undefined, {
            stored,
            hint,
            required,
            claimHeaders,
            subject,
            owner: 'caller' as const,
          });
        },
      });
    },
  };
}
