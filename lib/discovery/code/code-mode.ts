import { toBase64 } from '@exodus/bytes/base64.js';
import pLimit from 'p-limit';
import * as z from 'zod';
import { printExact } from '../../base/exact-json.ts';
import { append } from '../../base/group-by.ts';
import { isObject, type Json } from '../../base/json.ts';
import { clip } from '../../base/text.ts';
import { refused } from '../../call/call-tool.ts';
import { NOT_APPROVED } from '../../call/confirmation.ts';
import {
  type Invoke,
  type Outcome,
  Refusal,
  type ResponseBody,
  type ResponseOutcome,
  type ToolResult,
} from '../../call/outcome.ts';
import { nextPage } from '../../call/paging/next-page.ts';
import { headerLines } from '../../call/response/headers.ts';
import { errorResult, textBlock } from '../../call/result/blocks.ts';
import { cutNotes } from '../../call/result/next-steps.ts';
import { valueResult } from '../../call/result/value-result.ts';
import { cutJson, cutText } from '../../call/shorten/cut.ts';
import { shortenJson } from '../../call/shorten/drop-detail.ts';
import { isWrite, WRITE_NOTES, type WriteStatus, writeLabel } from '../../call/write-status.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { needsConfirmation } from '../../mapping/restrictions/confirm.ts';
import { withSavedBody } from '../calling/call-for-result.ts';
import { invokeSelecting } from '../calling/select.ts';
import { type CallerTools, DESCRIBE_ADVICE, describeTool, type ScriptCall, withArguments } from '../meta-call.ts';
import { findInput, findTools } from '../search/find-tools.ts';
import { unknownTool } from '../suggestions.ts';
import { createNumberMemory, type NumberMemory } from './numbers.ts';
import {
  type CodeRunner,
  type FromWorker,
  LIMITS,
  OUT_OF_CPU,
  type ScriptEnd,
  type ScriptRequest,
} from './protocol.ts';

const NO_VALUE = 'The script returned nothing. Use `return` to get a value.';
const RETURN_LESS = 'For the rest, return less at a time: fewer fields, or a slice.';
const AFTER_WRITES = 'Do not run this script again, since it wrote. For the rest, run one that only reads.';
/** Of a result. */
const LOGS_SHARE = 0.55;
const input = z.strictObject({ code: z.string().max(LIMITS.codeChars) });

export function callCodeMode(args: unknown, caller: CallerTools, runCode?: CodeRunner): Promise<ToolResult> {
  return withArguments(input, args, async ({ code }) => {
    if (!runCode) return errorResult('This server has no code runner. Pass runCode, or choose another disclosure.');
    const script = startScript();
    const host = createHost(caller, script);
    const { end, logs } = await supervise(runCode, code, host.answer, script, caller.signal);
    const { maxChars, maxBytes, structuredContent } = caller;
    const { calls, notes, hasWritten } = host.close();
    const made = calls.length > 0 ? `Calls already made:\n${calls.join('\n')}` : 'No call was made.';
    const logged = logs.length > 0 ? [cutText(logs.join('\n'), Math.floor(maxChars * LOGS_SHARE)).text] : [];
    const remarks = [...section('Notes', notes), ...section('Logs', logged)];
    if (end.type === 'failed') return errorResult([failureText(end, code), made, ...remarks].join('\n\n'));
    // A model that sees nothing would run the script, and its writes, again.
    if (end.json === undefined) return { content: [textBlock([NO_VALUE, made, ...remarks].join('\n\n'))] };
    const advice = hasWritten ? AFTER_WRITES : RETURN_LESS;
    const options = { maxChars, maxBytes, structuredContent, advice, notes: remarks, shorten: shortenJson };
    return valueResult(host.restoreResult(JSON.parse(end.json)), options);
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

type Script = ReturnType<typeof startScript>;

/** A script's lifetime, and its limit on time, which does not run while a person is being asked. */
function startScript() {
  const controller = new AbortController();
  let settle: (end: ScriptEnd) => void = () => {};
  const ended = new Promise<ScriptEnd>((resolve) => {
    settle = resolve;
  });
  const finish = (end: ScriptEnd) => {
    clock.stop();
    controller.abort();
    settle(end);
  };
  const fail = (message: string) => finish({ type: 'failed', message });
  const clock = createStopwatch(LIMITS.seconds * 1000, () => fail(`It ran for more than ${LIMITS.seconds} s.`));
  clock.start();
  let pauses = 0;
  function pause(): () => void {
    if (pauses++ === 0) clock.stop();
    return () => {
      if (--pauses === 0 && !controller.signal.aborted) clock.start();
    };
  }
  return { ended, finish, fail, pause, signal: controller.signal };
}

/** Runs one script in a worker of its own, and ends that worker whatever happens. */
async function supervise(
  runCode: CodeRunner,
  code: string,
  answer: (request: ScriptRequest) => Promise<string>,
  { ended, finish, fail }: Script,
  signal?: AbortSignal,
): Promise<{ end: ScriptEnd; logs: string[] }> {
  const logs: string[] = [];
  const cancel = () => fail('The call was cancelled.');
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
  cpu.stop();
  signal?.removeEventListener('abort', cancel);
  // A worker that did not start is already reported.
  worker.then((started) => started.terminate()).catch(() => {});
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

/** The fields of `error` are set on the Error that the script catches. */
type Reply = { value: unknown } | { error: { message: string; status?: number; body?: unknown; write?: WriteStatus } };

interface CallRecord {
  name: string;
  result: string;
  write?: WriteStatus;
  notes: string[];
  /** Where a job or a new thing is. */
  leads?: string[];
  /** The arguments of the page after this call's. */
  next?: string;
}

const ENDED: Reply = { error: { message: 'The script has ended.' } };
const MAX_NOTE_CHARS = 600;
const MAX_LEAD_LINES = 10;

/** Answers one script's requests, and keeps the record of its calls. */
function createHost(caller: CallerTools, { signal, pause, fail }: Script) {
  const calls: CallRecord[] = [];
  const numbers = createNumberMemory();
  const queue = pLimit(LIMITS.callsAtOnce);
  /** The end of all calls so far, and of the last that asks. */
  let [allDone, askingDone]: Promise<unknown>[] = [Promise.resolve(), Promise.resolve()];

  /** A call that asks runs alone: the person gets one question at a time, and nothing is sent while they read it. */
  function inTurn(tool: Tool, run: () => Promise<Reply>): Promise<Reply> {
    const asks = needsConfirmation(tool);
    const reply = Promise.resolve(asks ? allDone : askingDone).then(() =>
      queue(() => (signal.aborted ? ENDED : run())),
    );
    allDone = Promise.allSettled([allDone, reply]).then(() => {});
    if (asks) askingDone = allDone;
    return reply;
  }

  async function invoke(tool: Tool, args: Json, mark: string, script: ScriptCall): Promise<Outcome> {
    const send: Invoke = (called, sent) => caller.invoke(called, sent, script);
    try {
      return invokeSelecting(send, tool, numbers.restoreArguments(tool, args, mark), { via: 'script' });
    } catch (error) {
      if (error instanceof Refusal) return refused(tool, error.message);
      throw error;
    }
  }

  /** A script can read a long text, but has no way to hand bytes to the user. */
  async function saveBytes(tool: Tool, outcome: Outcome): Promise<Outcome> {
    if (!caller.saveFile || outcome.kind !== 'response' || outcome.body.kind !== 'binary') return outcome;
    return withSavedBody(outcome, tool, caller.saveFile);
  }

  async function call(tool: Tool, args: Json, mark: string): Promise<Reply> {
    let unapproved: CallRecord | undefined;
    const index = calls.push(needsConfirmation(tool) ? unapprovedRecord(tool) : pendingRecord(tool)) - 1;
    const onVerdict: ScriptCall['onVerdict'] = (verdict) => {
      if (verdict === 'approved') calls[index] = pendingRecord(tool);
      else unapproved = unapprovedRecord(tool, verdict === 'declined' ? [NOT_APPROVED.declined] : []);
      // A script may catch a no and go on to its next item. Without an answer, nobody is watching it any more.
      if (verdict !== 'approved' && verdict !== 'declined') fail(`${tool.name}: ${NOT_APPROVED[verdict]}`);
    };
    const outcome = await saveBytes(tool, await invoke(tool, args, mark, { signal, pause, onVerdict }));
    const next = nextPage(tool, args, outcome);
    const record = unapproved ?? recordOf(tool, outcome);
    calls[index] = { ...record, next: next?.isCertain ? printExact(next.arguments) : undefined };
    return replyTo(tool, outcome, numbers);
  }

  async function search(query: unknown, options: unknown): Promise<Reply> {
    const named = typeof options === 'object' ? options : { limit: options };
    const parsed = findInput.loose().safeParse({ ...named, ...((typeof query === 'object' && query) || { query }) });
    if (!parsed.success) return { error: { message: `search(query, limit?): ${z.prettifyError(parsed.error)}` } };
    // The script decides what reaches the model, so `maxResultChars` does not cut what it finds.
    const found = await findTools(parsed.data, { ...caller, maxChars: Number.POSITIVE_INFINITY });
    if ('problem' in found) return { error: { message: found.problem } };
    if (!parsed.data.query) return { value: found.value };
    const { tools = [], more = [] } = found.value;
    return { value: [...tools, ...(parsed.data.limit ? [] : more.map((name) => ({ name })))] };
  }

  async function respond({ method, json }: ScriptRequest): Promise<Reply> {
    const [first, second, mark] = JSON.parse(json) as Json[];
    if (method === 'search') return search(first, second);
    const tool = caller.find(String(first));
    if (!tool) return { error: { message: unknownTool(String(first), caller.tools()) } };
    return method === 'describe' ? describe(tool, second) : inTurn(tool, () => call(tool, second ?? {}, String(mark)));
  }

  return {
    answer: async (request: ScriptRequest) => printExact(await respond(request)),
    restoreResult: numbers.restoreResult,
    /** A line for each call that was made, and for each note on them. */
    close(): { calls: string[]; notes: string[]; hasWritten: boolean } {
      const hasWritten = calls.some(({ write }) => write === 'done' || write === 'unknown');
      return {
        calls: calls.map(callLine),
        notes: [...noteLines(calls), ...pagingLines(calls), ...leadLines(calls)],
        hasWritten,
      };
    },
  };
}

/** A script can end while a call is under way. */
function pendingRecord(tool: Tool): CallRecord {
  const record = { name: tool.name, result: 'no response yet', notes: [] };
  return isWrite(tool) ? { ...record, write: 'unknown', notes: [WRITE_NOTES.unknown] } : record;
}

function unapprovedRecord({ name }: Tool, notes: string[] = []): CallRecord {
  return { name, result: 'not approved, not sent', notes: [...notes, WRITE_NOTES.not_sent] };
}

/** A script gets only the body. For these statuses, the headers say where the job or the new thing is. */
function statusNotes(tool: Tool, outcome: ResponseOutcome): string[] {
  const { status, body } = outcome;
  if (status !== 202 && !(status === 201 && body.kind === 'empty')) return [];
  const headers = headerLines(outcome, tool, MAX_NOTE_CHARS / 2);
  if (status === 202) return ['HTTP 202 Accepted: the work may not be done yet.', ...headers];
  return headers.length > 0 ? ['HTTP 201 Created.', ...headers] : [];
}

function recordOf(tool: Tool, outcome: Outcome): CallRecord {
  const { name } = tool;
  const { write } = outcome;
  if (outcome.kind === 'response') {
    return { name, result: `HTTP ${outcome.status}`, write, notes: outcome.notes, leads: statusNotes(tool, outcome) };
  }
  const notes = write ? [WRITE_NOTES[write]] : [];
  return outcome.kind === 'refused'
    ? { name, result: 'refused, not sent', notes }
    : { name, result: 'no response', write, notes };
}

/** Only a plain success has no note, and its status says it all. */
function callLine({ name, result, write, notes }: CallRecord, index: number): string {
  return `${index + 1}. ${name}: ${result}${write && notes.length > 0 ? `, ${writeLabel(write)}` : ''}`;
}

/** A script sees no note on a call that succeeds, and can swallow an error. Calls with the same notes share a line. */
function noteLines(calls: CallRecord[]): string[] {
  const numbers = new Map<string, number[]>();
  for (const [index, { name, notes }] of calls.entries()) {
    const line = `(${name}): ${clip(notes.join(' '), MAX_NOTE_CHARS)}`;
    if (notes.length > 0) append(numbers, line, index + 1);
  }
  return [...numbers].map(([line, all]) => `${all.length > 1 ? 'Calls' : 'Call'} ${all.join(', ')} ${line}`);
}

/** These come last and are few, so that a bulk job's cannot crowd out a warning or the logs. */
function leadLines(calls: CallRecord[]): string[] {
  const lines = noteLines(calls.map((call) => ({ ...call, notes: call.leads ?? [] })));
  const rest = lines.length - MAX_LEAD_LINES;
  return rest > 0 ? [...lines.slice(0, MAX_LEAD_LINES), `Further such notes, not shown: ${rest}.`] : lines;
}

/** A script sees no headers, so a first page can pass for a whole list. Its last call of a tool is where it stopped. */
function pagingLines(calls: CallRecord[]): string[] {
  const last = new Map(calls.map((call) => [call.name, call.next]));
  return [...last].flatMap(([name, next]) => {
    if (next === undefined) return [];
    return `The last call of ${name} has a next page${next.length <= MAX_NOTE_CHARS ? `, with the arguments ${next}` : '.'}`;
  });
}

/** A definition that is too large is cut on its structure, and says so in the field `cut`. */
async function describe(tool: Tool, select: unknown): Promise<Reply> {
  const part = describeTool(tool, select);
  if ('problem' in part) return { error: { message: part.problem } };
  const fitted = cutJson(part.value, LIMITS.definitionChars);
  const [cut] = cutNotes(fitted, LIMITS.definitionChars, DESCRIBE_ADVICE.script);
  if (!cut) return part;
  const value: unknown = JSON.parse(fitted.text);
  return { value: isObject(value) ? { cut, ...value } : { cut, value } };
}

function replyTo(tool: Tool, outcome: Outcome, numbers: NumberMemory): Reply {
  const { write } = outcome;
  if (outcome.kind !== 'response') return { error: { message: `${tool.name}: ${outcome.message}`, write } };
  const { status, body, incomplete, notes } = outcome;
  if (incomplete) {
    const advice = write ? WRITE_NOTES[write] : 'Ask for less.';
    const message = `${tool.name}: the response stopped at the ${incomplete} limit. ${advice}`;
    return { error: { message, status, write } };
  }
  if (write ? write === 'done' : status < 300) return { value: scriptValue(body, numbers) };
  const detail = 'text' in body ? clip(body.text, 1000) : '';
  const message = [`${tool.name}: HTTP ${status}`, detail, ...notes].filter(Boolean).join(' ');
  return { error: { message, status, body: scriptValue(body, numbers), write } };
}

/** Bytes take the form of a file argument, so that a script can pass them on. */
function scriptValue(body: ResponseBody, numbers: NumberMemory): unknown {
  if (body.kind === 'binary') return { base64: toBase64(body.bytes), contentType: body.mediaType };
  if (body.kind === 'json') return numbers.read(body);
  return body.kind === 'text' ? body.text : null;
}
