// From 2026-07-28 a server asks by ending the request with `input_required`, and the client repeats the request with
// the answer. The call is not run again for that: it waits in memory, under the random `requestState`. So a script
// repeats no write, the bytes that were shown are the bytes that go, and an answer can be used only once.

import { toBase64 } from '@exodus/bytes/base64.js';
import { type InputRequiredResult, inputRequired } from '@modelcontextprotocol/server';
import { objectOf, valueKey } from '../base/json.ts';
import { ANSWER_SECONDS, MAX_ROUNDS } from '../call/confirmation.ts';
import type { ToolResult } from '../call/outcome.ts';
import type { Transport } from '../call/transport.ts';
import type { Caller, Gateway } from './gateway.ts';
import type { Answer, Channel, Question } from './person.ts';

/** One request of a call. */
export interface Round {
  gateway: Gateway;
  caller: Caller;
  signal: AbortSignal;
  /** Who calls, the tool and the arguments, which every round must share. */
  identify(): unknown;
}

type RoundResult = ToolResult | InputRequiredResult;

interface Parked {
  digest: string;
  resume(round: Round, answer: unknown): Promise<RoundResult>;
}

const KEY = 'question';
/** Calls that wait for an answer. `person.ts` bounds their number. */
const parked = new Map<string, Parked>();
/** Calls that ended without one. A late answer gets their result, which says what a script had done by then. */
const ended = new Map<string, Parked>();
const MAX_ENDED = 100;
const ENDED_MS = 12 * ANSWER_SECONDS * 1000;

async function digestOf({ identify }: Round): Promise<string> {
  const bytes = new TextEncoder().encode(valueKey(identify()));
  return toBase64(new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)));
}

function keepEnded(state: string, digest: string, result: Promise<ToolResult>): void {
  ended.set(state, { digest, resume: () => result });
  if (ended.size > MAX_ENDED) ended.delete(ended.keys().next().value as string);
  const expiry: { unref?(): void } | number = setTimeout(() => ended.delete(state), ENDED_MS);
  if (typeof expiry === 'object') expiry.unref?.();
}

/** Runs a call that may ask. It resolves with the call's result, or with its first question. */
export function startRounds(
  first: Round,
  run: (channel: Channel, caller: Caller, signal: AbortSignal) => Promise<ToolResult>,
): Promise<RoundResult> {
  const controller = new AbortController();
  const cancel = () => controller.abort();
  let latest = first;
  let questions = 0;
  /** Ends the open request with a question. Absent between rounds. */
  let interrupt: ((result: InputRequiredResult) => void) | undefined;

  function attend(round: Round): Promise<RoundResult> {
    latest = round;
    round.signal.addEventListener('abort', cancel);
    if (round.signal.aborted) cancel();
    return new Promise<RoundResult>((resolve, reject) => {
      interrupt = (question) => {
        interrupt = undefined;
        // The end of this request is not the end of the call.
        round.signal.removeEventListener('abort', cancel);
        resolve(question);
      };
      result.then(resolve, reject);
    });
  }

  async function ask(params: Question, signal: AbortSignal): Promise<Answer> {
    const digest = await digestOf(first);
    if (!interrupt || signal.aborted) return 'disconnected';
    if (++questions > MAX_ROUNDS) return 'too_many';
    const state = crypto.randomUUID();
    const answer = new Promise<Answer>((resolve) => {
      const resume: Parked['resume'] = (round, given) => {
        resolve(round.gateway === first.gateway ? objectOf(given) : 'reloaded');
        return attend(round);
      };
      parked.set(state, { digest, resume });
    });
    signal.addEventListener('abort', () => parked.delete(state) && keepEnded(state, digest, result));
    const inputRequests = { [KEY]: { method: 'elicitation/create' as const, params } };
    interrupt(inputRequired({ inputRequests, requestState: state }));
    return answer;
  }

  // A hosted request brings a transport that ends with it.
  const own = first.caller.transport;
  const relay: Transport = (request, context) => (latest.caller.transport ?? (own as Transport))(request, context);
  const caller = own ? { ...first.caller, transport: Object.assign(relay, { offline: own.offline }) } : first.caller;
  const result = run({ ask }, caller, controller.signal);
  return attend(first);
}

/** Goes on with the call that `state` names. Undefined when this caller has no such call, with these arguments, here. */
export async function resumeRounds(state: unknown, answers: unknown, round: Round): Promise<RoundResult | undefined> {
  const [id, digest] = [String(state), await digestOf(round)];
  const call = parked.get(id) ?? ended.get(id);
  if (call?.digest !== digest) return undefined;
  parked.delete(id);
  ended.delete(id);
  return call.resume(round, objectOf(answers)[KEY]);
}
