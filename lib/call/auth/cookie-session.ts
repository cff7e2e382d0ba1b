import { messageOf } from '../../base/errors.ts';
import { mapValues } from '../../base/json.ts';
import { FORM } from '../../base/media-type.ts';
import { oncePer } from '../../base/once.ts';
import { parseUrl } from '../../base/url.ts';
import type { Catalog, SecurityScheme } from '../../mapping/catalog.ts';
import { type LoginPlan, loginPlan } from '../../mapping/security/session-login.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import { setHeader } from '../request/headers.ts';
import { scalarText } from '../request/styles.ts';
import type { HttpRequest, HttpResponse } from '../transport.ts';
import { createCredentialCache } from './credential-cache.ts';
import { basicToken, type UserLogin } from './requirements.ts';
import { type AsideIo, sendAside } from './send-aside.ts';

interface Cookie {
  name: string;
  value: string;
  path: string;
  expiresAt: number;
}

/** Its cookies go to the origin that set them and to no other, so `Domain` is not read. */
interface Session {
  cookies: Cookie[];
  renewAt: number;
}

/** Few servers take a longer Cookie header. */
const MAX_COOKIE_CHARACTERS = 8192;

const cached = createCredentialCache<Session>(() => MAX_COOKIE_CHARACTERS);
const planOf = oncePer((catalog: Catalog) => oncePer((scheme: SecurityScheme) => loginPlan(catalog, scheme)));

/** RFC 6265 section 5.2. A transport joins the fields with commas, which a date in `Expires` also has. */
function cookiesIn({ headers }: HttpResponse): Cookie[] {
  return (headers['set-cookie'] ?? '').split(/, (?=[^\s;,=]+=)/).flatMap((field) => {
    const [, name, value = ''] = /^\s*([^\s;=]+)\s*=([^;]*)/.exec(field) ?? [];
    const attribute = (key: string) => new RegExp(`;\\s*${key}\\s*=([^;]*)`, 'i').exec(field)?.[1]?.trim() ?? '';
    const ends = [Date.now() + Number.parseInt(attribute('max-age'), 10) * 1000, Date.parse(attribute('expires'))];
    const expiresAt = ends.find((time) => !Number.isNaN(time)) ?? Number.POSITIVE_INFINITY;
    return name ? { name, value: value.trim(), path: attribute('path').replace(/\/$/, ''), expiresAt } : [];
  });
}

const isLive = ({ expiresAt }: Cookie) => expiresAt > Date.now();

function take(session: Session, cookies: Cookie[]): void {
  const byName = new Map([...session.cookies, ...cookies].map((cookie) => [`${cookie.name} ${cookie.path}`, cookie]));
  let room = MAX_COOKIE_CHARACTERS;
  session.cookies = [...byName.values()].filter(isLive).filter(({ name, value, path }) => {
    room -= name.length + value.length + path.length;
    return room >= 0;
  });
  // Nothing says which cookie is the session, and without it an API may answer as it does to strangers.
  const ends = session.cookies.map(({ expiresAt }) => expiresAt);
  session.renewAt &&= ends.length > 0 ? Math.min(...ends) : 0;
}

function loginRequest(
  plan: LoginPlan,
  url: URL,
  { username, password }: UserLogin,
  { settings }: Catalog,
): HttpRequest {
  const headers: Record<string, string> = { accept: 'application/json, */*' };
  for (const [name, value] of Object.entries(settings.headers)) setHeader(headers, name, value, 'headers');
  const request = { method: plan.method, url: url.href, headers };
  const fields = { ...plan.fixedFields, [plan.userField]: username, [plan.passwordField]: password };
  const form = String(new URLSearchParams(mapValues(fields, scalarText)));
  const withHeader = (name: string, value: string) => ({ ...request, headers: { ...headers, [name]: value } });
  switch (plan.in) {
    case 'basic':
      return withHeader('authorization', `Basic ${basicToken(`${username}:${password}`)}`);
    case 'query':
      return { ...request, url: `${url.href}${url.search ? '&' : '?'}${form}` };
    case 'form':
      return { ...withHeader('content-type', FORM), body: form };
    case 'json':
      return { ...withHeader('content-type', 'application/json'), body: JSON.stringify(fields) };
  }
}

/** The answer's body is never shown: it may hold the session too. */
async function logIn(request: HttpRequest, plan: LoginPlan, io: AsideIo, advice?: string): Promise<Session> {
  const { host, pathname } = new URL(request.url);
  const failure = (cause: string) =>
    new Refusal(`No session came from ${plan.method} ${pathname} at ${host}: ${cause}`);
  const response = await sendAside(request, io).catch((error) => Promise.reject(failure(messageOf(error))));
  const session: Session = { cookies: [], renewAt: Number.POSITIVE_INFINITY };
  take(session, cookiesIn(response));
  const { status } = response;
  if (status < 400 && session.cookies.length > 0 && !leadsTo(pathname, request, response)) return session;
  if (status >= 500 || status === 429) throw failure(`HTTP ${status}. Try again later.`);
  const sentAs = plan.in === 'basic' ? 'Basic' : `the ${plan.in} fields ${plan.userField} and ${plan.passwordField}`;
  const cause = status < 400 && session.cookies.length === 0 ? ', with no cookie' : '';
  const check = `Check the user name and password, which were sent as ${sentAs}.`;
  throw failure(`HTTP ${status}${cause}. ${check}${advice ? ` ${advice}` : ''}`);
}

/** Whether a response redirects to the login operation, or to a page that is named like one. */
function leadsTo(loginPath: string, { url }: HttpRequest, { status, headers }: HttpResponse): boolean {
  const target = status >= 300 && status < 400 && headers.location ? parseUrl(headers.location, url) : undefined;
  return target !== undefined && (target.pathname === loginPath || /\/(log|sign)[-_]?in\/?$/i.test(target.pathname));
}

/** The Cookie header for one request, from a session that is started if there is none. `advice` follows a refused login. */
export async function cookieSession(
  scheme: SecurityScheme,
  user: UserLogin,
  { catalog, url, advice }: { catalog: Catalog; url: string; advice?: string },
  { transport, credentials }: CallContext,
) {
  const plan = planOf(catalog)(scheme);
  const target = new URL(url);
  const loginUrl = transport.offline ? target : parseUrl(plan.url ?? '');
  if (loginUrl?.origin !== target.origin) {
    throw new Refusal(`The login operation of \`${scheme.name}\` is not on this tool's server, ${target.origin}.`);
  }
  const { owner, subject } = credentials ?? {};
  const request = loginRequest(plan, loginUrl, user, catalog);
  const { kept: session, forget } = await cached(owner === 'server' && !subject, [request, subject], () =>
    logIn(request, plan, { transport, timeout: catalog.settings.timeout }, advice),
  );
  const sent = session.cookies.filter(
    (cookie) => isLive(cookie) && `${target.pathname}/`.startsWith(`${cookie.path}/`),
  );
  return {
    value: sent.map(({ name, value }) => `${name}=${value}`).join('; '),
    secrets: [user.password, ...session.cookies.map(({ value }) => value)],
    forget,
    /** Django says 403 for a session that has ended, and many others redirect to their login page. */
    onResponse(answered: HttpRequest, response: HttpResponse, secrets: string[]): boolean {
      const cookies = cookiesIn(response);
      secrets.push(...cookies.map(({ value }) => value));
      take(session, cookies);
      const hasEnded = [401, 403].includes(response.status) || leadsTo(loginUrl.pathname, answered, response);
      if (hasEnded) session.renewAt = 0;
      return hasEnded;
    },
  };
}
