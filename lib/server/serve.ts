import { once } from '../base/once.ts';
import { createLog, type Log } from '../network/log.ts';
import type { BoundSource } from '../node/credential-bindings.ts';
import { createNodeGateway } from '../node/gateway.ts';
import { type LoadedSource, loadSources, type SourceSetup } from '../node/load-source.ts';
import { logRequests } from '../node/network.ts';
import { millisecondsOf, type ServerOptions } from '../settings/config.ts';
import { type CallRecord, recordingGateway } from './call-records.ts';
import type { HttpServer } from './http-server.ts';
import { createLiveSources } from './live-sources.ts';
import type { ReloadOptions } from './reload.ts';
import { drainAtEnd } from './shutdown.ts';
import { startStdio } from './stdio-server.ts';

type ServeOptions = ServerOptions & ReloadOptions & { sample?: boolean };

/** Serves over stdio or HTTP until the process ends. */
export async function serve(setups: SourceSetup[], options: ServeOptions): Promise<never> {
  const log = createLog(options.logLevel);
  if (options.logLevel === 'debug') logRequests(log);
  const http = options.http ? await (await import('./http-server.ts')).prepareHttp(options, log) : undefined;
  const live = await openSources(setups, options, log, http);
  const running = http ? await http.start(live) : startStdio(live, log);
  return drainAtEnd(running, log, options.drainTimeout ? millisecondsOf(options.drainTimeout) : undefined);
}

/** Loads the sources and keeps them current. */
export async function openSources(setups: SourceSetup[], options: ServeOptions, log: Log, http?: HttpServer) {
  const { sample, files } = options;
  const observe = (record: CallRecord) => {
    log.info('call', record);
    http?.observe?.(record);
  };
  const build = (sources: BoundSource[]) => {
    (http?.checkRoles ?? refuseRoles)(sources);
    return recordingGateway((aroundCall) => createNodeGateway(sources, { sample, files, aroundCall }), observe);
  };
  const live = createLiveSources(await loadSources(setups), build, log);

  const reloader = once(async () => (await import('./reload.ts')).createReloader(live, options, log));
  if (options.watch || setups.some(({ config }) => config.reloadEvery)) await reloader();
  process.on('SIGHUP', async () => (await reloader()).reload());
  return live;
}

function refuseRoles(sources: LoadedSource[]): void {
  if (sources.some(({ config }) => config.roles)) throw new Error('`roles` need --http: stdio has no JWT to read.');
}
