import 'zod';
import { type HttpRequest, type HttpResponse, TransportError } from '../../call/transport.ts';
import type { StartedCall } from '../../mcp/progress.ts';
import { runJob } from './jobs.ts';
import type { CredentialAnswer, FromWorker, IoRequest, IoResult, Job, ToWorker } from './protocol.ts';
import { startWatchdog } from './watchdog.ts';
import { fromWire, type Settled, settle, toWire } from './wire-error.ts';

/** Far more than web servers take. Server variables and arrays can make megabytes of it from a small call. */
const MAX_HEAD_LENGTH = 256 * 1024;

/** The main process parses a request's URL and headers, so a worker refuses those that would hold it up. */
function checkRequestHead({ url, headers }: HttpRequest): void {
  const length = Object.entries(headers).reduce((sum, [name, value]) => sum + name.length + value.length, url.length);
  if (length <= MAX_HEAD_LENGTH) return;
  throw new TransportError(
    `The request's URL and headers have ${length} characters, and the limit is ${MAX_HEAD_LENGTH}. Send shorter values.`,
    { sent: false, retryable: false },
  );
}

/** The main process repeats a call's id and progress token, so it is not told of ones that would hold it up. */
const isShort = ({ id, progressToken }: StartedCall) => `${id}${progressToken}`.length <= 1000;

const watch = startWatchdog(Number(process.argv[2]));
const running = new Map<number, AbortController>();
const pendingIo = new Map<number, (result: Settled<IoResult>) => void>();
let nextIoId = 0;
let outbox: FromWorker[] = [];
let inSlice = true;
let flushing = false;

/** An immediate runs after all the promises that a message set going, so it marks the end of the time slice. */
function flushSoon(): void {
  if (flushing) return;
  flushing = true;
  setImmediate(() => {
    if (inSlice) outbox.push({ type: 'slice-over' });
    process.send?.(outbox);
    watch(0);
    outbox = [];
    inSlice = false;
    flushing = false;
  });
}

function send(message: FromWorker): void {
  outbox.push(message);
  flushSoon();
}

async function requestIo(runId: number, request: IoRequest, signal?: AbortSignal): Promise<IoResult> {
  signal?.throwIfAborted();
  if (request.kind === 'exchange') checkRequestHead(request.request);
  const ioId = nextIoId++;
  // The result is still awaited: an exchange that timed out gives what had arrived.
  const abort = () => send({ type: 'abort-io', ioId, reason: toWire(signal?.reason) });
  signal?.addEventListener('abort', abort);
  send({ type: 'io', runId, ioId, request });
  const result = await new Promise<Settled<IoResult>>((resolve) => pendingIo.set(ioId, resolve));
  pendingIo.delete(ioId);
  signal?.removeEventListener('abort', abort);
  if ('error' in result) throw fromWire(result.error);
  return result.value;
}

async function start(runId: number, job: Job): Promise<void> {
  const controller = new AbortController();
  running.set(runId, controller);
  const result = await settle(
    runJob(job, {
      signal: controller.signal,
      content: () => requestIo(runId, { kind: 'content' }) as Promise<Uint8Array>,
      onCall: (call) => isShort(call) && send({ type: 'call', runId, call }),
      log: (call) => send({ type: 'log', call }),
      credential: (request) => requestIo(runId, request) as Promise<CredentialAnswer>,
      exchange: (request, signal) => requestIo(runId, request, signal) as Promise<HttpResponse>,
    }),
  );
  running.delete(runId);
  send({ type: 'result', runId, result });
}

process.on('message', ([message, maxSliceMs]: [ToWorker, number]) => {
  watch(maxSliceMs);
  inSlice = true;
  if (message.type === 'start') void start(message.runId, message.job);
  else if (message.type === 'io-result') pendingIo.get(message.ioId)?.(message.result);
  else running.get(message.runId)?.abort();
  flushSoon();
});
process.on('disconnect', () => process.exit());
// A terminal or a service manager signals the whole group, while the main process still has calls to finish.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

flushSoon();
