import { lstatSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import { isObject } from '../base/json.ts';
import { pointerTo } from '../base/pointer.ts';
import { isUrl } from '../base/url.ts';
import { decodeText } from '../document/decode.ts';
import { parseText } from '../document/parse.ts';
import { type Config, isConfigText, LOCK_FILE, parseConfig } from '../settings/config.ts';
import { SettingsError, type SettingsProblem } from '../settings/schema.ts';
import { parseUnexpanded } from '../settings/variables.ts';
import { type Expansion, expandConfig } from './config-variables.ts';
import { tlsFileKeys } from './source-tls.ts';

/**
 * Gives the config with its paths made absolute, and `explain`, whose error has each problem's file, line and key.
 * Without an `expansion`, each variable has a stand-in. `written` gives it so in either case, and `value` unchecked.
 */
export async function readConfigFile(path: string, expansion?: Expansion) {
  const { text, value, diagnostics } = await parseFile(path);
  const report = async (problems: { pointer: string; message: string }[]) => {
    const locate = await (await import('../document/locate.ts')).createLocator(text);
    const lines = problems.map(({ pointer, message }) => `${path}, line ${locate(pointer)?.line ?? 1}: ${message}`);
    return new Error(lines.join('\n'));
  };
  const explain = (problems: SettingsProblem[]) =>
    report(
      problems.map((problem) => ({
        pointer: pointerTo(problem.path),
        message: new SettingsError([problem]).message,
      })),
    );

  if (isObject(value) && ('openapi' in value || 'swagger' in value)) {
    throw new UsageError(`${path} is an OpenAPI document. Give it without --config.`);
  }
  // In a config, the loser of two equal keys may be the one that restricts.
  const duplicates = diagnostics.filter(({ code }) => code === 'duplicate-key');
  if (duplicates.length > 0) throw await report(duplicates);
  try {
    const written = () => parseUnexpanded(value);
    const config = expansion ? parseConfig(expandConfig(value, expansion)) : written().config;
    return { config: withAbsolutePaths(config, dirname(resolve(path))), explain, written, value };
  } catch (error) {
    throw error instanceof SettingsError ? await explain(error.problems) : error;
  }
}

async function parseFile(path: string) {
  try {
    const text = decodeText(readFileSync(path));
    return { text, ...(await parseText(text, { isText: isConfigText })) };
  } catch (error) {
    throw new Error(`Cannot read the config ${path}: ${messageOf(error)}`, { cause: error });
  }
}

function withAbsolutePaths(config: Config, directory: string): Config {
  for (const source of config.sources) {
    if (!isUrl(source.document)) source.document = resolve(directory, source.document);
    source.overlays &&= source.overlays.map((path) => (isUrl(path) ? path : resolve(directory, path)));
    source.root &&= resolve(directory, source.root);
    for (const key of tlsFileKeys(source)) source[key] &&= resolve(directory, source[key]);
  }
  if (config.server?.files) config.server.files = resolve(directory, config.server.files);
  return config;
}

export function lockPathOf(configPath: string): string {
  return join(dirname(configPath), LOCK_FILE);
}

/** A link that leads nowhere counts, so that it stops the load and does not open everything. */
export function hasLock(configPath: string): boolean {
  return lstatSync(lockPathOf(configPath), { throwIfNoEntry: false }) !== undefined;
}
