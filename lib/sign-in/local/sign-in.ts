/** One sign-in on this machine, from the choice of a scheme to the stored session. */
import { messageOf } from '../../base/errors.ts';
import { oneLine, shellWord, someOf } from '../../base/wording.ts';
import { cookieSession } from '../../call/auth/cookie-session.ts';
import { type Providers, providerOrigins, providersOf } from '../../call/auth/oauth-discovery.ts';
import { finishAuthorization, pollDevice, startAuthorization, startDevice } from '../../call/auth/oauth-flows.ts';
import type { OAuthIo, Tokens } from '../../call/auth/oauth-request.ts';
import type { UserLogin } from '../../call/auth/requirements.ts';
import { type SchemeNeed, signInNeeds } from '../../call/auth/sign-in-needs.ts';
import {
  credentialFormat,
  credentialPlace,
  credentialVariable,
  environmentCredentials,
  hasClientProof,
  oauthClientOf,
} from '../../call/credential-names.ts';
import type { CredentialPart, OAuthClient, OAuthProvider } from '../../call/outcome.ts';
import { loginOf, type SecurityRequirement } from '../../mapping/catalog.ts';
import { accessOf } from '../../mapping/security/destinations.ts';
import { networkFor } from '../../node/gateway.ts';
import { type Renewal, removeSession, requestTokens, type Session, saveSession, tokenSession } from '../session.ts';
import type { FileStore } from '../store/file-store.ts';
import { type CallbackServer, DEFAULT_REDIRECT_URI, listenForCallback } from './callback-server.ts';
import type { Dialog, Field } from './dialog.ts';
import { findLogin, type LoginSource, loginKey, signedInSchemes, titleOf } from './logins.ts';

export const FLOWS = ['browser', 'device', 'password', 'client', 'key'] as const;
export type Flow = (typeof FLOWS)[number];

export interface SignInOptions {
  schemes?: string[];
  flow?: Flow;
  clientId?: string;
  redirectUri?: string;
  /** In place of those that the tools need. */
  scopes?: string[];
}

interface SignIn extends SignInOptions {
  source: LoginSource;
  store: FileStore;
  dialog: Dialog;
  signal: AbortSignal;
}

function mayUse({ scheme, methods }: SchemeNeed, flow: Flow): boolean {
  if (flow === 'client') return scheme.type === 'oauth' && scheme.clientCredentials && scheme.tokenUrl !== undefined;
  return methods.includes(flow) || (flow === 'password' && loginOf(scheme) !== undefined);
}

const flowsOf = (need: SchemeNeed) => FLOWS.filter((flow) => mayUse(need, flow));

/** An OAuth scheme has none if it is implicit only, or its URLs are missing. */
const hasOAuthFlow = (need: SchemeNeed) => need.scheme.type === 'oauth' && flowsOf(need).length > 1;

const NO_SERVER = 'The document names no server. Give --base-url.';

function noOAuthFlow({ scheme, scopes, origins }: SchemeNeed): string {
  // Without one, its relative URLs lead nowhere.
  if (origins.length === 0) return NO_SERVER;
  const form = shellWord([`${scheme.name}=oauth2-code:AUTHORIZATION_URL TOKEN_URL`, ...scopes].join(' '));
  return `The document gives \`${oneLine(scheme.name, 80)}\` only the implicit flow, which is unsafe, or no usable URLs. If the provider has the authorization code flow, add \`--auth ${oneLine(form, 4000)}\` to \`login\` to sign in with a browser.`;
}

function describe(need: SchemeNeed): string {
  const { scheme } = need;
  const key = `${credentialFormat(scheme)}, sent ${credentialPlace(scheme)}`;
  const way = hasOAuthFlow(need) ? 'OAuth' : loginOf(scheme) ? 'a user name and password' : key;
  return `${oneLine(scheme.name, 80)}: ${way}`;
}

async function chooseSchemes({ source, schemes: named, flow, clientId, dialog }: SignIn): Promise<SchemeNeed[]> {
  const { choices, schemes } = signInNeeds(source.catalog);
  const all = named ? [schemes.filter(({ scheme }) => named.includes(scheme.name))] : choices;
  const fits = (need: SchemeNeed) =>
    (!flow || mayUse(need, flow)) && (!clientId || (hasOAuthFlow(need) && flow !== 'key'));
  const offered = all.filter((choice) => choice.some(fits));
  // Asked for a key instead, the person might give the client's secret or their password, which would go to the API.
  if (offered.length === 0 && all.length > 0) {
    const lines = [...new Map(all.flat().map((need) => [need.scheme.name, need])).values()].map((need) =>
      need.scheme.type === 'oauth' && !hasOAuthFlow(need)
        ? noOAuthFlow(need)
        : `\`${oneLine(need.scheme.name, 80)}\` has: ${flowsOf(need).join(', ')}.`,
    );
    const given = [flow && `--flow ${flow}`, clientId && '--client-id'].filter(Boolean).join(' with ');
    throw new Error([`No scheme takes ${given}.`, ...lines].join('\n  '));
  }
  const [first = []] = offered;
  const question = `How do you sign in to ${titleOf(source)}?`;
  const options = offered.map((choice) => choice.map(describe).join('; and '));
  // Nobody sees which scheme a piped line is for.
  if (!dialog.isInteractive && offered.flat().length > 1) {
    throw new Error([`${question} Name one at a time with --scheme:`, ...options].join('\n  '));
  }
  if (offered.length < 2) return first;
  return offered[await dialog.choose(question, options)] ?? [];
}

async function askUser(dialog: Dialog): Promise<UserLogin> {
  const [username = '', password = ''] = await dialog.ask([
    { label: 'User name' },
    { label: 'Password', isSecret: true },
  ]);
  if (!(username.trim() && password)) throw new Error('It takes a user name and a password.');
  return { username: username.trim(), password };
}

/** It logs in once, so that a wrong password is refused now and not at the first call. */
async function userSession({ source, dialog }: SignIn, { scheme, origins }: SchemeNeed, io: OAuthIo): Promise<Session> {
  dialog.introduce({ title: titleOf(source), origins, providerOrigins: [], scopes: [] });
  const user = await askUser(dialog);
  await cookieSession(scheme, user, { catalog: source.catalog, url: origins[0] ?? '' }, { transport: io.transport });
  dialog.say('The password is kept, to start each new session.');
  return { origins, value: '', user };
}

async function keySession({ source, dialog, flow }: SignIn, need: SchemeNeed): Promise<Session> {
  const { scheme, origins } = need;
  dialog.introduce({ title: titleOf(source), origins, providerOrigins: [], scopes: [] });
  if (scheme.type === 'oauth' && !hasOAuthFlow(need) && flow !== 'key') dialog.say(noOAuthFlow(need));
  const value = await dialog.askKey(scheme);
  if (!value) throw new Error(`Nothing was entered for \`${scheme.name}\`.`);
  // An arrow key or a bad paste cannot be seen at a hidden prompt.
  if (/\p{Cc}/u.test(value)) throw new Error('What was entered holds a control character. Enter it again.');
  return { origins, value };
}

/** The last sign-in's, unless the document has since moved the provider: that must not get the client's secret. */
function lastAt({ store, source }: SignIn, scheme: string, provider: OAuthProvider) {
  const last = findLogin(store, source, scheme)?.oauth;
  if (last?.provider.tokenUrl !== provider.tokenUrl) return undefined;
  return providerOrigins(provider).every((origin) => providerOrigins(last.provider).includes(origin))
    ? last
    : undefined;
}

const CLIENT_SECRET: Field = { label: 'Client secret', isSecret: true, unless: 'the application has none' };

/** From the flag, the environment, the last sign-in or the person. Undefined when the person has none. */
async function clientFor(
  { source, dialog, clientId }: SignIn,
  { scheme, flow, last, howToRegister }: { scheme: string; flow: Flow; last?: OAuthClient; howToRegister: string },
): Promise<OAuthClient | undefined> {
  const set = oauthClientOf(environmentCredentials(process.env), scheme, source.config.namespace);
  const id = clientId ?? set.clientId;
  // The environment's secret is that of its own client, if it names one.
  if (id && hasClientProof(set) && id === (set.clientId ?? id)) return { ...set, clientId: id };
  if (
    last?.clientId &&
    !clientId &&
    last.clientId === (id ?? last.clientId) &&
    (flow !== 'client' || hasClientProof(last))
  ) {
    dialog.say(`The application is ${last.clientId}, as last time. \`login --client-id\` takes another.`);
    return last;
  }
  if (id) {
    const [secret] = flow === 'client' || dialog.isInteractive ? await dialog.ask([CLIENT_SECRET]) : [];
    return { clientId: id, clientSecret: secret?.trim() || undefined };
  }
  if (flow === 'password') return {};
  dialog.say(howToRegister);
  // A piped line may well be a token, which must not end up in a URL as the client's id.
  if (!dialog.isInteractive) {
    const variable = (part: CredentialPart) => credentialVariable(scheme, part, source.config.namespace);
    throw new Error(
      `Give the application's id with --client-id, and any secret in ${variable('clientSecret')}. For an access token, add --flow key.`,
    );
  }
  const unless = 'you would rather enter an access token';
  const [typedId, secret] = (await dialog.ask([{ label: 'Client id', unless }, CLIENT_SECRET])).map((one) =>
    one.trim(),
  );
  return typedId ? { ...set, clientId: typedId, clientSecret: secret || set.clientSecret } : undefined;
}

function howToRegister({ startUrl, tokenUrl }: OAuthProvider, flow: Flow, redirectUri?: string): string {
  const start = `This takes an OAuth application at ${new URL(startUrl ?? tokenUrl).host}. If you have none, register one there`;
  if (flow === 'browser') return `${start}, for a native or desktop program, with the redirect URI \`${redirectUri}\`.`;
  return `${start}, and allow it ${flow === 'device' ? 'the device flow' : 'client credentials'}.`;
}

/** The flow that was asked for, or else the last sign-in's, or else the best that the provider has. */
async function chooseFlow({ flow: asked, store, source }: SignIn, need: SchemeNeed, io: OAuthIo) {
  const { scheme } = need;
  // Of several schemes that are needed together, it is meant for those that have it.
  const wanted = asked && mayUse(need, asked) ? asked : undefined;
  if (scheme.type !== 'oauth' || wanted === 'key') return undefined;
  const providers: Providers & { client?: OAuthProvider } = {
    ...(await providersOf(scheme, io)),
    ...(scheme.clientCredentials && scheme.tokenUrl && { client: { tokenUrl: scheme.tokenUrl } }),
  };
  const offered = FLOWS.flatMap((flow) => {
    const provider = flow !== 'key' && providers[flow];
    return provider ? [{ flow, provider }] : [];
  });
  const last = findLogin(store, source, scheme.name)?.oauth;
  const wasUsed = ({ flow, provider }: (typeof offered)[number]) =>
    last && provider.startUrl === last.provider.startUrl && (flow === 'client') === (last.renewal?.by === 'client');
  if (!wanted) return offered.find(wasUsed) ?? offered[0];
  const chosen = offered.find(({ flow }) => flow === wanted);
  if (chosen) return chosen;
  const others = someOf([...offered.map(({ flow }) => flow), 'key']);
  throw new Error(`\`${scheme.name}\` has no ${wanted} flow. It has: ${others}.`);
}

async function tokensFor(
  { dialog, signal }: SignIn,
  flow: Flow,
  grant: { provider: OAuthProvider; client: OAuthClient; scopes: string[] },
  callback: CallbackServer | undefined,
  io: OAuthIo,
): Promise<{ tokens: Tokens; renewal?: Renewal }> {
  const { provider, client, scopes } = grant;
  if (callback) {
    const { url, pending } = await startAuthorization(provider, client, { scopes, redirectUri: callback.redirectUri });
    const answer = callback.expect(pending.state, signal);
    dialog.say(`The application must allow the redirect URI \`${callback.redirectUri}\`.`);
    const shown = dialog.browse(url, callback.offer);
    return { tokens: await finishAuthorization(provider, client, pending, await afterOr(shown, answer), io) };
  }
  if (flow === 'device') {
    const device = await startDevice(provider, client, { scopes }, io);
    return { tokens: await afterOr(dialog.showCode(device), pollDevice(provider, client, device, io)) };
  }
  const renewal: Renewal = flow === 'password' ? { by: 'password', ...(await askUser(dialog)) } : { by: 'client' };
  return { tokens: await requestTokens(grant, renewal, io), renewal };
}

/** The result, as soon as there is one. While it is awaited, the person may also give up in the dialog. */
function afterOr<T>(dialog: Promise<void>, result: Promise<T>): Promise<T> {
  return Promise.race([result, dialog.then(() => result)]);
}

async function signInTo(signIn: SignIn, need: SchemeNeed): Promise<void> {
  const { source, store, dialog, signal } = signIn;
  const { catalog } = source;
  const [scheme, scopes] = [need.scheme.name, signIn.scopes ?? need.scopes];
  const save = (session: Session) => saveSession(store, loginKey(source, scheme), session);
  if (need.origins.length === 0) throw new Error(NO_SERVER);
  const io = { transport: networkFor(source), signal, timeout: catalog.settings.timeout };
  if (loginOf(need.scheme) && signIn.flow !== 'key') return save(await userSession(signIn, need, io));
  const { flow, provider } = (await chooseFlow(signIn, need, io)) ?? {};
  if (!flow || !provider) return save(await keySession(signIn, need));

  dialog.introduce({
    title: titleOf(source),
    origins: need.origins,
    providerOrigins: providerOrigins(provider),
    scopes: [...new Set([...((provider.startUrl && provider.protocolScopes) || []), ...scopes])],
  });
  const last = lastAt(signIn, scheme, provider);
  const redirectUri = signIn.redirectUri ?? last?.redirectUri;
  const callback = flow === 'browser' ? await listenForCallback(redirectUri ?? DEFAULT_REDIRECT_URI) : undefined;
  try {
    const help = howToRegister(provider, flow, callback?.redirectUri);
    const client = await clientFor(signIn, { scheme, flow, last: last?.client, howToRegister: help });
    if (client) {
      const { tokens, renewal } = await tokensFor(signIn, flow, { provider, client, scopes }, callback, io);
      const session = tokenSession(need.origins, { provider, client, scopes, renewal, redirectUri }, tokens);
      await save(session);
      for (const remark of remarksOn(session, tokens)) dialog.say(remark);
    } else await save(await keySession(signIn, need));
    callback?.close();
  } catch (error) {
    callback?.close(messageOf(error));
    throw error;
  }
}

function remarksOn({ oauth, expiresAt }: Session, tokens: Tokens): string[] {
  const lacking = oauth?.scopes.filter((scope) => tokens.scopes?.includes(scope) === false) ?? [];
  const ends = !oauth?.renewal && expiresAt && new Date(expiresAt).toLocaleString();
  return [
    lacking.length > 0 && `The provider did not list these scopes as granted: ${someOf(lacking)}.`,
    ends && `The provider gave no refresh token, so this sign-in ends at ${ends}.`,
    oauth?.renewal?.by === 'password' &&
      'The provider gave no refresh token, so the password is kept to get new tokens.',
  ].filter((remark) => typeof remark === 'string');
}

/** Gives the names of the schemes that are now signed in. What was stored stays until its successor is. */
export async function signIn(request: SignIn): Promise<string[]> {
  const { source, store, dialog } = request;
  // Better now than after the person has signed in.
  await store
    .withLock('', async () => {})
    .catch((error) => {
      throw new Error(
        `A sign-in cannot be stored: ${messageOf(error)}. Set TOOLWRIGHT_DATA_DIR to a folder of your own.`,
      );
    });
  const needs = await chooseSchemes(request);
  const names = needs.map(({ scheme }) => scheme.name);
  for (const [at, need] of needs.entries()) {
    await signInTo(request, need);
    const next = names[at + 1];
    if (next)
      dialog.say(`\`${oneLine(need.scheme.name, 80)}\` is stored. Some tools need \`${oneLine(next, 80)}\` too.`);
  }
  for (const older of signedInSchemes(store, source).filter((name) => isReplaced(source, name, names))) {
    await removeSession(store, loginKey(source, older));
    dialog.say(`This replaces the sign-in with \`${oneLine(older, 80)}\`.`);
  }
  return names;
}

/** Whether the new schemes do all that an older one did. Left in place, it could be sent in their stead. */
function isReplaced({ catalog }: LoginSource, older: string, names: string[]): boolean {
  if (names.includes(older)) return false;
  const isNew = (all: SecurityRequirement[]) => all.every(({ scheme }) => names.includes(scheme.name));
  const ways = catalog.tools.map((tool) => accessOf(tool).alternatives);
  const withOlder = ways.filter((alternatives) => alternatives.flat().some(({ scheme }) => scheme.name === older));
  return withOlder.every((alternatives) => alternatives.some(isNew));
}
