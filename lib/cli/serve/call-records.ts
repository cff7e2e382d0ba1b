import type { Outcome } from '../../call/outcome.ts';
import type { GatewayOptions } from '../../mcp/gateway.ts';

/** What logs and metrics learn of a call: never an argument, a URL or a body. */
export type CallRecord = {
  tool: string;
  namespace: string | undefined;
  outcome: 'success' | 'http_error' | 'refused' | 'failed' | 'cancelled';
  status: number | undefined;
  ms: number;
  traceId: string | undefined;
};

export function recordCalls(observers: ((record: CallRecord) => void)[]): GatewayOptions['aroundCall'] {
  return async (tool, run, { signal, traceHeaders }) => {
    const start = performance.now();
    const outcome = await run();
    const record: CallRecord = {
      tool: tool.name,
      namespace: tool.catalog.settings.namespace,
      outcome: signal?.aborted ? 'cancelled' : labelOf(outcome),
      status: outcome.kind === 'response' ? outcome.status : undefined,
      ms: Math.round((performance.now() - start) * 100) / 100,
      traceId: traceHeaders?.traceparent?.split('-')[1],
    };
    for (const observe of observers) observe(record);
    return outcome;
  };
}

function labelOf(outcome: Outcome): CallRecord['outcome'] {
  if (outcome.kind !== 'response') return outcome.kind;
  return outcome.status < 400 ? 'success' : 'http_error';
}
