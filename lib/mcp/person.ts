// The person behind an MCP client, whom a call can ask things through elicitation. How a question travels differs by
// protocol version and transport: see ask-directly.ts and ask-in-rounds.ts.

import type { ElicitRequest } from '@modelcontextprotocol/server';
import { groupBy } from '../base/group-by.ts';
import { type JsonObject, objectOf } from '../base/json.ts';
import { ANSWER_SECONDS, type Verdict } from '../call/confirmation.ts';
import { startDeadline, unlessAborted } from '../call/deadline.ts';
import { createTransferBudget } from '../call/transfer-budget.ts';
import { timedOut } from '../call/transport.ts';
import type { ClientTraits } from './client-traits.ts';
import { REQUEST_BUDGET_BYTES } from './request-body.ts';

export interface SignInOffer {
  url: string;
  message: string;
  /** True once a credential is stored, and false when the sign-in is given up. It never rejects. */
  finished: Promise<boolean>;
}

export interface Asking {
  /** Withdraws the question. */
  signal?: AbortSignal;
  /** The size of the request that is held meanwhile. */
  bytes?: number;
  /** A script keeps its thread while it waits. */
  inScript?: boolean;
}

/** Each is absent where the client lacks that mode of elicitation. */
export interface Person {
  confirm?(message: string, asking: Asking): Promise<Verdict>;
  /** `approved` means that they have signed in. */
  signIn?(offer: SignInOffer, asking: Asking): Promise<Verdict>;
}

export type Question = ElicitRequest['params'];
/** The client's unchecked ElicitResult, or why there is none. */
export type Answer = JsonObject | Exclude<Verdict, 'approved'>;

export interface Channel {
  ask(question: Question, signal: AbortSignal): Promise<Answer>;
  /** Says that what a URL was opened for is done. */
  complete?(elicitationId: string): void;
}

/** A field without a default, since Codex may accept a form that has no field without showing it to anyone. */
const APPROVAL = {
  type: 'object' as const,
  properties: { approve: { type: 'boolean' as const, title: 'Send this request' } },
  required: ['approve'],
};

/** What the limits on open questions count by. */
export interface Origin {
  /** Tells this caller from others. */
  owner: string;
  address?: string;
  /** The size of the client's message, which is held too. */
  bytes: number;
}

export function personOver(channel: Channel, client: ClientTraits, origin: () => Origin): Person {
  async function confirm(message: string, signal: AbortSignal): Promise<Verdict> {
    const answer = await channel.ask({ mode: 'form', message, requestedSchema: APPROVAL }, signal);
    return unlessAccepted(answer) ?? (objectOf(objectOf(answer).content).approve === true ? 'approved' : 'declined');
  }

  async function signIn({ url, message, finished }: SignInOffer, signal: AbortSignal): Promise<Verdict> {
    // 2026-07-28 has dropped the id, but without one Codex fails the whole call.
    const elicitationId = crypto.randomUUID();
    const refusal = unlessAccepted(await channel.ask({ mode: 'url', message, url, elicitationId }, signal));
    if (refusal) return refusal;
    const isDone = await finished;
    channel.complete?.(elicitationId);
    return isDone ? 'approved' : 'cancelled';
  }

  return {
    confirm: client.form ? (message, asking) => whileOpen(origin(), asking, (end) => confirm(message, end)) : undefined,
    signIn: client.url ? (offer, asking) => whileOpen(origin(), asking, (end) => signIn(offer, end)) : undefined,
  };
}

function unlessAccepted(answer: Answer): Verdict | undefined {
  if (typeof answer === 'string') return answer;
  if (answer.action === 'accept') return undefined;
  return answer.action === 'decline' ? 'declined' : 'cancelled';
}

/** Of the whole process, and of one caller. Scripts that wait leave half of the threads to others. */
const MAX_OPEN = { call: { all: 1000, own: 32 }, script: { all: 8, own: 3 } };

interface OpenQuestion extends Origin {
  withdraw(verdict: Verdict): void;
}

const open = { call: new Set<OpenQuestion>(), script: new Set<OpenQuestion>() };
const newLease = createTransferBudget(REQUEST_BUDGET_BYTES, 64 * 1024);
let isStopping = false;

/** For a server that is stopping: no answer could reach it, so calls must not wait for one. */
export function withdrawQuestions(): void {
  isStopping = true;
  for (const question of [...open.call, ...open.script]) question.withdraw('disconnected');
}

/** Whether one more question fits, once another has been withdrawn if that is fair. */
function makeRoom(kind: keyof typeof open, { owner, address }: Origin): boolean {
  const all = [...open[kind]];
  const own = all.filter((question) => question.owner === owner);
  // A 2026-07-28 client need not say that it has given up on a question, so the caller's oldest makes room.
  if (own.length >= MAX_OPEN[kind].own) own[0]?.withdraw('unanswered');
  if (open[kind].size < MAX_OPEN[kind].all) return true;
  // A stranger can pose as many callers, so the address that holds the most gives one up.
  const byAddress = groupBy(all, (question) => question.address);
  const [most = []] = [...byAddress.values()].sort((a, b) => b.length - a.length);
  if (most.length <= (byAddress.get(address)?.length ?? 0) + 1) return false;
  most[0]?.withdraw('busy');
  return true;
}

/** Runs one question within the limits on time, number and memory. */
async function whileOpen(
  origin: Origin,
  { signal, bytes = 0, inScript }: Asking,
  ask: (signal: AbortSignal) => Promise<Verdict>,
): Promise<Verdict> {
  if (isStopping || signal?.aborted) return 'disconnected';
  const kind = inScript ? 'script' : 'call';
  const lease = newLease();
  if (!makeRoom(kind, origin) || !lease.tryAdd(Math.max(bytes, origin.bytes))) return 'busy';

  const controller = new AbortController();
  const deadline = startDeadline(ANSWER_SECONDS, controller.signal);
  let ending: Verdict | undefined;
  const question: OpenQuestion = {
    ...origin,
    withdraw(verdict) {
      ending = verdict;
      open[kind].delete(question);
      controller.abort();
    },
  };
  const disconnect = () => question.withdraw('disconnected');
  open[kind].add(question);
  signal?.addEventListener('abort', disconnect);
  try {
    return await unlessAborted(ask(deadline.signal), deadline.signal);
  } catch {
    // Otherwise the client answered with an error.
    return ending ?? (timedOut(deadline.signal) ? 'unanswered' : 'cancelled');
  } finally {
    open[kind].delete(question);
    signal?.removeEventListener('abort', disconnect);
    deadline.release();
    lease.release();
  }
}
