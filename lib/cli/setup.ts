import { messageOf, UsageError } from '../base/errors.ts';
import { isObject, listOf, objectOf, textOf } from '../base/json.ts';
import { parseWebUrl } from '../base/url.ts';
import type { LockFile } from '../mapping/lock/lock-file.ts';
import { hasLock, lockPathOf, readConfigFile } from '../node/config-file.ts';
import { nameOf } from '../node/credential-bindings.ts';
import { refuseSharedDocumentHeader } from '../node/document-header.ts';
import type { SourceSetup } from '../node/load-source.ts';
import { type ServerOptions, type SourceConfig, sourceOptionsSchema } from '../settings/config.ts';
import { parseSettings, type Settings, SettingsError, settingsSchema } from '../settings/schema.ts';
import type { KeyPath } from '../settings/variables.ts';
import { type Flag, type Flags, flagName, type Invocation, refuseExtra } from './command.ts';
import { loginLine } from './login-line.ts';
import { asUsageError, flagsOf, parseFlagJson, readFlags } from './schema-flags.ts';

function sourceFlag(key: keyof typeof sourceOptionsSchema.shape, value: string): Flag {
  return { value, description: sourceOptionsSchema.shape[key].unwrap().description ?? '' };
}

/** The flags of every command that takes a DOCUMENT. */
export const SOURCE_FLAGS: Record<string, Flags> = {
  Input: {
    config: { value: 'FILE', description: 'A toolwright.yaml, in place of DOCUMENT.' },
    overlay: {
      value: 'FILE',
      repeats: true,
      description: "An OpenAPI Overlay that corrects the document. Several apply in turn, after a config's own.",
    },
    root: sourceFlag('root', 'DIR'),
    settings: { value: 'JSON', description: 'Several settings as one object. Single flags beat it.' },
  },
  TLS: {
    pinnedCertificate: sourceFlag('pinnedCertificate', 'FILE|SHA256'),
    clientCertificate: sourceFlag('clientCertificate', 'FILE'),
    clientKey: sourceFlag('clientKey', 'FILE'),
  },
  Settings: flagsOf(settingsSchema),
};

/** What the command line and the config file say together. */
export interface Setup {
  configPath?: string;
  sources: SourceSetup[];
  lock?: LockFile;
  /** The sources with stand-ins for the config's variables, and the template behind each stand-in. */
  written?: () => { sources: SourceConfig[]; templates: Map<string, string> };
  server: ServerOptions;
  /** The positionals after DOCUMENT. */
  rest: string[];
}

/** `serverKeys` are those that the command reads, if not all. */
export async function readSetup({ positionals, flags }: Invocation, serverKeys?: string[]): Promise<Setup> {
  const chosen = merged(settingsFlag(flags.settings), {
    ...readFlags(settingsSchema, flags),
    ...readFlags(sourceOptionsSchema, flags),
  });
  const withOverlays = (config: SourceConfig): SourceConfig =>
    Array.isArray(flags.overlay) ? { ...config, overlays: [...(config.overlays ?? []), ...flags.overlay] } : config;
  const fromFlags = ({ problems }: SettingsError) => problems.every(({ path }) => String(path[0]) in chosen);

  if (typeof flags.config !== 'string') {
    const [document, ...rest] = positionals;
    if (!document) throw new UsageError('Give a DOCUMENT (a file, a folder, a zip, a URL or -) or --config FILE.');
    refuseConfigAsDocument(document);
    const explain = async (error: SettingsError) => (fromFlags(error) ? asUsageError(error) : error);
    const config = withOverlays({ ...chosen, document });
    const loginCommand = document === '-' ? undefined : () => loginLine(config);
    return { sources: [{ config, explain, loginCommand }], server: {}, rest };
  }

  const isUsed = ([block, ...path]: KeyPath) => {
    if (block === 'sources') return !(path[1] === 'baseUrl' && 'baseUrl' in chosen);
    const key = String(path[0]);
    return flags[key] === undefined && (serverKeys?.includes(key) ?? true);
  };
  const file = await readConfigFile(flags.config, { env: process.env, isUsed });
  const sources = sourcesOf(file, flags.config).map((source, _, all) => ({
    ...source,
    loginCommand: () => {
      const name = all.length > 1 ? nameOf(source) : undefined;
      return loginLine(withOverlays({ ...chosen, document: '' }), String(flags.config), name);
    },
    config: withOverlays(merged(source.config, chosen)),
    explain: async (error: SettingsError) => (fromFlags(error) ? asUsageError(error) : source.explain(error)),
  }));
  const tlsFlag = Object.keys(SOURCE_FLAGS.TLS ?? {}).find((key) => key in chosen);
  if (tlsFlag && sources.length > 1) {
    throw new UsageError(
      `${flagName(tlsFlag)} would apply to every source. Write \`${tlsFlag}\` under one in the config.`,
    );
  }
  refuseSharedDocumentHeader(sources.map(({ config }) => config));
  const written = () => {
    const { config, templates } = file.written();
    return { sources: config.sources.map((source) => merged(source, chosen)), templates };
  };
  const locked = await underLock(sources, flags.config);
  return { ...locked, configPath: flags.config, written, server: file.config.server ?? {}, rest: positionals };
}

/** The flags with which `login` and `logout` narrow what they are for. */
export const SOURCE_CHOICE: Flags = {
  source: { value: 'NAME', description: "Only this one of a config's sources, by its namespace or document." },
  scheme: { value: 'NAME', repeats: true, description: 'Only this security scheme.' },
};

export async function readChosenSources(invocation: Invocation): Promise<SourceSetup[]> {
  const { sources, rest } = await readSetup(invocation, []);
  refuseExtra(rest);
  const { source: name } = invocation.flags;
  const names = (one: SourceSetup) => [nameOf(one), one.writtenDocument];
  const chosen = sources.filter((one) => typeof name !== 'string' || names(one).includes(name));
  if (chosen.length > 0) return chosen;
  throw new UsageError(`There is no source "${name}". There is: ${sources.map(nameOf).join(', ')}.`);
}

export function sourcesOf(file: Awaited<ReturnType<typeof readConfigFile>>, configPath: string): SourceSetup[] {
  return file.config.sources.map((config, index) => ({
    config,
    configPath,
    writtenDocument: textOf(objectOf(listOf(objectOf(file.value).sources)[index]).document),
    home: parseWebUrl(config.document)?.origin,
    explain: ({ problems }) =>
      file.explain(problems.map(({ path, message }) => ({ path: ['sources', index, ...path], message }))),
  }));
}

export async function underLock(sources: SourceSetup[], configPath: string): Promise<Pick<Setup, 'sources' | 'lock'>> {
  if (!hasLock(configPath)) return { sources };
  const { readLock, withLock } = await import('../node/lock.ts');
  const lock = await readLock(lockPathOf(configPath));
  return { sources: withLock(sources, lock), lock };
}

export function refuseConfigAsDocument(document: string): void {
  if (/(^|[\\/])toolwright\.ya?ml$/.test(document)) throw new UsageError(`For a config, write --config ${document}.`);
}

function settingsFlag(text: unknown): Settings {
  if (typeof text !== 'string') return {};
  try {
    return parseSettings(parseFlagJson('settings', text) ?? text);
  } catch (error) {
    throw error instanceof SettingsError ? new UsageError(`--settings: ${messageOf(error)}`) : error;
  }
}

/** Maps are merged by name, so that one `--fixed` does not undo the file's others. All else is replaced. */
function merged<A extends object, B extends object>(under: A, over: B): A & B {
  const entries = Object.entries(over).map(([key, value]) => {
    const old = (under as Record<string, unknown>)[key];
    return [key, isObject(old) && isObject(value) ? { ...old, ...value } : value];
  });
  return { ...under, ...Object.fromEntries(entries) };
}

export const SAMPLE_FLAG: Flag = { description: "Answer from the document's examples and schemas; nothing is sent." };
