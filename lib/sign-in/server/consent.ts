/**
 * The browser's part: our consent page, then each provider's sign-in, then back to the client with a code. What is
 * under way travels sealed in the form and in a cookie, so a stranger's visit stores nothing.
 */
import { randomBytes } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { LRUCache } from 'lru-cache';
import { providerOrigins, providersOf } from '../../call/auth/oauth-discovery.ts';
import {
  finishAuthorization,
  type PendingAuthorization,
  passwordTokens,
  startAuthorization,
} from '../../call/auth/oauth-flows.ts';
import { OAuthError, type Tokens } from '../../call/auth/oauth-request.ts';
import type { OAuthProvider } from '../../call/outcome.ts';
import { tooBusy } from '../../mcp/problem.ts';
import { hasHash, hashOf } from '../../network/bearer-token.ts';
import { createRateLimit } from '../../network/rate-limit.ts';
import { typedKey } from '../page.ts';
import { parseSession, tokenSession } from '../session.ts';
import { type Clients, mayRedirectTo } from './clients.ts';
import { credentialEntry, type Grant, type Grants } from './grants.ts';
import { type ConsentView, consentPage } from './pages.ts';
import { ProtocolError, parametersFor } from './protocol.ts';
import { type Ask, asksOf, callbackUrl, isVouched, type Resource } from './resource.ts';
import type { Sealer } from './sealer.ts';
import { subjectOf } from './subject.ts';
import { CODE_MS, type Code } from './tokens.ts';

export type SignInEnv = { Bindings: { resource: Resource; address?: string } };
type Visit = Context<SignInEnv>;

const STEP_MS = 15 * 60_000;
const MAX_STATE_LENGTH = 1024;
const MAX_COOKIE_LENGTH = 4000;
const MAX_KEY_LENGTH = 8192;
const HOUR_MS = 3_600_000;
/** Of what writes to the store or tries a password. */
const ATTEMPTS_AN_HOUR = 600;
/** At one user's password. */
const GUESSES_AN_HOUR = 30;
const DISCOVERY_MS = 5 * 60_000;
const MAX_DISCOVERED_LENGTH = 64 * 1024;
const BROWSER_COOKIE = 'toolwright-browser';

/** An authorization request that has passed its checks. */
interface Asking extends Pick<ConsentView, 'client' | 'redirectUri'> {
  clientHash: string;
  challenge: string;
  state?: string;
  /** The hash of what the page showed, which must still hold at each later step. */
  terms: string;
}

/** A browser that is away at a provider. */
interface Flow {
  asking: Asking;
  grant: string;
  /** Which of the Asks that take a browser. */
  step: number;
  pending: PendingAuthorization;
}

/** What the page shows. One request reads them once, so that metadata that changes meanwhile moves no credential. */
interface Terms {
  providers: Map<Ask, OAuthProvider>;
  hash: string;
}

type Gained = Pick<Grant, 'subject' | 'credentials'>;

const refusal = (message: string) => new ProtocolError('invalid_request', message);
const randomId = () => randomBytes(16).toString('base64url');
const allAsks = ({ apis }: Resource) => apis.flatMap(asksOf);
const stepsOf = ({ providers }: Terms, way: Ask['method']) => [...providers].filter(([{ method }]) => method === way);
const flowCookie = (state: string) => `toolwright-flow-${hashOf(state).slice(0, 12)}`;

function refuseFor(seconds: number, what: string): void {
  if (seconds > 0) throw tooBusy(`There have been too many ${what}.`, seconds);
}

/** Under HTTPS, `__Host-` keeps a neighbouring host from planting one. */
function cookiesOf(c: Visit) {
  const prefix = c.env.resource.url.startsWith('https:') ? ('host' as const) : undefined;
  const options = { prefix, path: '/', httpOnly: true, sameSite: 'Lax' as const };
  return {
    get: (name: string) => getCookie(c, name, prefix),
    set: (name: string, value: string) => setCookie(c, name, value, { ...options, maxAge: STEP_MS / 1000 }),
    remove: (name: string) => deleteCookie(c, name, options),
  };
}

function backToClient(c: Visit, { redirectUri, state }: Asking, answer: Record<string, string>): Response {
  const query = new URLSearchParams({ ...answer, ...(state && { state }), iss: c.env.resource.url });
  return c.redirect(`${redirectUri}${redirectUri.includes('?') ? '&' : '?'}${query}`, 303);
}

export function createConsent(sealer: Sealer, clients: Clients, grants: Grants) {
  const takeAttempt = createRateLimit(ATTEMPTS_AN_HOUR, HOUR_MS);
  const takeGuess = createRateLimit(GUESSES_AN_HOUR, HOUR_MS);
  const discovered = new LRUCache<string, OAuthProvider>({
    maxSize: MAX_DISCOVERED_LENGTH,
    sizeCalculation: (provider) => JSON.stringify(provider).length,
    ttl: DISCOVERY_MS,
  });

  const ioFor = (resource: Resource, { api }: Ask) => ({ transport: resource.transportFor(api) });

  /** A stranger who shares a team's address, as behind a proxy, must not be able to use up everyone's sign-ins. */
  function countWrite({ env }: Visit, { subject }: Gained): void {
    refuseFor(takeAttempt(subject ? `subject ${subject}` : `write ${env.address}`), 'sign-ins');
  }

  function countGuess({ env: { address } }: Visit, username: string): void {
    refuseFor(takeGuess(hashOf(`${address} ${username.toLowerCase()}`)), "tries at this user's password");
    if (address) refuseFor(takeAttempt(`guess ${address}`), 'sign-ins from your address');
  }

  async function providerOf(resource: Resource, ask: Ask): Promise<OAuthProvider> {
    const { scheme, method } = ask;
    const key = hashOf(JSON.stringify([resource.realm, method, scheme]));
    const known = discovered.get(key);
    if (known) return known;
    const found =
      scheme.type === 'oauth' && method !== 'key' && (await providersOf(scheme, ioFor(resource, ask)))[method];
    if (!found) throw refusal(`${ask.signInOrigins.join(', ')} offers no sign-in with a browser.`);
    discovered.set(key, found);
    return found;
  }

  async function termsOf(resource: Resource): Promise<Terms> {
    if (resource.apis.length === 0) throw refusal('This server has no API to sign in to yet.');
    const providers: Terms['providers'] = new Map();
    for (const ask of allAsks(resource).filter(isVouched)) providers.set(ask, await providerOf(resource, ask));
    const origins = [...providers.values()].map(providerOrigins);
    const asked = allAsks(resource).map((ask) => [ask.name, ask.method, ask.origins, ask.scopes]);
    return { providers, hash: sealer.digest(JSON.stringify([asked, origins, resource.password])) };
  }

  async function sameTerms(resource: Resource, asking: Asking) {
    const terms = await termsOf(resource);
    if (terms.hash !== asking.terms) throw refusal('What this server asks for has changed since you saw the page.');
    return terms;
  }

  async function gainedBy(
    resource: Resource,
    ask: Ask,
    provider: OAuthProvider,
    tokens: Tokens,
    checkedName?: string,
  ): Promise<Gained> {
    const session = tokenSession(ask.origins, { provider, client: {}, scopes: ask.scopes }, tokens);
    const subject = await subjectOf(provider, tokens, ioFor(resource, ask), checkedName);
    return { subject, credentials: credentialEntry(ask, session) };
  }

  /** What the form holds, or else what is wrong with it. */
  async function readAnswers(c: Visit, terms: Terms, form: URLSearchParams): Promise<Gained | string> {
    const { resource } = c.env;
    if (resource.password && !hasHash(form.get('password')?.trim(), hashOf(resource.password))) {
      return 'That is not the team password.';
    }
    const gained: Gained = { credentials: {} };
    for (const asks of resource.apis.map(asksOf)) {
      const keys = asks.flatMap((ask) => {
        const value = !isVouched(ask) && typedKey(ask.scheme, ask.name, form);
        return value ? [{ ask, value }] : [];
      });
      if (asks.length > 0 && keys.length === 0 && !asks.some(isVouched))
        return 'Enter a credential for each API that needs one.';
      for (const { ask, value } of keys) {
        if (value.length > MAX_KEY_LENGTH || /\p{Cc}/u.test(value))
          return 'That credential is too long, or holds a line break.';
        Object.assign(gained.credentials, credentialEntry(ask, { origins: ask.origins, value }));
      }
    }
    for (const [ask, provider] of stepsOf(terms, 'password')) {
      const [username, password] = [form.get(`${ask.name}-user`)?.trim() ?? '', form.get(ask.name) ?? ''];
      countGuess(c, username);
      const login = { username, password, scopes: ask.scopes };
      try {
        const tokens = await passwordTokens(provider, ask.client, login, ioFor(resource, ask));
        const { subject, credentials } = await gainedBy(resource, ask, provider, tokens, username);
        gained.subject ??= subject;
        Object.assign(gained.credentials, credentials);
      } catch (error) {
        if (error instanceof OAuthError) return error.message;
        throw error;
      }
    }
    return gained;
  }

  /** Where no provider gives a name, the subject says that nobody vouched for it. */
  function standInSubject(id: string, { credentials }: Grant): string {
    const held = Object.values(credentials);
    const isByKey = held.length > 0 && held.every(({ via }) => via === 'key');
    const source = isByKey ? held.map(({ session }) => parseSession(session).value).join('\n') : id;
    return `${isByKey ? 'key' : 'unnamed'}:${sealer.digest(`subject ${source}`).slice(0, 16)}`;
  }

  /** Keeps what the last step gained, and sends the browser on to the provider at `step`, or else back to the client. */
  async function advance(c: Visit, terms: Terms, { asking, grant: id, step }: Omit<Flow, 'pending'>, gained: Gained) {
    const { resource } = c.env;
    const [next, provider] = stepsOf(terms, 'browser')[step] ?? [];
    if (!next || Object.keys(gained.credentials).length > 0) {
      countWrite(c, gained);
      const subject = await grants.locked(id, async () => {
        const expiresAt = Date.now() + (next ? STEP_MS : CODE_MS);
        const { name, publisher } = asking.client;
        const clientName = `${name || 'unnamed'} (${publisher ?? 'unverified'})`;
        const before = (await grants.read(id)) ?? grants.blank(resource, clientName, expiresAt);
        if (before.generation > 0) throw refusal('This sign-in is already finished.');
        const grant = { ...before, credentials: { ...before.credentials, ...gained.credentials }, expiresAt };
        grant.subject ??= gained.subject ?? (next ? undefined : standInSubject(id, grant));
        await grants.write(id, grant);
        return grant.subject;
      });
      if (!next && subject) await grants.enrol(resource.realm, subject, id);
    }
    if (!next || !provider) {
      const code: Code = {
        grant: id,
        client: asking.clientHash,
        challenge: asking.challenge,
        redirectUri: asking.redirectUri,
      };
      return backToClient(c, asking, { code: await sealer.seal('code', resource.url, code, Date.now() + CODE_MS) });
    }
    const request = {
      scopes: [...(provider.profileScopes ?? []), ...next.scopes],
      redirectUri: callbackUrl(resource.url, next.api),
    };
    const { url, pending } = await startAuthorization(provider, next.client, request);
    const flow = await sealer.seal('flow', resource.url, { asking, grant: id, step, pending }, Date.now() + STEP_MS);
    if (flow.length > MAX_COOKIE_LENGTH) throw refusal("The app's redirect_uri and state are too long.");
    // Only now, after consent, does a callback mean anything: otherwise a link could skip our page.
    cookiesOf(c).set(flowCookie(pending.state), flow);
    return c.redirect(url, 303);
  }

  return {
    /** A bad request gets a page and no redirect: anyone can register a client (RFC 9700 section 4.11.2). */
    async ask(c: Visit): Promise<Response> {
      const { resource } = c.env;
      const query = parametersFor(resource.url, new URL(c.req.url).search);
      const [clientId = '', challenge = '', state] = ['client_id', 'code_challenge', 'state'].map(
        (name) => query.get(name) ?? undefined,
      );
      if (query.get('response_type') !== 'code') throw refusal('The app must ask with response_type=code.');
      if (query.get('code_challenge_method') !== 'S256' || !/^[\w-]{43}$/.test(challenge)) {
        throw refusal('The app must use PKCE, with a code_challenge and code_challenge_method=S256.');
      }
      if (state && state.length > MAX_STATE_LENGTH)
        throw refusal(`The app's state has over ${MAX_STATE_LENGTH} characters.`);
      const { redirectUris, ...client } = await clients.find(resource.url, clientId);
      const redirectUri = query.get('redirect_uri') ?? (redirectUris.length === 1 ? redirectUris[0] : undefined);
      if (!redirectUri || !mayRedirectTo(redirectUris, redirectUri)) {
        throw refusal('The app asked for access to go to an address that it has not registered.');
      }
      const { providers, hash } = await termsOf(resource);
      const asking: Asking = { client, clientHash: hashOf(clientId), redirectUri, challenge, state, terms: hash };
      const cookies = cookiesOf(c);
      // Kept if it is there, so that a second tab does not void the first.
      const browser = cookies.get(BROWSER_COOKIE)?.match(/^[\w-]{22}$/)?.[0] ?? randomId();
      cookies.set(BROWSER_COOKIE, browser);
      const ticket = await sealer.seal('consent', `${resource.url} ${browser}`, asking, Date.now() + STEP_MS);
      return c.html(consentPage(resource, { ...asking, ticket, providers }));
    },

    async answer(c: Visit): Promise<Response> {
      const { resource } = c.env;
      const form = new URLSearchParams(await c.req.text());
      const ticket = form.get('ticket') ?? '';
      // Cookies do not tell one port from another, so the origin is checked too.
      const { origin } = new URL(resource.url);
      if ((c.req.header('origin') ?? origin) !== origin)
        throw refusal("This answer did not come from this server's page.");
      const asking = await sealer.open<Asking>(
        'consent',
        `${resource.url} ${cookiesOf(c).get(BROWSER_COOKIE)}`,
        ticket,
      );
      if (!asking) throw refusal('The page has expired, or was opened in another browser. Signing in needs cookies.');
      if (form.get('answer') !== 'allow') return backToClient(c, asking, { error: 'access_denied' });
      const terms = await sameTerms(resource, asking);
      const gained = await readAnswers(c, terms, form);
      if (typeof gained !== 'string') return advance(c, terms, { asking, grant: randomId(), step: 0 }, gained);
      return c.html(consentPage(resource, { ...asking, ticket, providers: terms.providers, problem: gained }), 400);
    },

    async callback(c: Visit): Promise<Response> {
      const { resource } = c.env;
      const query = new URL(c.req.url).searchParams;
      const [cookies, cookie] = [cookiesOf(c), flowCookie(query.get('state') ?? '')];
      const flow = await sealer.open<Flow>('flow', resource.url, cookies.get(cookie));
      if (!flow) throw refusal('This sign-in was started in another browser, has expired, or is already finished.');
      cookies.remove(cookie);
      const terms = await sameTerms(resource, flow.asking);
      const [ask, provider] = stepsOf(terms, 'browser')[flow.step] ?? [];
      if (!ask || !provider || ask.api.id !== (c.req.param('api') ?? ''))
        throw refusal("This is another API's answer.");
      try {
        const tokens = await finishAuthorization(provider, ask.client, flow.pending, query, ioFor(resource, ask));
        const gained = await gainedBy(resource, ask, provider, tokens);
        return await advance(c, terms, { ...flow, step: flow.step + 1 }, gained);
      } catch (error) {
        if (!(error instanceof OAuthError && error.code === 'access_denied')) throw error;
        return backToClient(c, flow.asking, { error: 'access_denied' });
      }
    },
  };
}
