import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { textOf } from '../base/json.ts';
import { isUrl } from '../base/url.ts';
import { zipFiles } from '../export/archive.ts';
import { isFullPath } from '../export/clients/launch.ts';
import { exportTarget } from '../export/export-target.ts';
import { operatorWarnings } from '../export/operator-warnings.ts';
import {
  type Connection,
  ExportError,
  type Exported,
  type ExportOptions,
  isClientTarget,
  needsRuntime,
  TARGETS,
  type Target,
} from '../export/targets.ts';
import { recordSource } from '../mapping/lock/record.ts';
import { lockAsServed } from '../mapping/lock/waiting.ts';
import { PRUNED_MARK } from '../mapping/restrictions/usage.ts';
import { earlyFindings, loadSource } from '../node/load-source.ts';
import { lockOptionsOf } from '../node/lock.ts';
import { replaceFiles } from '../node/replace-files.ts';
import { type SourceConfig, settingsOf } from '../settings/config.ts';
import { bundleFindings, filesFor, readBundle, readRuntime, refuseUnaccepted } from './bundle-folder.ts';
import { bundleVariables, settingsBehind } from './client-settings.ts';
import { type Command, flagName, type Invocation, refuseExtra } from './command.ts';
import { refuseLostVariables, withoutValues } from './export-variables.ts';
import { print, printable, reportFindings } from './run-command.ts';
import { readSetup, SOURCE_FLAGS } from './setup.ts';
import { refuseLossyReplacement, writeFiles } from './write-files.ts';

export const command: Command = {
  usage: 'DOCUMENT --target T --out DIR [--url U [--token-env NAME | --sign-in] | --server-path P] [--force] [options]',
  summary: 'Writes a server that just runs, or a config for a client or a gateway.',
  flags: {
    Options: {
      target: { value: 'T', description: `One of ${TARGETS.join(', ')}.` },
      out: { value: 'DIR', description: 'The folder to write to. It is made if need be.' },
      url: { value: 'U', description: 'For a client: the MCP endpoint to connect to.' },
      tokenEnv: { value: 'NAME', description: "With --url: the client's variable that holds the server's token." },
      signIn: { description: 'With --url: the server signs people in, so the client needs no credential.' },
      serverPath: {
        value: 'P',
        description: "For a client: the bundle's server.mjs. With neither, DOCUMENT must be a URL.",
      },
      arionWebsiteFields: { description: 'For arion: write `tool_disclosure_mode`, as its website does.' },
      force: { description: 'Replace files that exist.' },
    },
    ...SOURCE_FLAGS,
  },
  examples: [
    'openapi.yaml --target bundle --out pets --include tag:pets',
    'openapi.yaml --target cursor --out . --server-path pets/server.mjs',
    'https://api.example.com/openapi.json --target claude-code --out .',
    '--config toolwright.yaml --target codex --out . --url https://example.com/mcp --token-env PETS_TOKEN',
    '--config toolwright.yaml --target arion --out gateway --force',
  ],
  run: (invocation) =>
    run(invocation).catch((error) => {
      throw error instanceof ExportError ? new UsageError(error.message) : error;
    }),
};

const WHERE_TO_SET: Record<Connection['kind'], string> = {
  endpoint: 'Set that on the server.',
  bundle: "Set that in the bundle's toolwright.yaml.",
  serve: "Add that as flags to the config's `args`.",
};

async function run(invocation: Invocation): Promise<number> {
  const { flags } = invocation;
  const target = TARGETS.find((name) => name === flags.target);
  if (!target) throw new UsageError(`Give --target, one of ${TARGETS.join(', ')}.`);
  if (typeof flags.out !== 'string' || flags.out === '') throw new UsageError('Give --out DIR.');
  if (target === 'bundle' && isOwnConfig(invocation, flags.out)) return renew(flags.out, invocation);
  const setup = await readSetup(invocation, []);
  refuseExtra(setup.rest);
  const [only, ...others] = setup.sources;
  const [way, otherWay] = ['tokenEnv', 'signIn'].filter((key) => flags[key]).map(flagName);
  if (otherWay) throw new UsageError(`Give ${way} or ${otherWay}, not both.`);
  if (way && flags.url === undefined) throw new UsageError(`${way} goes with --url.`);
  const signIn = flags.signIn ?? (!flags.tokenEnv && setup.server.signIn);
  const onlyPoints = flags.url !== undefined || flags.serverPath !== undefined;
  if (!only || (others.length > 0 && !onlyPoints)) {
    throw new UsageError(
      "An export holds one source. To serve several, list them in a bundle's toolwright.yaml, and give a client --url or --server-path.",
    );
  }
  const { config: plain, templates } = withoutValues(setup, only.config);
  const options = { ...(await optionsOf(target, { ...flags, signIn }, plain, flags.out)), templates };
  const { settings, warnings } = await settingsBehind(options.connection, settingsOf(plain));
  const source = await loadSource(only);
  const otherSources = (await Promise.all(others.map((other) => loadSource(other)))).map(({ catalog }) => catalog);
  const { document, overlaid } = source.loaded;
  const exported = exportTarget(target, document, settings, {
    ...options,
    otherSources,
    overlaid,
    lock: lockAsServed(source.catalog),
    locked: source.locked,
  });
  refuseLostVariables(target, exported, templates.has(plain.document) ? document : undefined);
  const files = exported.packedAs ? [{ path: exported.packedAs, content: zipFiles(exported.files) }] : exported.files;
  const config = files.find(({ path }) => path === 'toolwright.yaml');
  if (config) await refuseLossyReplacement(join(flags.out, config.path), settings, source.loaded);
  if (target === 'bundle' && flags.force && !source.locked) await refuseUnaccepted(flags.out, source);
  const advice = isClientTarget(target)
    ? 'Export to another --out and merge by hand: --force replaces the whole file, with any other servers in it.'
    : undefined;
  const inputs = [
    ...(source.loaded.files ?? []),
    ...(only.config.overlays ?? []).map((path) => (existsSync(path) ? realpathSync(path) : path)),
  ];
  print(writeFiles(flags.out, files, { force: flags.force === true, inputs, advice }).join('\n'));
  reportFindings(earlyFindings(source));
  // The config of a server that a client only points at is that server's own, so its keys are not lost.
  const remedy = options.connection && WHERE_TO_SET[options.connection.kind];
  const lost = onlyPoints && setup.configPath ? [] : operatorWarnings(source.config, setup.server, remedy);
  advise(exported, others.length > 0 ? [] : [...warnings, ...lost]);
  return 0;
}

function isOwnConfig({ flags: { config } }: Invocation, out: string): boolean {
  const isBundle = existsSync(join(out, 'server.mjs'));
  return isBundle && typeof config === 'string' && resolve(config) === resolve(out, 'toolwright.yaml');
}

/** Exports a bundle over itself: it gets today's server and follows its config, which stays as it is. */
async function renew(folder: string, { positionals, flags }: Invocation): Promise<number> {
  refuseExtra(positionals);
  const setting = Object.keys(flags).find((key) => !['config', 'target', 'out', 'force'].includes(key));
  if (setting) throw new UsageError(`The bundle keeps its own config. Write ${flagName(setting)} there as a setting.`);
  if (!flags.force)
    throw new Error("Nothing was written, because the bundle's files exist. Pass --force to replace them.");
  const bundle = await readBundle(folder);
  if (!bundle.catalog.document[PRUNED_MARK]) {
    throw new Error(`Nothing was written: ${bundle.documentPath} is a whole document. Choose another --out.`);
  }
  const { catalog, loaded, ...source } = await loadSource(bundle.setup);
  const record = recordSource(catalog, lockOptionsOf(source), source.locked);
  const files = await filesFor(bundle, { catalog, record, overlaid: loaded.overlaid, accepts: false });
  replaceFiles(files);
  print(files.flatMap(({ path, content }) => (content === undefined ? [] : path)).join('\n'));
  reportFindings(bundleFindings({ ...source, catalog, loaded }));
  return 0;
}

async function optionsOf(
  target: Target,
  flags: Invocation['flags'],
  { document, root, overlays }: SourceConfig,
  out: string,
): Promise<ExportOptions> {
  if (isClientTarget(target)) return { connection: await connectionOf(flags, document, overlays) };
  if (flags.url !== undefined || flags.serverPath !== undefined) {
    throw new UsageError(`--url and --server-path are for client targets, not for ${target}.`);
  }
  if (needsRuntime(target)) return { runtime: readRuntime() };
  return {
    documentLocation: locationFrom(out, document),
    overlayLocations: overlays?.flatMap((path) => locationFrom(out, path) ?? []),
    rootLocation: root && (locationFrom(out, root) || '.'),
    arionWebsiteFields: flags.arionWebsiteFields === true,
  };
}

async function connectionOf(
  { url, serverPath, tokenEnv, signIn }: Invocation['flags'],
  document: string,
  overlays?: string[],
): Promise<Connection> {
  if (url !== undefined && serverPath !== undefined) throw new UsageError('Give --url or --server-path, not both.');
  if (typeof url === 'string')
    return { kind: 'endpoint', url, signIn: signIn === true, tokenVariable: textOf(tokenEnv) };
  if (typeof serverPath === 'string') {
    const path = isFullPath(serverPath) ? serverPath : resolve(serverPath);
    return { kind: 'bundle', serverPath: path, variables: await bundleVariables(path) };
  }
  if (isUrl(document))
    return { kind: 'serve', documentUrl: document, overlayPaths: overlays?.map((path) => resolve(path)) };
  throw new UsageError('A client needs --url (an endpoint), --server-path (a bundle), or a DOCUMENT that is a URL.');
}

/** A config names its document relative to itself. */
function locationFrom(out: string, document: string): string | undefined {
  if (document === '-') return undefined;
  return isUrl(document) ? document : relative(out, document).replaceAll(sep, '/');
}

function advise({ warnings, steps, command, installLink }: Exported, moreWarnings: string[]): void {
  const lines = [
    ...[...warnings, ...moreWarnings].map((warning) => `warning: ${warning}`),
    ...steps,
    ...(command ? [`Or run: ${command}`] : []),
    ...(installLink ? [`Or open: ${installLink}`] : []),
  ];
  process.stderr.write(`${printable(lines.join('\n'))}\n`);
}
