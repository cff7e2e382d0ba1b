import 'zod';
import type { HttpResponse } from '../../call/transport.ts';
import { runJob } from './jobs.ts';
import type { Answer, Job, Notice, Order, Question } from './protocol.ts';
import { checkRequestHead } from './request-head.ts';
import { startWatchdog } from './watchdog.ts';
import type { Settled } from './wire-error.ts';
import { fromWire, settle, toWire } from './wire-error.ts';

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
