import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../base/errors.ts';
import { isUrl } from '../base/url.ts';
import { DOCUMENT_HEADER, sourceVariable } from '../call/credential-names.ts';
import { serverFile } from '../export/clients/launch.ts';
import type { Connection } from '../export/targets.ts';
import { readConfigFile } from '../node/config-file.ts';
import { KEY_PASSPHRASE } from '../node/source-tls.ts';
import { settingsOf } from '../settings/config.ts';
import type { Settings } from '../settings/schema.ts';
import { mapExpandable, variablesIn } from '../settings/variables.ts';

/** These name the credentials, which a client's file does hold. */
const IN_CLIENT_FILE = ['namespace', 'auth'];

/** The config of a bundle that is on this machine. */
async function readBundle(serverPath: string) {
  const path = join(dirname(serverFile(serverPath)), 'toolwright.yaml');
  return existsSync(path) ? { path, ...(await readConfigFile(path)) } : undefined;
}

/** What a bundle reads from the environment besides credentials. Some clients pass on only what their config names. */
export async function bundleVariables(serverPath: string): Promise<string[]> {
  const { value, config } = (await readBundle(serverPath)) ?? {};
  const names: string[] = [];
  mapExpandable(value, (text) => names.push(...variablesIn(text)));
  for (const source of config?.sources ?? []) {
    if (isUrl(source.document)) names.push(sourceVariable(DOCUMENT_HEADER, source));
    if (source.clientCertificate) names.push(sourceVariable(KEY_PASSPHRASE, source));
  }
  return names;
}

/**
 * A client's file only points at an endpoint or a bundle, which has settings of its own. Where those can be read they
 * are used, so that the credentials get the names that the bundle reads.
 */
export async function settingsBehind(connection: Connection | undefined, chosen: Settings) {
  if (!connection || connection.kind === 'serve') return { settings: chosen, warnings: [] };
  const keys = Object.keys(chosen) as (keyof Settings)[];
  const { path, config } = (connection.kind === 'bundle' && (await readBundle(connection.serverPath))) || {};
  const sources = config?.sources ?? [];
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
