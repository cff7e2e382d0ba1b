import { type Outcome, succeeded, type ToolResult } from '../call/outcome.ts';
import type { WriteStatus } from '../call/write-status.ts';
import type { CallOptions, Gateway, GatewayOptions } from '../mcp/gateway.ts';

/** What logs and metrics learn of a call: never an argument, a URL or a body. */
export type CallRecord = {
  tool: string;
  namespace?: string;
  outcome: 'success' | 'http_error' | 'refused' | 'failed' | 'cancelled' | 'unknown_tool';
  status?: number;
  write?: WriteStatus;
  ms: number;
  traceId?: string;
};

type Ending = Omit<CallRecord, 'ms' | 'traceId'>;

/** Makes a gateway that reports each call of an operation, and each tools/call that reached none. */
export function recordingGateway(
  create: (aroundCall: GatewayOptions['aroundCall']) => Gateway,
  observe: (record: CallRecord) => void,
): Gateway {
  function report(ending: Ending, start: number, call: CallOptions | undefined): void {
    const { tool, namespace, outcome, status, write } = ending;
    const ms = Math.round((performance.now() - start) * 100) / 100;
    const traceId = call?.traceHeaders?.traceparent?.split('-')[1];
    observe({ tool, namespace, outcome: call?.signal?.aborted ? 'cancelled' : outcome, status, write, ms, traceId });
  }

  const gateway = create(async ({ name, catalog }, run, context) => {
    const start = performance.now();
    const outcome = await run();
    const status = outcome.kind === 'response' ? outcome.status : undefined;
    const { namespace } = catalog.settings;
    report({ tool: name, namespace, outcome: labelOf(outcome), status, write: outcome.write }, start, context);
    return outcome;
  });

  return {
    ...gateway,
    async call(name, args, caller, options) {
      const start = performance.now();
      let reached = false;
      const onOutcome: CallOptions['onOutcome'] = (tool, outcome) => {
        reached = true;
        options?.onOutcome?.(tool, outcome);
      };
      const { signal, traceHeaders } = options ?? {};
      const result = await gateway.call(name, args, caller, { signal, traceHeaders, onOutcome });
      if (!reached) report(endingOf(name, result), start, options);
      return result;
    },
  };
}

function labelOf(outcome: Outcome): CallRecord['outcome'] {
  if (outcome.kind !== 'response') return outcome.kind;
  return succeeded(outcome) ? 'success' : 'http_error';
}

/** An unknown name is the caller's own text, which would give metrics a label without bound. */
function endingOf(tool: string, result: ToolResult | undefined): Ending {
  if (!result) return { tool: '', outcome: 'unknown_tool' };
  return { tool, outcome: result.isError ? 'refused' : 'success' };
}
