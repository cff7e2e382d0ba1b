import type { CallFacts } from '../call/call-tool.ts';
import { CONFIRMATION_KEY, type Verdict } from '../call/confirmation.ts';
import type { Outcome, ToolResult } from '../call/outcome.ts';
import type { HttpRequest } from '../call/transport.ts';
import type { ScriptCall } from '../discovery/meta-call.ts';
import type { Tool } from '../mapping/catalog.ts';
import type { Caller, CallOptions } from './caller.ts';
import type { Asking } from './person.ts';
import type { ShownTo } from './question-text.ts';

export type Asker = ReturnType<typeof createAsker>;

/** A connection keeps its Caller, so whoever said no is not offered a sign-in at each call. */
const declinedSignIn = new WeakSet<NonNullable<Caller['signIn']>>();

/** Whether nothing was done, for a reason that a credential might cure. */
function mayLackCredential(outcome: Outcome, { wasBarred, confirmation = 'approved' }: CallFacts): boolean {
  if (outcome.kind === 'refused') return !wasBarred && confirmation === 'approved';
  const isDenied = outcome.kind === 'response' && (outcome.status === 401 || outcome.status === 403);
  // The denial may be that of a page which a finished write redirected to.
  return isDenied && (outcome.write === undefined || outcome.write === 'refused');
}

/** What one tools/call asks of the person: approval of its requests, and a sign-in. */
export function createAsker(caller: Caller, { person, signal }: CallOptions, hiding: Omit<ShownTo, 'seesRequests'>) {
  let lastVerdict: Verdict | undefined;
  let signingIn: { ended: Promise<Verdict>; endedAt?: number } | undefined;

  /** A script's clock stands still meanwhile. */
  async function waitFor(script: ScriptCall | undefined, ask: (asking: Asking) => Promise<Verdict>): Promise<Verdict> {
    const resume = script?.pause();
    try {
      return await ask({ signal: script?.signal ?? signal, inScript: script !== undefined });
    } finally {
      resume?.();
    }
  }

  async function confirm(tool: Tool, request: HttpRequest, args: unknown, asking: Asking): Promise<Verdict> {
    const { questionText } = await import('./question-text.ts');
    const message = () => questionText(tool, request, args, { ...hiding, seesRequests: caller.seesRequests });
    if (!caller.confirm)
      return person?.confirm?.(message(), { ...asking, bytes: request.body?.length }) ?? 'unsupported';
    const answer = await caller.confirm(message(), asking.signal);
    if (answer === undefined) return 'cancelled';
    return answer ? 'approved' : 'declined';
  }

  return {
    async approve(tool: Tool, request: HttpRequest, args: unknown, script?: ScriptCall): Promise<Verdict> {
      const verdict = await waitFor(script, (asking) => confirm(tool, request, args, asking));
      // A script that has ended has already reported this request as not sent.
      lastVerdict = script?.signal.aborted ? 'disconnected' : verdict;
      script?.onVerdict(lastVerdict);
      return lastVerdict;
    },

    /** Whether the call should be made again. A script's calls share one sign-in, and none gets a second. */
    async signIn(tool: Tool, outcome: Outcome, facts: CallFacts, script?: ScriptCall): Promise<boolean> {
      const [offerFor, open] = [caller.signIn, person?.signIn];
      if (!offerFor || !open || declinedSignIn.has(offerFor) || !mayLackCredential(outcome, facts)) return false;
      if (facts.startedAt >= (signingIn?.endedAt ?? Number.POSITIVE_INFINITY)) return false;
      const offer = signingIn ? undefined : await offerFor(tool, outcome);
      if (offer) signingIn ??= { ended: waitFor(script, (asking) => open(offer, asking)) };
      if (!signingIn) return false;
      const verdict = await signingIn.ended;
      signingIn.endedAt ??= performance.now();
      if (verdict === 'declined') declinedSignIn.add(offerFor);
      return verdict === 'approved' && !script?.signal.aborted;
    },

    withVerdict(result: ToolResult | undefined): ToolResult | undefined {
      return result && lastVerdict
        ? { ...result, _meta: { ...result._meta, [CONFIRMATION_KEY]: lastVerdict } }
        : result;
    },
  };
}
