import type { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { environmentCredentials } from '../call/credential-names.ts';
import type { Gateway } from '../mcp/gateway.ts';
import { createServer } from '../mcp/server.ts';
import type { Log } from '../network/log.ts';
import { listDiffers } from './list-change.ts';
import type { LiveSources } from './live-sources.ts';
import type { Running } from './shutdown.ts';
import { createInFlight } from './shutdown.ts';
import { StdioTransport } from './stdio-transport.ts';

export type StdioSources = Pick<LiveSources, 'onSwap'> & { current(): { gateway: Gateway } };

export function startStdio(live: StdioSources, log: Log): Running {
  const calls = createInFlight();
  const tracked = (gateway: Gateway): Gateway => ({
    ...gateway,
    call: (...args) => calls.track(gateway.call(...args)),
  });
  let gateway = tracked(live.current().gateway);
  let server: Server | undefined;
  live.onSwap((now, before) => {
    gateway = tracked(now.gateway);
    if (server?.transport && listDiffers(now, before)) server.sendToolListChanged().catch(onerror);
  });

  const transport = new StdioTransport();
  // Its messages can quote what the client sent.
  const onerror = (error: Error) => log.warn('protocol error', { cause: error.message.slice(0, 60) });
  // Each read of `process.env` is a call into the system.
  const caller = { credentials: environmentCredentials({ ...process.env }), seesRequests: true };
  const connection = serveStdio(
    () => {
      server = createServer(() => gateway, caller);
      return server;
    },
    { transport, onerror },
  );

  return {
    ended: new Promise((resolve) => {
      process.stdin.on('end', resolve).on('error', resolve);
      const { onclose } = transport;
      transport.onclose = () => resolve(onclose?.());
    }),
    async stop(timeoutMs) {
      transport.stopReading();
      const unfinished = await calls.drain(timeoutMs);
      await connection.close();
      await new Promise<void>((resolve) => transport.flush(resolve));
      return unfinished;
    },
  };
}
