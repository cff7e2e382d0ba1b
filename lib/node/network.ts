import { once } from '../base/once.ts';
import type { Transport } from '../call/transport.ts';
import type { Log } from '../network/log.ts';

let requestLog: Log | undefined;

/** Turns on the `debug` line for each request of this process. It must come before the first one. */
export function logRequests(log: Log): void {
  requestLog = log;
}

async function logged(transport: Transport): Promise<Transport> {
  return requestLog ? (await import('../network/request-log.ts')).withRequestLog(transport, requestLog) : transport;
}

export function lazyTransport(load: () => Promise<Transport>): Transport {
  const transport = once(load);
  return async (request, context) => (await transport())(request, context);
}

/** The direct network, loaded at the first request and shared by every source and reload. */
export const network = lazyTransport(async () => {
  const [{ createDirectTransport }, { withBudget }, { withDemo }] = await Promise.all([
    import('../network/http-transport.ts'),
    import('../network/budgeted-transport.ts'),
    import('../samples/demo/transport.ts'),
  ]);
  return logged(withDemo(withBudget(createDirectTransport())));
});

/** For downloading a document, which is outside the memory budget that calls' responses share. */
export function documentNetwork(): Transport {
  return lazyTransport(async () => logged((await import('../network/http-transport.ts')).createDirectTransport()));
}
