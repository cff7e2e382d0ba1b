import * as z from 'zod';
import type { ToolResult } from '../../call/outcome.ts';
import { valueResult } from '../../call/result.ts';
import type { CallerTools } from '../caller-tools.ts';
import { errorResult, textBlock, withArguments } from '../meta-arguments.ts';
import { createHost } from './host.ts';
import {
  type CodeRunner,
  type FromWorker,
  LIMITS,
  OUT_OF_CPU,
  type ScriptEnd,
  type ScriptRequest,
} from './protocol.ts';

const NO_VALUE = 'The script returned nothing. Use `return` to get a value.';
const input = z.strictObject({ code: z.string().max(LIMITS.codeChars) });

interface CodeOptions {
  runCode?: CodeRunner;
  maxChars: number;
}

export function callCodeMode(
  args: unknown,
  caller: CallerTools,
  { runCode, maxChars }: CodeOptions,
): Promise<ToolResult> {
  return withArguments(input, args, async ({ code }) => {
    if (!runCode) return errorResult('This server has no code runner. Pass runCode, or choose another disclosure.');
    const host = createHost(caller);
    const { end, logs } = await supervise(runCode, code, host.answer, caller.signal);
    const { calls, notes } = host.close();
    const made = calls.length > 0 ? `Calls already made:\n${calls.join('\n')}` : 'No call was made.';
    const remarks = [...section('Notes', notes), ...section('Logs', logs)];
    if (end.type === 'failed') return errorResult([failureText(end, code), made, ...remarks].join('\n\n'));
    // A model that sees nothing would run the script, and its writes, again.
    if (end.json === undefined) return { content: [textBlock([NO_VALUE, made, ...remarks].join('\n\n'))] };
    const result = valueResult(host.restoreResult(JSON.parse(end.json)), maxChars);
    // Some clients show only structuredContent when there is one, which would hide the notes and logs.
    return remarks.length > 0 ? { content: [...result.content, ...remarks.map(textBlock)] } : result;
  });
}

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [`${title}:\n${lines.join('\n')}`] : [];
}

function failureText({ message, line }: { message: string; line?: number }, code: string): string {
  const source = line && code.split('\n')[line - 1]?.trim().slice(0, 200);
  // When it is interrupted, QuickJS knows only the last line that it noted.
  const where = `${message === OUT_OF_CPU ? 'at or after' : 'at'} line ${line} (${source})`;
  return `The script failed${source ? ` ${where}` : ''}: ${message}`;
}

/** QuickJS stops itself at the limit and names the line; this waits for that before ending the worker by force. */
const GRACE_MS = 250;

/** Runs one script in a worker of its own, and ends that worker whatever happens. */
async function supervise(
  runCode: CodeRunner,
  code: string,
  answer: (request: ScriptRequest) => Promise<string>,
  signal?: AbortSignal,
): Promise<{ end: ScriptEnd; logs: string[] }> {
  const logs: string[] = [];
  let finish: (end: ScriptEnd) => void = () => {};
  const ended = new Promise<ScriptEnd>((resolve) => {
    finish = resolve;
  });
  const fail = (message: string) => finish({ type: 'failed', message });
  const cancel = () => fail('The call was cancelled.');
  const deadline = setTimeout(fail, LIMITS.seconds * 1000, `It ran for more than ${LIMITS.seconds} s.`);
  const cpu = createStopwatch(LIMITS.cpuSeconds * 1000 + GRACE_MS, () => fail(OUT_OF_CPU));
  let over = false;

  function receive(message: FromWorker): void {
    if (over) return;
    if (message.type === 'busy') cpu.start();
    else if (message.type === 'idle') cpu.stop();
    else if (message.type === 'log') logs.push(message.text);
    else if (message.type === 'done' || message.type === 'failed') finish(message);
    else if (message.type === 'request') reply(message).catch((error: Error) => fail(error.message));
  }

  async function reply(request: ScriptRequest): Promise<void> {
    const json = await answer(request);
    if (!over) (await worker).postMessage({ type: 'reply', id: request.id, json });
  }

  const worker = (async () => runCode(receive))();
  worker.then((started) => over || started.postMessage({ type: 'run', code })).catch((error) => fail(error.message));
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  const end = await ended;
  over = true;
  clearTimeout(deadline);
  cpu.stop();
  signal?.removeEventListener('abort', cancel);
  worker.then(
    (started) => started.terminate(),
    () => 'A worker that did not start is already reported.',
  );
  return { end, logs };
}

/** Calls `onLimit` once the time between its starts and stops adds up to `limit`. */
function createStopwatch(limit: number, onLimit: () => void) {
  let left = limit;
  let startedAt = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  return {
    start() {
      startedAt = performance.now();
      timer = setTimeout(onLimit, left);
    },
    stop() {
      clearTimeout(timer);
      left -= performance.now() - startedAt;
    },
  };
}
