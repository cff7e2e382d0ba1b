import { UsageError } from '../base/errors.ts';
import { filterValues } from '../base/json.ts';
import type { Log } from '../network/log.ts';
import { CALLER_RULES } from '../node/caller-rules.ts';
import type { LiveSources } from '../server/live-sources.ts';
import { openSources, serve } from '../server/serve.ts';
import { type ServerOptions, serverOptionsSchema, sourceOptionsSchema } from '../settings/config.ts';
import { type Command, flagName, type Invocation, refuseExtra } from './command.ts';
import { flagsOf, readFlags } from './schema-flags.ts';
import { readSetup, SAMPLE_FLAG, type Setup, SOURCE_FLAGS } from './setup.ts';

const sourceFlags = filterValues(
  flagsOf(sourceOptionsSchema),
  (_, key) => key === 'reloadEvery' || key === 'forwardHeaders' || CALLER_RULES.some((rule) => rule === key),
);
const WITH_STDIO = new Set([
  'http',
  'watch',
  'files',
  'drainTimeout',
  'logLevel',
  'rateLimit',
  'logPathValues',
  'reloadEvery',
]);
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
    'openapi.yaml --http --sign-in --public-url https://tools.example.com/mcp',
  ],
  async run(invocation) {
    const setup = await setupOf(invocation);
    refuseExtra(setup.rest);
    const options = { ...setup.server, ...readFlags(serverOptionsSchema, invocation.flags) };
    checkTransport(setup, options, invocation.flags);
    const [sample, readAgain] = [invocation.flags.sample === true, () => setupOf(invocation)];
    return serve(setup.sources, { ...options, sample, configPath: setup.configPath, lock: setup.lock, readAgain });
  },
};

/** The sources of a config that has no server options, as an export writes it. */
export async function openConfig(config: string, log: Log): Promise<LiveSources> {
  const readAgain = () => readSetup({ positionals: [], flags: { config } });
  const { sources, lock } = await readAgain();
  return openSources(sources, { configPath: config, lock, readAgain }, log);
}

/** A server that a control plane fills may start with no source. */
async function setupOf(invocation: Invocation): Promise<Setup> {
  const { positionals, flags } = invocation;
  const startsEmpty = flags.http && process.env.TOOLWRIGHT_ADMIN_TOKEN && !flags.config && positionals.length === 0;
  if (!startsEmpty) return readSetup(invocation);
  const sourceFlag = Object.keys(flags).find((key) => key !== 'sample' && !(key in serverOptionsSchema.shape));
  if (sourceFlag)
    throw new UsageError(`${flagName(sourceFlag)} needs a DOCUMENT: it does not apply to pushed sources.`);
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
