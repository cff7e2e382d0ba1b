import { existsSync } from 'node:fs';
import { type RequestListener, Server } from 'node:http';
import { join } from 'node:path';
import { causeOf } from '../mcp/problem.ts';
import { createLog, type Log } from '../network/log.ts';
import { listen } from '../network/node-server.ts';
import type { LaunchParameter } from './api-types.ts';
import { readEnvironment } from './environment.ts';
import { createHosting } from './hosting.ts';

const LAUNCH: LaunchParameter = 'launch';

interface Page {
  /** The directory of the Next.js app. */
  root: string;
  dev: boolean;
}

interface PlaygroundOptions {
  host: string;
  port: number;
  allowHosts: string[];
  /** Without it, only /api and /mcp are served. */
  page?: Page;
}

export async function startPlayground(options: PlaygroundOptions, env = process.env) {
  const { host, port, page } = options;
  const environment = readEnvironment(env);
  const { publicUrl, databaseUrl, dataDirectory, allowHosts } = environment;
  allowHosts.push(...options.allowHosts);
  const log = createLog(environment.logLevel);
  const pages = page ? await startNext(page, log) : noPage;
  const hosting = createHosting({ environment, log, host, dev: page?.dev, pages });
  const server = await listen(hosting.listener, { host, port }).catch(async (error) => {
    await hosting.close();
    throw error;
  });

  log.info('started', { listening: server.origin, storage: databaseUrl ? 'PostgreSQL' : dataDirectory, allowHosts });
  const local = ['127.0.0.1', '0.0.0.0', '::'].includes(host) ? `http://localhost:${server.port}` : server.origin;
  return {
    /** What to open: on a local server it holds the launch token. */
    address: publicUrl?.href ?? `${local}/?${LAUNCH}=${hosting.launchToken}`,
    log,
    async stop(timeoutMs: number): Promise<number> {
      const draining = server.close(timeoutMs);
      // The development mode's WebSocket never drains.
      if (!page?.dev) await draining;
      return hosting.close();
    },
  };
}

const noPage: RequestListener = (_, outgoing) => outgoing.writeHead(404).end('This server has no page.\n');

async function startNext({ root, dev }: Page, log: Log): Promise<RequestListener> {
  if (!dev && !existsSync(join(root, '.next', 'BUILD_ID'))) {
    throw new Error(`The page has not been built. Run \`npm run build\` in ${root}, or pass --dev.`);
  }
  process.env.NEXT_TELEMETRY_DISABLED ??= '1';
  const { default: next } = await import('next');
  // Next takes over a server's upgrade requests, and leaves those of Java's client (h2c) hanging. Only its development
  // mode needs them, so a build is given a server that never listens.
  const app = next({ dir: root, dev, quiet: !dev, httpServer: dev ? undefined : new Server() });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (incoming, outgoing) =>
    handle(incoming, outgoing).catch((error) => {
      log.error('page failed', { error: causeOf(error) });
      outgoing.destroy();
    });
}
