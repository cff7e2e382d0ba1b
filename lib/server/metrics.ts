import { Counter, collectDefaultMetrics, Histogram, Registry } from 'prom-client';
import { UsageError } from '../base/errors.ts';
import type { CallRecord } from '../mcp/call-records.ts';
import { bearerOf } from '../network/bearer-token.ts';
import { type Access, SERVER_TOKEN, staticToken } from './access.ts';

const METRICS_TOKEN = 'TOOLWRIGHT_METRICS_TOKEN';

export function createMetrics(access: Access) {
  const scraperToken = staticToken(process.env[METRICS_TOKEN] ? METRICS_TOKEN : SERVER_TOKEN);
  if (access.authenticates && !scraperToken) {
    throw new UsageError(`Metrics name tools that roles may hide, so with JWTs or sign-in they need ${METRICS_TOKEN}.`);
  }

  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const calls = new Counter({
    name: 'toolwright_tool_calls_total',
    help: 'Calls of operations, by tool and outcome.',
    labelNames: ['tool', 'outcome'],
    registers: [registry],
  });
  const latency = new Histogram({
    name: 'toolwright_tool_call_duration_seconds',
    help: 'Time from the arguments to the whole upstream response.',
    labelNames: ['tool'],
    buckets: [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 30],
    registers: [registry],
  });

  return {
    observe({ tool, outcome, ms }: CallRecord): void {
      calls.inc({ tool, outcome });
      latency.observe({ tool }, ms / 1000);
    },
    async route(request: Request): Promise<Response> {
      scraperToken?.require(bearerOf(request));
      return new Response(await registry.metrics(), { headers: { 'content-type': registry.contentType } });
    },
  };
}
