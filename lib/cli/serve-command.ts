import { UsageError } from '../base/errors.ts';
import { createLog, type Log } from '../network/log.ts';
import { createNodeGateway } from '../node/gateway.ts';
import { type LoadedSource, loadSources } from '../node/load-source.ts';
import { type CallRecord, recordingGateway } from '../server/call-records.ts';
import type { prepareHttp } from '../server/http-server.ts';
import { createLiveSources, type LiveSources } from '../server/live-sources.ts';
import { drainAtEnd } from '../server/shutdown.ts';
import { startStdio } from '../server/stdio-server.ts';
import { millisecondsOf, type ServerOptions, serverOptionsSchema, sourceOptionsSchema } from '../settings/config.ts';
import { type Command, flagName, type Invocation, refuseExtra } from './command.ts';
import { flagsOf, readFlags } from './schema-flags.ts';
import { readSetup, SAMPLE_FLAG, type Setup, SOURCE_FLAGS } from './setup.ts';

const { root, roles, ...sourceFlags } = flagsOf(sourceOptionsSchema);
const WITH_STDIO = new Set(['http', 'watch', 'files', 'drainTimeout', 'logLevel', 'reloadEvery']);
const SERVER_FLAGS = { ...flagsOf(serverOptionsSchema), ...sourceFlags };

export const command: Command = {
  usage: 'DOCUMENT [options]',
  summary: 'Serves the tools over stdio, or with --http at /mcp.',
  flags: { Options: { sample: SAMPLE_FLAG, ...SERVER_FLAGS }, ...SOURCE_FLAGS },
  examples: [
    'openapi.yaml --base-url http://localhost:8000',
    'openapi.yaml --sample --http --port 8080 --watch',
    'https://api.example.com/openapi.json --reload-every 15m --read-only',
    '--config toolwright.yaml --http --metrics',
  ],
  async run(invocation) {
    const setup = await setupOf(invocation);
    refuseExtra(setup.rest);
    const options = { ...setup.server, ...readFlags(serverOptionsSchema, invocation.flags) };
    checkTransport(setup, options, invocation.flags);
    const log = createLog(options.logLevel);
    const http = options.http ? await (await import('../server/http-server.ts')).prepareHttp(options, log) : undefined;

    const live = await openSources(invocation, setup, options, log, http);
    const running = http ? await http.start(live) : startStdio(live, log);
    return drainAtEnd(running, log, options.drainTimeout ? millisecondsOf(options.drainTimeout) : undefined);
  },
};

/** The sources of a config that has no server options, as an export writes it. */
export async function openConfig(config: string, log: Log): Promise<LiveSources> {
  const invocation = { positionals: [], flags: { config } };
  return openSources(invocation, await setupOf(invocation), {}, log);
}

async function openSources(
  invocation: Invocation,
  setup: Setup,
  options: ServerOptions,
  log: Log,
  http?: Awaited<ReturnType<typeof prepareHttp>>,
): Promise<LiveSources> {
  const observe = (record: CallRecord) => {
    log.info('call', record);
    http?.observe?.(record);
  };
  const sample = invocation.flags.sample === true;
  const live = createLiveSources(
    await loadSources(setup.sources),
    (sources) => {
      (http?.checkSources ?? refuseRoles)(sources);
      return recordingGateway(
        (aroundCall) => createNodeGateway(sources, { sample, files: options.files, aroundCall }),
        observe,
      );
    },
    log,
  );

  const reloader = async () =>
    (await import('../server/reload.ts')).createReloader(
      live,
      { ...options, configPath: setup.configPath, read: () => setupOf(invocation) },
      log,
    );
  let reloading = options.watch || setup.sources.some(({ config }) => config.reloadEvery) ? reloader() : undefined;
  await reloading;
  process.on('SIGHUP', async () => {
    reloading ??= reloader();
    (await reloading).reload();
  });
  return live;
}

/** A server that a control plane fills may start with no source. */
async function setupOf(invocation: Invocation): Promise<Setup> {
  const { positionals, flags } = invocation;
  const startsEmpty = flags.http && process.env.TOOLWRIGHT_ADMIN_TOKEN && !flags.config && positionals.length === 0;
  if (!startsEmpty) return readSetup(invocation);
  const idle = Object.keys(flags).find((key) => key !== 'sample' && !(key in serverOptionsSchema.shape));
  if (idle) throw new UsageError(`${flagName(idle)} needs a DOCUMENT: it does not apply to pushed sources.`);
  return { sources: [], server: {}, rest: [] };
}

function checkTransport({ sources }: Setup, options: ServerOptions, flags: Invocation['flags']): void {
  if (options.http) {
    if (options.files) throw new UsageError('--files would let HTTP callers read this disk, so it needs stdio.');
    return;
  }
  const httpOnly = Object.keys(flags).find((key) => key in SERVER_FLAGS && !WITH_STDIO.has(key));
  if (httpOnly) throw new UsageError(`${flagName(httpOnly)} needs --http.`);
  if (sources.some(({ config }) => config.document === '-')) {
    throw new UsageError('Over stdio, stdin carries the protocol. Give a file or a URL, or add --http.');
  }
}

function refuseRoles(sources: LoadedSource[]): void {
  if (sources.some(({ config }) => config.roles)) throw new Error('`roles` need --http: stdio has no JWT to read.');
}
