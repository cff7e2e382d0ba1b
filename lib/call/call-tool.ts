import { messageOf } from '../document/error-message.ts';
import type { Tool } from '../mapping/catalog.ts';
import { checkArguments } from './arguments/check-arguments.ts';
import { type Authorization, authorizationFor, authorized, displayed, NO_AUTHORIZATION } from './auth/authorization.ts';
import { masked } from './auth/mask.ts';
import { credentialAdvice } from './auth/requirements.ts';
import { type Deadline, startDeadline } from './deadline.ts';
import { type CallContext, type Outcome, Refusal, type ResponseOutcome } from './outcome.ts';
import { type FinalResponse, sendFollowing } from './redirects.ts';
import { buildRequest } from './request/build-request.ts';
import { setHeader } from './request/headers.ts';
import { readBody } from './response/read-body.ts';
import { outputSchemaOf } from './result.ts';
import { withRetries } from './retries.ts';
import { type HttpRequest, isTransportError, timedOut } from './transport.ts';

interface Call {
  tool: Tool;
  context: CallContext;
  request: HttpRequest;
  deadline: Deadline;
  auth: Authorization;
  /** Whether the request has been handed to the transport. */
  started: boolean;
}

function refused(reason: string): Outcome {
  return { kind: 'refused', message: `${reason}\nNothing was sent.` };
}

async function exchange(call: Call): Promise<FinalResponse> {
  const { tool, context, request, deadline } = call;
  const auth = await authorizationFor(tool, request.url, context, deadline.signal);
  call.auth = auth;
  call.started = true;
  const send = () =>
    sendFollowing(request, context.transport, {
      operation: tool.operation,
      signal: deadline.signal,
      authorize: (next) => authorized(next, auth),
      holdsSecret: (text) => masked(text, auth.secrets) !== text,
    });
  return withRetries(send, tool.operation.safe ? tool.catalog.settings.retries : 0, deadline);
}

/** A 401 means that the API did nothing, so even a write may go again with a new token. */
async function exchangeRenewing(call: Call): Promise<FinalResponse> {
  const response = await exchange(call);
  if (response.status !== 401 || response.url !== call.request.url || !call.auth.forgetTokens) return response;
  call.auth.forgetTokens();
  return exchange(call);
}

function deniedNote({ tool, context, auth }: Call, response: FinalResponse): string | undefined {
  if (auth.withheld) return 'No credential was sent: this origin is not one that the server started with.';
  if (response.leftOrigin) {
    return `The API redirected to ${new URL(response.url).origin}, and credentials never follow to another origin. If that is the API's address, set \`baseUrl\` to it.`;
  }
  return credentialAdvice(tool, context.credentials, response.status);
}

function notesOn(call: Call, response: FinalResponse): string[] {
  const { status, incomplete, method, body } = response;
  const notes = [
    method !== call.request.method &&
      `The API redirected the ${call.request.method}; this is the answer to ${method} ${response.url.split('?')[0]}`,
    (status === 401 || status === 403) && deniedNote(call, response),
    incomplete === 'size' && `The response is incomplete: reading stopped at the limit of ${body.length} bytes.`,
    incomplete === 'timeout' &&
      `The response is incomplete: it was still arriving at the timeout of ${call.tool.catalog.settings.timeout} s.`,
  ];
  return notes.flatMap((note) => (note ? masked(note, call.auth.secrets) : []));
}

async function answered(call: Call, response: FinalResponse): Promise<Outcome> {
  const { secrets } = call.auth;
  const headers = secrets.length
    ? Object.fromEntries(Object.entries(response.headers).map(([name, value]) => [name, masked(value, secrets)]))
    : response.headers;
  const outcome: ResponseOutcome = {
    kind: 'response',
    request: displayed(call.request, call.auth),
    status: response.status,
    headers,
    body: readBody(response, secrets),
    incomplete: response.incomplete,
    notes: notesOn(call, response),
  };
  const schema = response.status < 400 ? outputSchemaOf(call.tool) : undefined;
  if (schema)
    outcome.nonconformance = (await import('./response/output-check.ts')).nonconformance(outcome.body, schema);
  return outcome;
}

function failed({ tool, request, deadline, auth, started }: Call, error: unknown): Outcome {
  const { signal } = deadline;
  let cause = masked(messageOf(error), auth.secrets);
  if (timedOut(signal)) {
    cause = `The call timed out: no response came from ${new URL(request.url).host} within ${tool.catalog.settings.timeout} s (the \`timeout\` setting).`;
  } else if (signal.aborted) cause = 'The call was cancelled.';
  let effect = '';
  if (!started || (isTransportError(error) && !error.sent)) effect = '\nNothing was sent.';
  else if (!tool.operation.safe) effect = '\nThe write may have happened: check before you repeat it.';
  return { kind: 'failed', message: cause + effect, request: displayed(request, auth) };
}

async function send(tool: Tool, request: HttpRequest, context: CallContext): Promise<Outcome> {
  const deadline = startDeadline(tool.catalog.settings.timeout, context.signal);
  const call: Call = { tool, context, request, deadline, auth: NO_AUTHORIZATION, started: false };
  let response: FinalResponse;
  try {
    response = await exchangeRenewing(call);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return failed(call, error);
  } finally {
    deadline.release();
  }
  return answered(call, response);
}

/** Checks the arguments, makes the request and reads the response. Bad input and network faults are outcomes. */
export async function callTool(tool: Tool, args: unknown, context: CallContext): Promise<Outcome> {
  try {
    const request = await buildRequest(tool, checkArguments(tool.plan(), args), context);
    for (const [name, value] of Object.entries(context.traceHeaders ?? {}))
      setHeader(request.headers, name, value, name);
    return context.signal?.aborted ? refused('The call was cancelled.') : await send(tool, request, context);
  } catch (error) {
    if (error instanceof Refusal) return refused(error.message);
    if (error instanceof URIError)
      return refused('An argument holds half of a surrogate pair, which no URL can carry.');
    throw error;
  }
}
