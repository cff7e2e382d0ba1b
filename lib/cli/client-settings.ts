import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../base/errors.ts';
import { serverFile } from '../export/clients/launch.ts';
import type { Connection } from '../export/targets.ts';
import { readConfigFile } from '../node/config-file.ts';
import { settingsOf } from '../settings/config.ts';
import type { Settings } from '../settings/schema.ts';

/** These name the credentials, which a client's file does hold. */
const IN_CLIENT_FILE = ['namespace', 'auth'];

/**
 * A client's file only points at an endpoint or a bundle, which has settings of its own. Where those can be read they
 * are used, so that the credentials get the names that the bundle reads.
 */
export async function settingsBehind(connection: Connection | undefined, chosen: Settings) {
  if (!connection || connection.kind === 'serve') return { settings: chosen, warnings: [] };
  const keys = Object.keys(chosen) as (keyof Settings)[];
  const path = connection.kind === 'bundle' && join(dirname(serverFile(connection.serverPath)), 'toolwright.yaml');
  const sources = path && existsSync(path) ? (await readConfigFile(path)).config.sources : [];
  const source = sources.length === 1 ? sources[0] : sources.find(({ namespace }) => namespace === chosen.namespace);
  if (!source) {
    const unsent = keys.filter((key) => !IN_CLIENT_FILE.includes(key)).join(', ');
    const warning = `This file does not carry ${unsent}. The ${connection.kind} serves by its own settings.`;
    return { settings: chosen, warnings: unsent ? [warning] : [] };
  }
  const differing = keys.filter((key) => !isDeepStrictEqual(chosen[key], source[key]));
  if (differing.length > 0) {
    throw new UsageError(
      `The bundle serves by ${path}, which differs in ${differing.join(', ')}. Change it there: a client's file cannot.`,
    );
  }
  return { settings: settingsOf(source), warnings: [] };
}
