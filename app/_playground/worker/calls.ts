import { objectOf, textOf } from '../../../lib/base/json.ts';
import type { ToolResult } from '../../../lib/call/outcome.ts';
import { tokenCounter } from '../../../lib/changes/tokens.ts';
import { EXCHANGES_KEY, type Exchange } from '../../../lib/mcp/exchange.ts';
import { CODE_MISSING, isCodeMissing } from '../state/outage.ts';
import { type RpcRequest, sendRequest, type Transcript } from './console.ts';
import { previewGateway } from './preview-server.ts';
import { type ShownRequest, showRequest } from './request-text.ts';
import { session } from './session.ts';

const MAX_LOGGED_CHARS = 200_000;

export type Destination =
  | { upstream: 'sample'; status?: number }
  /** `path` is the URL path of the hosted endpoint. */
  | { upstream: 'live'; path: string; isConfirmed: boolean };

export interface LoggedMessage {
  sent: boolean;
  label: string;
  text: string;
  /** Whether it is the request itself, and no part of the handshake. */
  replayable?: boolean;
}

export interface Sent extends Pick<Transcript, 'milliseconds' | 'error' | 'mayHaveRun'> {
  log: LoggedMessage[];
  requests: ShownRequest[];
  result?: ToolResult;
  /** The result as the server sent it. */
  json?: string;
}

const underWay = new Map<number | undefined, AbortController>();

export function cancelSending(id: number): void {
  underWay.get(id)?.abort();
}

/** Sends one MCP request. A call also asks the server which HTTP requests it made. With `id` it can be cancelled. */
export async function send(
  request: RpcRequest,
  destination: Destination,
  headers: Record<string, string>,
  id?: number,
): Promise<Sent> {
  const isCall = request.method === 'tools/call';
  const server = destination.upstream === 'live' ? destination.path : previewOf(request, destination.status);
  const isConfirmed = destination.upstream === 'live' && destination.isConfirmed;
  const asked = isCall ? { ...request, params: { ...request.params, _meta: { [EXCHANGES_KEY]: true } } } : request;
  const abort = new AbortController();
  underWay.set(id, abort);
  const { messages, result, ...ending } = await sendRequest({ server, headers, isConfirmed }, asked, abort.signal);
  underWay.delete(id);
  // The preview reports its own missing code as it would a tool's failure, which no model would get.
  const failure = ending.error ?? (result?.isError ? JSON.stringify(result.content) : '');
  if (destination.upstream === 'sample' && isCodeMissing(failure)) throw new Error(CODE_MISSING);
  const { _meta, ...rest } = result ?? {};
  const { [EXCHANGES_KEY]: exchanges = [], ...meta } = objectOf(_meta);
  const shown = result && { ...rest, ...(Object.keys(meta).length > 0 && { _meta: meta }) };
  return {
    log: messages.map(logged),
    ...ending,
    requests: (exchanges as unknown as Exchange[]).map(showRequest),
    result: isCall ? (shown as ToolResult | undefined) : undefined,
    json: shown && JSON.stringify(shown, null, 2),
  };
}

/** A tool that is not ticked can still be previewed, so that the person can see what ticking it would give. */
function previewOf({ params }: RpcRequest, status: number | undefined) {
  const { catalog, candidates } = session();
  const name = textOf(params?.name) ?? '';
  return previewGateway(
    !catalog.byName.has(name) && candidates.catalog.byName.has(name) ? candidates.catalog : catalog,
    status,
  );
}

function logged({ sent, message }: Transcript['messages'][number]): LoggedMessage {
  const whole = JSON.stringify(message, null, 2);
  const text = whole.length > MAX_LOGGED_CHARS ? `${whole.slice(0, MAX_LOGGED_CHARS)}\n… cut for the log` : whole;
  if (!('method' in message)) return { sent, text, label: 'error' in message ? 'error' : 'result' };
  const { method, params } = message as RpcRequest;
  const label = [method, textOf(params?.name)].filter(Boolean).join(' ');
  return { sent, text, label, replayable: method.startsWith('tools/') };
}

export async function countText(text: string): Promise<number> {
  return (await tokenCounter())(text);
}
