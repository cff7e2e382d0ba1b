/** One request to an OAuth provider. oauth4webapi writes it; we read the answer, since providers bend the rules. */
import * as oauth from 'oauth4webapi';
import { messageOf } from '../../base/errors.ts';
import { type Json, type JsonObject, objectOf, parseJson, textOf } from '../../base/json.ts';
import { FORM } from '../../base/media-type.ts';
import { oneLine } from '../../base/wording.ts';
import { type OAuthClient, type OAuthProvider, Refusal } from '../outcome.ts';
import { percentEncode } from '../request/styles.ts';
import { createMask } from './mask.ts';
import { basicToken } from './requirements.ts';
import { type AsideIo, sendAside } from './send-aside.ts';

export type OAuthIo = AsideIo;

/** Times are in milliseconds since 1970. */
export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /** Absent when the provider did not say. */
  expiresAt?: number;
  /** Shortly before it expires, or in an hour. */
  renewAt: number;
  /** What was granted, if the provider said. */
  scopes?: string[];
  /** As it came, unchecked. It is good for naming the person in a log, and is no credential. */
  idToken?: string;
}

/** Its message holds no secret. */
export class OAuthError extends Refusal {
  /** The provider's `error`, such as `invalid_grant` or `access_denied`. */
  readonly code: string | undefined;
  /** The provider was not reached or could not answer, so what was sent may still be good. */
  readonly temporary: boolean;

  constructor(message: string, { code, temporary = false }: { code?: string; temporary?: boolean } = {}) {
    super(message);
    this.code = code;
    this.temporary = temporary;
  }
}

const DEFAULT_LIFETIME_S = 3600;
const RENEWAL_MARGIN_S = 30;

interface Answer {
  status: number;
  fields: JsonObject;
}

/** GitHub, and others that predate RFC 6749, may answer with a form. */
function fieldsOf(text: string): JsonObject {
  return /^\w+=/.test(text) ? Object.fromEntries(new URLSearchParams(text.trim())) : objectOf(parseJson(text));
}

type RequestOptions = oauth.HttpRequestOptions<'POST', URLSearchParams>;

export async function exchange(url: string, body: string | undefined, authorization: string | undefined, io: OAuthIo) {
  const headers = {
    accept: 'application/json',
    ...(body !== undefined && { 'content-type': FORM }),
    ...(authorization && { authorization }),
  };
  const request = { method: body === undefined ? 'GET' : 'POST', url: new URL(url).href, headers, body };
  const response = await sendAside(request, io);
  if (response.incomplete) throw new Error(`its answer stopped at the ${response.incomplete} limit.`);
  return { status: response.status, fields: fieldsOf(new TextDecoder().decode(response.body)) };
}

/** A provider and a client as oauth4webapi takes them. It insists on an issuer and an id, which we may not have. */
export function partiesOf(provider: OAuthProvider, { clientId }: OAuthClient) {
  const server: oauth.AuthorizationServer = {
    issuer: provider.issuer ?? provider.tokenUrl,
    token_endpoint: provider.tokenUrl,
    device_authorization_endpoint: provider.startUrl,
    revocation_endpoint: provider.revocationUrl,
    authorization_response_iss_parameter_supported: provider.sendsIssuer,
  };
  return [server, { client_id: clientId || 'unnamed' }] as const;
}

/** oauth4webapi would also escape `-`, `_` and `.`, which providers that do not decode, such as Gitea, refuse. */
function clientBasic({ clientId = '', clientSecret = '' }: OAuthClient): string {
  return basicToken(`${percentEncode(clientId)}:${percentEncode(clientSecret)}`);
}

/** The ways to prove who the client is, in the order to try them. */
async function clientAuthentications(provider: OAuthProvider, client: OAuthClient): Promise<oauth.ClientAuth[]> {
  const { clientId, clientSecret, privateKey } = client;
  if (privateKey) return [await (await import('./private-key.ts')).privateKeyJwt(privateKey)];
  const inBody: oauth.ClientAuth = (_, __, body) => {
    if (clientId) body.set('client_id', clientId);
    if (clientSecret) body.set('client_secret', clientSecret);
  };
  if (!clientSecret || provider.secretInBody) return [inBody];
  // Servers must take the client's secret as Basic (RFC 6749 section 2.3.1), but some take it only in the body.
  return [(_, __, ___, headers) => headers.set('authorization', `Basic ${clientBasic(client)}`), inBody];
}

const errorOf = ({ fields }: Answer) => textOf(fields.error);

function mayBeAboutClient(answer: Answer): boolean {
  const code = errorOf(answer) ?? '';
  if (/^(invalid_grant|authorization_pending|slow_down|expired_token)$/.test(code)) return false;
  return [400, 401, 422].includes(answer.status) || /client/.test(code);
}

export interface ProviderRequest {
  url: string;
  /** One of oauth4webapi's request functions, with its own arguments filled in. */
  write(authentication: oauth.ClientAuth, options: RequestOptions): Promise<Response>;
  /** The field that a good answer has. Without one, any 2xx is good. */
  expects?: string;
  /** What else the request holds that an error must not repeat. */
  secrets: string[];
  /** The first words of an error, before the host, and its last: what to do. */
  failure: string;
  advice: string;
}

async function send(request: ProviderRequest, authentication: oauth.ClientAuth, io: OAuthIo, secrets: string[]) {
  let answer: Answer = { status: 0, fields: {} };
  await request.write(authentication, {
    // The document or the operator chose the URL, as they did the API's.
    [oauth.allowInsecureRequests]: true,
    async [oauth.customFetch](url, { body, headers }) {
      secrets.push(...body.getAll('client_assertion'));
      answer = await exchange(url, String(body), headers.authorization, io);
      return new Response();
    },
  });
  return answer;
}

/** The fields of a good answer. Throws OAuthError, or the signal's reason. */
export async function askProvider(provider: OAuthProvider, client: OAuthClient, request: ProviderRequest, io: OAuthIo) {
  const secrets = [...request.secrets, client.clientSecret ?? '', client.clientSecret ? clientBasic(client) : ''];
  const failure = (cause: string, advice: string, facts: ConstructorParameters<typeof OAuthError>[1]) => {
    const masked = oneLine(createMask(secrets).text(cause, 'anywhere'), 600);
    return new OAuthError(`${request.failure} ${new URL(request.url).host}: ${masked}${advice}`, facts);
  };
  let refusal: Answer = { status: 0, fields: {} };
  for (const authentication of await clientAuthentications(provider, client)) {
    const answer = await send(request, authentication, io, secrets).catch((error) => {
      io.signal?.throwIfAborted();
      throw failure(messageOf(error), '', { temporary: true });
    });
    const { status, fields } = answer;
    if (request.expects ? textOf(fields[request.expects]) : status < 300 && !errorOf(answer)) return fields;
    // A provider that takes only Basic refuses the second attempt for that, which would hide the first one's reason.
    if (!errorOf(refusal) || errorOf(refusal) === 'invalid_client' || errorOf(answer) !== 'invalid_client')
      refusal = answer;
    if (!mayBeAboutClient(answer)) break;
  }
  const { status, fields } = refusal;
  const code = errorOf(refusal);
  // FastAPI gives its reason as `detail`.
  const reasons = [`HTTP ${status}`, code, textOf(fields.error_description) ?? textOf(fields.detail)].filter(Boolean);
  const isRefusal = code ? status < 500 : status >= 400 && status <= 403;
  const temporary = !isRefusal || status === 429 || code === 'temporarily_unavailable' || code === 'server_error';
  const advice = status >= 500 || status === 429 ? 'Try again later.' : request.advice;
  throw failure(reasons.join(', ').replace(/\.?$/, '.'), ` ${advice}`, { code, temporary });
}

/** A positive number of seconds, which some providers send as text. */
export function secondsOf(value: Json | undefined): number | undefined {
  const seconds = Number(value);
  return seconds > 0 && Number.isFinite(seconds) ? seconds : undefined;
}

function renewalTime(lifetime = DEFAULT_LIFETIME_S): number {
  return Date.now() + Math.max(lifetime - RENEWAL_MARGIN_S, lifetime / 2) * 1000;
}

/** `token_type` is often missing or odd, so it is not read. */
export function tokensOf(fields: JsonObject): Tokens {
  const lifetime = secondsOf(fields.expires_in);
  return {
    accessToken: String(fields.access_token),
    refreshToken: textOf(fields.refresh_token) || undefined,
    expiresAt: lifetime && Date.now() + lifetime * 1000,
    renewAt: renewalTime(lifetime),
    scopes: textOf(fields.scope)?.match(/[^\s,]+/g) ?? undefined,
    idToken: textOf(fields.id_token),
  };
}
