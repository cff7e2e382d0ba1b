import { once } from '../base/once.ts';
import { isUrl } from '../base/url.ts';
import type { LockFile } from '../mapping/lock/lock-file.ts';
import { type CallRecord, recordingGateway } from '../mcp/call-records.ts';
import { withdrawQuestions } from '../mcp/person.ts';
import { createLog, type Log } from '../network/log.ts';
import { requireCallersFor } from '../node/caller-rules.ts';
import type { BoundSource } from '../node/credential-bindings.ts';
import { createNodeGateway } from '../node/gateway.ts';
import { type LoadedSource, loadSources, type SourceSetup } from '../node/load-source.ts';
import { logRequests } from '../node/network.ts';
import { findUnsentCredentials } from '../node/unsent-credentials.ts';
import { millisecondsOf, type ServerOptions } from '../settings/config.ts';
import { limitCalls } from './call-limit.ts';
import type { HttpServer } from './http-server.ts';
import { createLiveSources, type LiveSources } from './live-sources.ts';
import type { ReloadOptions } from './reload.ts';
import { drainAtEnd } from './shutdown.ts';
import { startStdio } from './stdio-server.ts';

type ServeOptions = ServerOptions & ReloadOptions & { sample?: boolean; lock?: LockFile };

/** Serves over stdio or HTTP until the process ends. */
export async function serve(setups: SourceSetup[], options: ServeOptions): Promise<never> {
  const log = createLog(options.logLevel);
  if (options.logLevel === 'debug') logRequests(log);
  const http = options.http ? await (await import('./http-server.ts')).prepareHttp(options, log) : undefined;
  const live = await openSources(setups, options, log, http);
  const running = http ? await http.start(live) : startStdio(live, log);
  const stop: typeof running.stop = (timeoutMs) => {
    withdrawQuestions();
    return running.stop(timeoutMs);
  };
  return drainAtEnd({ ...running, stop }, log, options.drainTimeout ? millisecondsOf(options.drainTimeout) : undefined);
}

/** Loads the sources and keeps them current. */
export async function openSources(setups: SourceSetup[], options: ServeOptions, log: Log, http?: HttpServer) {
  const { sample, files } = options;
  const observe = (record: CallRecord) => {
    log.info('call', record);
    http?.observe?.(record);
  };
  // It outlasts reloads.
  const recording = { logPathValues: options.logPathValues, limit: limitCalls(options.rateLimit) };
  const build = (sources: BoundSource[]) => {
    requireCallersFor(sources, { http: Boolean(http), jwksUrl: options.jwksUrl });
    (http?.checkSources ?? refuseRoles)(sources);
    return recordingGateway(createNodeGateway(sources, { sample, files }), observe, recording);
  };
  const mayStartPartly = setups.length > 1 && setups.some(({ config }) => isUrl(config.document));
  const partial = mayStartPartly ? await (await import('./late-sources.ts')).loadAvailable(setups, log) : undefined;
  const live = createLiveSources(partial?.sources ?? (await loadSources(setups)), build, log);
  live.lock = options.lock;
  const late = partial?.keepTrying(live);
  warnOfUnsentCredentials(live, log);

  const reloader = once(async () => (await import('./reload.ts')).createReloader(live, setups, options, log, late));
  if (options.watch || setups.some(({ config }) => config.reloadEvery)) await reloader();
  process.on('SIGHUP', async () => (await reloader()).reload());
  return live;
}

/** Says each thing once, however many reloads it outlasts. */
function warnOfUnsentCredentials(live: LiveSources, log: Log): void {
  const said = new Set<string>();
  const warn = () => {
    const awaited = [...live.unavailable].map(({ setup }) => setup);
    for (const { message, code } of findUnsentCredentials(live.current().sources, process.env, awaited)) {
      if (!said.has(message)) log.warn(message, { code });
      said.add(message);
    }
  };
  warn();
  live.onSwap(warn);
}

function refuseRoles(sources: LoadedSource[]): void {
  if (sources.some(({ config }) => config.roles)) throw new Error('`roles` need --http: stdio has no JWT to read.');
}
