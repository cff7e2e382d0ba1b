import 'zod';
import { type HttpRequest, type HttpResponse, TransportError } from '../../call/transport.ts';
import { runJob } from './jobs.ts';
import type { Answer, Job, Notice, Order, Question } from './protocol.ts';
import { startWatchdog } from './watchdog.ts';
import { fromWire, type Settled, settle, toWire } from './wire-error.ts';

const watch = startWatchdog(Number(process.argv[2]));
const running = new Map<number, AbortController>();
const asked = new Map<number, (answer: Settled<Answer>) => void>();
let questions = 0;
let outbox: Notice[] = [];
let inTurn = true;
let flushing = false;

/** An immediate runs after all the promises that an order set going, so it marks the end of the turn. */
function flushSoon(): void {
  if (flushing) return;
  flushing = true;
  setImmediate(() => {
    if (inTurn) outbox.push({ type: 'turn-over' });
    process.send?.(outbox);
    watch(0);
    outbox = [];
    inTurn = false;
    flushing = false;
  });
}

function tell(notice: Notice): void {
  outbox.push(notice);
  flushSoon();
}

async function ask(run: number, about: Question, signal?: AbortSignal): Promise<Answer> {
  signal?.throwIfAborted();
  if (about.kind === 'exchange') checkRequestHead(about.request);
  const question = questions++;
  // The answer is still awaited: an exchange that timed out gives what had arrived.
  const withdraw = () => tell({ type: 'withdraw', question, reason: toWire(signal?.reason) });
  signal?.addEventListener('abort', withdraw);
  tell({ type: 'ask', run, question, about });
  const answer = await new Promise<Settled<Answer>>((resolve) => asked.set(question, resolve));
  asked.delete(question);
  signal?.removeEventListener('abort', withdraw);
  if ('error' in answer) throw fromWire(answer.error);
  return answer.value;
}

async function start(run: number, job: Job): Promise<void> {
  const controller = new AbortController();
  running.set(run, controller);
  const result = await settle(
    runJob(job, {
      signal: controller.signal,
      content: () => ask(run, { kind: 'content' }) as Promise<Uint8Array>,
      exchange: (question, signal) => ask(run, question, signal) as Promise<HttpResponse>,
    }),
  );
  running.delete(run);
  tell({ type: 'end', run, result });
}

process.on('message', ([order, maxTurnMs]: [Order, number]) => {
  watch(maxTurnMs);
  inTurn = true;
  if (order.type === 'start') void start(order.run, order.job);
  else if (order.type === 'answer') asked.get(order.question)?.(order.answer);
  else running.get(order.run)?.abort();
  flushSoon();
});
process.on('disconnect', () => process.exit());
// A terminal or a service manager signals the whole group, while the main process still has calls to finish.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

flushSoon();

/** Far more than web servers take. Server variables and arrays can make megabytes of it from a small call. */
const MAX_HEAD_LENGTH = 256 * 1024;

/** The main process parses a request's URL and headers, so a worker refuses those that would hold it up. */
export function checkRequestHead({ url, headers }: HttpRequest): void {
  const length = Object.entries(headers).reduce((sum, [name, value]) => sum + name.length + value.length, url.length);
  if (length <= MAX_HEAD_LENGTH) return;
  throw new TransportError(
    `The request's URL and headers have ${length} characters, and the limit is ${MAX_HEAD_LENGTH}. Send shorter values.`,
    { sent: false, retryable: false },
  );
}
