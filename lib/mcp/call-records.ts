import { printExact } from '../base/exact-json.ts';
import { headOf } from '../base/text.ts';
import { withoutQueryOrFragment } from '../base/url.ts';
import { REDACTED } from '../call/auth/authorization.ts';
import type { CallFacts } from '../call/call-tool.ts';
import type { Verdict } from '../call/confirmation.ts';
import { type Outcome, succeeded, type ToolResult } from '../call/outcome.ts';
import type { WriteStatus } from '../call/write-status.ts';
import type { Tool } from '../mapping/catalog.ts';
import { looksLikeCredential } from '../settings/credential-names.ts';
import { callerKey } from './caller.ts';
import type { CallOptions, Gateway } from './gateway.ts';

/** What logs and metrics learn of a call: never a secret, a query or a body. Only `tool` and `outcome` are bounded sets. */
export type CallRecord = {
  tool: string;
  namespace?: string;
  outcome: 'success' | 'http_error' | 'refused' | 'rate_limited' | 'failed' | 'cancelled' | 'unknown_tool';
  status?: number;
  write?: WriteStatus;
  /** Without the time that a person took to approve it. */
  ms: number;
  traceId?: string;
  subject?: string;
  client?: string;
  credential?: 'caller' | 'server' | 'none';
  method?: string;
  route?: string;
  pathValues?: Record<string, string>;
  confirmation?: Verdict;
};

export interface RecordingOptions {
  logPathValues?: boolean;
  /** Counts one call of the caller with this key, and gives the refusal if that is one too many. */
  limit?: (key: string) => string | undefined;
}

const MAX_SUBJECT_CHARS = 256;
const MAX_VALUE_CHARS = 200;

function bounded(text: string | undefined, most: number): string | undefined {
  return text !== undefined && text.length > most ? `${headOf(text, most - 1)}…` : text;
}

/** Makes a gateway that reports each call of an operation, and each tools/call that reached none. */
export function recordingGateway(
  gateway: Gateway,
  observe: (record: CallRecord) => void,
  { logPathValues, limit }: RecordingOptions = {},
): Gateway {
  return {
    ...gateway,
    async call(name, args, caller, options = {}) {
      const start = performance.now();
      const identity = caller?.identity;
      let [reached, isLimited] = [false, false];

      function report(tool: string, ending: CallRecord['outcome'], since: number, operation?: Reached): void {
        const { outcome, facts, tool: called } = operation ?? {};
        observe({
          tool,
          namespace: called?.catalog.settings.namespace,
          outcome: options.signal?.aborted ? 'cancelled' : ending,
          status: outcome?.kind === 'response' ? outcome.status : undefined,
          write: outcome?.write,
          ms: Math.round((performance.now() - since - (facts?.waitedMs ?? 0)) * 100) / 100,
          traceId: options.traceHeaders?.traceparent?.split('-')[1],
          subject: bounded(identity?.subject, MAX_SUBJECT_CHARS),
          client: bounded(identity?.client ?? options.clientName, MAX_VALUE_CHARS),
          credential: facts && (facts.credential ?? 'none'),
          method: called?.operation.method,
          route: called && withoutQueryOrFragment(called.operation.path),
          pathValues: logPathValues && operation ? pathValuesOf(operation) : undefined,
          confirmation: facts?.confirmation,
        });
      }

      const onOutcome: CallOptions['onOutcome'] = (tool, outcome, facts) => {
        reached = true;
        const ending = facts.wasBarred && isLimited ? 'rate_limited' : labelOf(outcome);
        report(tool.name, ending, facts.startedAt, { tool, outcome, facts });
        options.onOutcome?.(tool, outcome, facts);
      };
      const bar = () => {
        const refusal = limit?.(callerKey(identity, options.headers, caller?.headerNames));
        isLimited ||= refusal !== undefined;
        return refusal ?? options.bar?.();
      };
      const result = await gateway.call(name, args, caller, { ...options, onOutcome, bar });
      // An unknown name is the caller's own text, which would give metrics a label without bound.
      if (!reached) report(result ? name : '', endingOf(result, isLimited), start);
      return result;
    },
  };
}

interface Reached {
  tool: Tool;
  outcome: Outcome;
  facts: CallFacts;
}

function labelOf(outcome: Outcome): CallRecord['outcome'] {
  if (outcome.kind !== 'response') return outcome.kind;
  return succeeded(outcome) ? 'success' : 'http_error';
}

function endingOf(result: ToolResult | undefined, isLimited: boolean): CallRecord['outcome'] {
  if (!result) return 'unknown_tool';
  if (isLimited) return 'rate_limited';
  return result.isError ? 'refused' : 'success';
}

/** Those that the caller gave. Some APIs take a key in the path. */
function pathValuesOf({ tool, facts }: Reached): CallRecord['pathValues'] {
  const entries = tool.plan().parameters.flatMap(({ name, in: place, value }) => {
    const given = place === 'path' && value.from === 'argument' ? facts.args?.get(value.argument) : undefined;
    if (given === undefined) return [];
    const text = typeof given === 'string' ? given : printExact(given);
    return [
      [name, looksLikeCredential(name, { onWire: true, value: text }) ? REDACTED : bounded(text, MAX_VALUE_CHARS)],
    ];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
