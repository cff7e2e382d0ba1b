import { messageOf } from '../base/errors.ts';
import { essence } from '../base/media-type.ts';
import { withoutQuery } from '../base/url.ts';
import type { Tool } from '../mapping/catalog.ts';
import { needsConfirmation } from '../mapping/restrictions/confirm.ts';
import { type Arguments, checkArguments } from './arguments/check-arguments.ts';
import { refuseMistypedDelete, undeclaredNotes } from './arguments/undeclared-fields.ts';
import {
  type Authorization,
  authorizationFor,
  authorized,
  displayed,
  maskFor,
  NO_AUTHORIZATION,
  redacted,
} from './auth/authorization.ts';
import { MASK_NOTE } from './auth/mask.ts';
import { credentialAdvice } from './auth/requirements.ts';
import { NOT_APPROVED, type Verdict } from './confirmation.ts';
import { type Deadline, startDeadline, withRetries } from './deadline.ts';
import { isRefusedOnlyByDocument } from './document-refusal.ts';
import { refuseLossyWrite } from './lossy-write.ts';
import { type CallContext, type Outcome, Refusal, type ResponseOutcome, succeeded } from './outcome.ts';
import { type FinalResponse, sendFollowing } from './redirects.ts';
import { buildRequest } from './request/build-request.ts';
import { setHeader } from './request/headers.ts';
import { isPublicHeader } from './response/headers.ts';
import { readBody } from './response/read-body.ts';
import { isUnexpectedPage } from './response/web-page.ts';
import { outputSchemaOf } from './result/structured.ts';
import { type HttpRequest, type HttpResponse, isTransportError, type TransportContext, timedOut } from './transport.ts';
import { isWrite, WRITE_NOTES, type WriteStatus, writeStatusOf } from './write-status.ts';

/** What a call's log line needs beyond its Outcome. The call fills it in as it goes. */
export interface CallFacts {
  /** By `performance.now()`. */
  startedAt: number;
  args?: Arguments;
  /** Whose credential went to the API. */
  credential?: 'caller' | 'server';
  confirmation?: Verdict;
  /** How long the person took to answer. */
  waitedMs?: number;
  /** Whether a limit refused it. */
  wasBarred?: boolean;
}

export interface CallControl {
  facts?: CallFacts;
  /** Asks the person, for a tool that `confirm` covers. */
  approve?: (request: HttpRequest) => Promise<Verdict>;
}

interface Call {
  tool: Tool;
  context: CallContext;
  request: HttpRequest;
  deadline: Deadline;
  auth: Authorization;
  /** What to say of arguments that the document does not declare. */
  argumentNotes: string[];
  /** Whether any request may have reached the API. */
  sent: boolean;
  /** Absent for a read. */
  write?: WriteStatus;
  /** The latest answer to the write itself, as opposed to a GET that it redirected to. */
  writeResponse?: FinalResponse;
  /** Set once a new token has been asked for. */
  renewal?: { failure?: string };
  /** Whether the page that a write was redirected to asked for credentials. */
  ledToSignIn?: boolean;
}

export function refused(tool: Tool, reason: string, byDocument = false): Outcome {
  const message = `${reason}\n${WRITE_NOTES.not_sent}`;
  return { kind: 'refused', message, ...(isWrite(tool) && { write: 'not_sent' }), ...(byDocument && { byDocument }) };
}

/** Every request to the API passes here, so this alone decides what became of a write. */
async function sendOnce(call: Call, request: HttpRequest, context: TransportContext): Promise<HttpResponse> {
  try {
    const response = await call.context.transport(request, context);
    call.sent = true;
    if (request.isWrite) {
      call.write = writeStatusOf(response.status);
      call.writeResponse = { url: request.url, method: request.method, leftOrigin: false, ...response };
    }
    return response;
  } catch (error) {
    const mayHaveLeft = isTransportError(error) ? error.sent : !(error instanceof Refusal);
    call.sent ||= mayHaveLeft;
    if (request.isWrite && mayHaveLeft) call.write = 'unknown';
    throw error;
  }
}

/**
 * A 401 means that the API did nothing with this one request, so it alone goes again with a new token. So does a read
 * that finds its session ended.
 */
async function sendAuthorized(call: Call, request: HttpRequest, context: TransportContext): Promise<HttpResponse> {
  const { auth, deadline } = call;
  const response = await sendOnce(call, await authorized(request, auth), context);
  const wasSignedOut = auth.endsSession?.(request, response) && !request.isWrite;
  if ((response.status !== 401 && !wasSignedOut) || !auth.forgetTokens || call.renewal) return response;
  auth.forgetTokens();
  call.renewal = {};
  try {
    call.auth = await authorizationFor(call.tool, call.request.url, call.context, deadline.signal);
  } catch (error) {
    call.renewal.failure = `The token could not be renewed. ${causeOf(call, error)}`;
    return response;
  }
  call.auth.secrets.push(...auth.secrets);
  return sendAuthorized(call, request, context);
}

async function exchange(call: Call): Promise<FinalResponse> {
  const { tool, context, request, deadline, write } = call;
  call.auth = await authorizationFor(tool, request.url, context, deadline.signal);
  const send = () =>
    sendFollowing(write ? { isWrite: true, ...request } : request, (next, options) => sendOnce(call, next, options), {
      operation: tool.operation,
      signal: deadline.signal,
      sendAuthorized: (next, options) => sendAuthorized(call, next, options),
      redact: (sent) => redacted(sent, call.auth),
      holdsSecret: (text) => maskFor(call.auth).text(text, 'named') !== text,
    });
  return withRetries(send, write ? 0 : tool.catalog.settings.retries, deadline);
}

function deniedNote({ tool, context, auth, renewal }: Call, response: FinalResponse): string | undefined {
  if (renewal?.failure) return renewal.failure;
  if (auth.withheld) return 'No credential was sent: this origin is not one that the server started with.';
  if (response.leftOrigin) {
    return `The API redirected to ${new URL(response.url).origin}, and credentials never follow to another origin. If that is the API's address, tell the user to set \`baseUrl\` to it.`;
  }
  return credentialAdvice(tool, context.credentials);
}

function requestLine({ method, url }: Pick<HttpRequest, 'method' | 'url'>): string {
  return `${method} ${withoutQuery(url)}`;
}

function unexpectedPageNote({ request }: Call, response: FinalResponse): string {
  const redirect = response.url === request.url ? '' : `, redirected to ${withoutQuery(response.url)}`;
  return `This is a web page, which the document does not promise. The request was ${requestLine(request)}${redirect}. If it is not the answer, \`baseUrl\` may lack the API's path, or a sign-in may be needed.`;
}

function mediaTypeNote({ headers }: HttpRequest): string | undefined {
  const type = headers['content-type'];
  if (type === undefined) return undefined;
  return `The body was sent as ${essence(type)}. If the API wants another type, tell the user that an overlay can correct the document.`;
}

const TRY_LESS = 'Ask for less if you can: a smaller page or a filter. Otherwise tell the user.';

const SIGN_IN_NOTE =
  'A 303 usually means that the write is done, but this one may have led to a sign-in. Check that the write took effect.';

/** What to tell the caller about a write. A plain success gets no note. */
function writeNotes({ write, writeResponse, request, ledToSignIn }: Call): string[] {
  const status = writeResponse?.status ?? 0;
  if (!write || (write === 'done' && status !== 303)) return [];
  if (status === 303 && ledToSignIn) return [SIGN_IN_NOTE];
  if (status !== 301 && status !== 302) return [WRITE_NOTES[write]];
  return [
    WRITE_NOTES[write],
    `The API answered the ${request.method} with ${status}, which can mean that it did the work, that it wants a sign-in, or that it has moved. If it has moved, tell the user to set \`baseUrl\` to the new address.`,
  ];
}

function notesOn(call: Call, response: FinalResponse, further: string | undefined): string[] {
  const { status, incomplete, method, body } = response;
  const { timeout } = call.tool.catalog.settings;
  const notes = [
    ...writeNotes(call),
    ...call.argumentNotes,
    further,
    // A redirect that changed the method is named below.
    (status === 404 || status === 405) && method === call.request.method && `The request was ${requestLine(response)}`,
    method !== call.request.method &&
      `The API redirected the ${call.request.method}; this is the answer to ${requestLine(response)}`,
    status === 415 && mediaTypeNote(call.request),
    (status === 401 || status === 403) && deniedNote(call, response),
    incomplete === 'size' && `The response is incomplete: reading stopped at the limit of ${body.length} bytes.`,
    incomplete === 'timeout' && `The response is incomplete: it was still arriving at the timeout of ${timeout} s.`,
    incomplete === 'memory' &&
      `The response is incomplete: this server was busy with other large responses, and the timeout of ${timeout} s passed.`,
    incomplete && !call.write && TRY_LESS,
  ];
  return notes.flatMap((note) => note || []);
}

async function answered(call: Call, response: FinalResponse, further?: string): Promise<Outcome> {
  const mask = maskFor(call.auth);
  const notes = notesOn(call, response, further).map((note) => mask.text(note, 'named'));
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(response.headers)) {
    if (isPublicHeader(call.tool, name, value)) headers[name] = mask.text(value, 'named');
  }
  const { body, isMasked } = readBody(response, mask);
  if (isMasked || Object.keys(headers).some((name) => headers[name] !== response.headers[name])) notes.push(MASK_NOTE);
  const outcome: ResponseOutcome = {
    kind: 'response',
    request: displayed(call.request, call.auth),
    status: response.status,
    headers,
    body,
    incomplete: response.incomplete,
    notes,
    ...(call.write && { write: call.write }),
  };
  const schema = succeeded(outcome) ? outputSchemaOf(call.tool) : undefined;
  if (schema)
    outcome.nonconformance = (await import('./response/output-check.ts')).nonconformance(outcome.body, schema);
  return outcome;
}

function causeOf({ tool, request, deadline: { signal }, auth }: Call, error: unknown): string {
  if (timedOut(signal)) {
    return `The call timed out: no response came from ${new URL(request.url).host} within ${tool.catalog.settings.timeout} s (the \`timeout\` setting).`;
  }
  return signal.aborted ? 'The call was cancelled.' : maskFor(auth).text(messageOf(error), 'named');
}

function failed(call: Call, cause: string): Outcome {
  const { request, auth, sent, write, deadline } = call;
  const notes = sent ? writeNotes(call) : [WRITE_NOTES.not_sent];
  const step = !write && timedOut(deadline.signal) ? [TRY_LESS] : [];
  const message = [cause, ...step, ...notes].join('\n');
  return { kind: 'failed', message, request: displayed(request, auth), ...(write && { write }) };
}

/** A write that is done stays a success when the GET of its result fails, so its own answer is given. */
function answeredWithoutResult(call: Call, cause: string): Promise<Outcome> | undefined {
  if (call.write !== 'done' || !call.writeResponse) return undefined;
  return answered(call, call.writeResponse, `Its result could not be read. ${cause}`);
}

/** A call's secrets start with the context's, which are only there to be masked. */
function sentCredential({ sent, auth, context }: Call): boolean {
  return sent && auth.secrets.length > (context.secrets?.length ?? 0);
}

async function send(
  tool: Tool,
  request: HttpRequest,
  context: CallContext,
  argumentNotes: string[],
  facts?: CallFacts,
): Promise<Outcome> {
  const deadline = startDeadline(tool.catalog.settings.timeout, context.signal);
  const write = isWrite(tool) ? 'not_sent' : undefined;
  const call: Call = { tool, context, request, argumentNotes, deadline, auth: NO_AUTHORIZATION, sent: false, write };
  let response: FinalResponse;
  try {
    response = await exchange(call);
  } catch (error) {
    if (error instanceof Refusal && !call.sent) return refused(tool, error.message);
    const cause = causeOf(call, error);
    return answeredWithoutResult(call, cause) ?? failed(call, cause);
  } finally {
    deadline.release();
    if (facts && sentCredential(call)) facts.credential = context.credentials?.owner ?? 'server';
  }
  const wasRedirected = response.url !== request.url;
  if (response.method === request.method && isUnexpectedPage(tool, response, wasRedirected)) {
    // The 200 is the page's, and the API may never have seen the write.
    if (call.write && wasRedirected) call.write = 'unknown';
    return answered(call, response, unexpectedPageNote(call, response));
  }
  if (response.status < 400) return answered(call, response);
  call.ledToSignIn = response.status === 401 || response.status === 403;
  return (
    answeredWithoutResult(call, `${requestLine(response)} gave HTTP ${response.status}.`) ?? answered(call, response)
  );
}

async function verdictOn(request: HttpRequest, { transport }: CallContext, { approve, facts }: CallControl) {
  // With nobody to ask, only a call that sends nothing goes on.
  if (!approve) return transport.offline ? 'approved' : 'unsupported';
  const start = performance.now();
  const confirmation = await approve(request);
  if (facts) Object.assign(facts, { confirmation, waitedMs: performance.now() - start });
  return confirmation;
}

/** A write that is not asked about must not reach, by a path value or a method override, an operation that is. */
function guarded(tool: Tool, context: CallContext): CallContext {
  if (tool.catalog.settings.confirm === 'none' || !isWrite(tool) || needsConfirmation(tool)) return context;
  return { ...context, allows: (other) => !needsConfirmation(other) && context.allows?.(other) !== false };
}

/** Checks the arguments, makes the request and reads the response. Bad input and network faults are outcomes. */
export async function callTool(
  tool: Tool,
  args: unknown,
  context: CallContext,
  control: CallControl = {},
): Promise<Outcome> {
  const { facts } = control;
  let request: HttpRequest;
  let notes: string[];
  try {
    const problem = context.credentials?.problem;
    if (problem && tool.plan().security.some((alternative) => alternative.length > 0)) throw new Refusal(problem);
    const checked = checkArguments(tool.plan(), args);
    if (facts) facts.args = checked;
    request = await buildRequest(tool, checked, guarded(tool, context));
    if (tool.operation.method === 'DELETE') refuseMistypedDelete(tool.plan(), checked);
    notes = undeclaredNotes(tool.plan(), checked);
    for (const [name, value] of Object.entries(context.traceHeaders ?? {}))
      setHeader(request.headers, name, value, name);
    refuseLossyWrite(tool, args, request);
  } catch (error) {
    if (error instanceof Refusal)
      return refused(tool, error.message, await isRefusedOnlyByDocument(error, tool, args, context));
    if (error instanceof URIError)
      return refused(tool, 'An argument holds half of a surrogate pair, which no URL can carry.');
    throw error;
  }
  // The request that is shown is the one that is sent, and its deadline starts only after the answer.
  const verdict = needsConfirmation(tool) ? await verdictOn(request, context, control) : 'approved';
  if (verdict !== 'approved') return refused(tool, NOT_APPROVED[verdict]);
  return context.signal?.aborted
    ? refused(tool, 'The call was cancelled.')
    : send(tool, request, context, notes, facts);
}
