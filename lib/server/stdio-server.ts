import type { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { once } from '../base/once.ts';
import type { Caller, Gateway } from '../mcp/gateway.ts';
import { withdrawQuestions } from '../mcp/person.ts';
import { createServer } from '../mcp/server.ts';
import type { Log } from '../network/log.ts';
import { serverCredentials } from '../sign-in/local/server-credentials.ts';
import { listDiffers } from './list-change.ts';
import type { LiveSources } from './live-sources.ts';
import type { Running } from './shutdown.ts';
import { createInFlight } from './shutdown.ts';
import { StdioTransport } from './stdio-transport.ts';

/** With `opened`, the gateway only stands in until the real sources are there. */
export type StdioSources =
  LiveSources | (Pick<LiveSources, 'onSwap'> & { current(): { gateway: Gateway }; opened(): Promise<LiveSources> });

/** Long enough for a client to connect and list, and far less than a model takes to make its first call. */
export const AFTER_START_MS = 300;

export function startStdio(live: StdioSources, log: Log): Running {
  const credentials = serverCredentials();
  const caller: Caller = {
    credentials,
    seesRequests: true,
    signIn: async (...call) => (await import('../sign-in/local/offer.ts')).offerSignIn(await logins(), caller, ...call),
  };
  // Only calls need the person's logins, so the start does not wait for them.
  const logins = once(async () => {
    const sources = 'opened' in live ? await live.opened() : live;
    const { storedLogins, logLogins } = await import('../sign-in/local/stored-logins.ts');
    Object.assign(credentials, storedLogins(sources.sourceOf));
    logLogins(sources.current().sources, log);
    return sources.sourceOf;
  });
  setTimeout(logins, AFTER_START_MS).unref();

  const calls = createInFlight();
  const tracked = (gateway: Gateway): Gateway => ({
    ...gateway,
    call: (...args) => calls.track(logins().then(() => gateway.call(...args))),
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
      withdrawQuestions();
      transport.stopReading();
      const unfinished = await calls.drain(timeoutMs);
      await connection.close();
      await new Promise<void>((resolve) => transport.flush(resolve));
      return unfinished;
    },
  };
}
