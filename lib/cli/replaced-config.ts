import { existsSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { lostRestrictions } from '../export/lost-restrictions.ts';
import { operatorKeys } from '../export/operator-warnings.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { readConfigFile } from '../node/config-file.ts';
import { settingsOf } from '../settings/config.ts';

const MAX_LINES = 20;

/** Throws if replacing this config would open up or take down a deployment, which no export could bring back. */
export async function refuseLossyReplacement(path: string, catalog: Catalog): Promise<void> {
  if (!existsSync(path)) return;
  const refuse = (why: string) => new Error(`Nothing was written: ${path} ${why}`);
  const unreadable = (error: unknown) =>
    refuse(
      `cannot be read, so what replacing it would lose is unknown.\n${messageOf(error)}\nCorrect it, move it aside, or choose another --out.`,
    );
  const { config } = await readConfigFile(path).catch((error) => Promise.reject(unreadable(error)));
  const [first, ...others] = config.sources;
  if (!first) return;
  const keys = [...(others.length > 0 ? ['further sources'] : []), ...operatorKeys(first, config.server)];
  if (keys.length > 0)
    throw refuse(`has ${keys.join(', ')}, which an export would drop. Move it aside, or choose another --out.`);

  let lost: string[];
  try {
    lost = lostRestrictions(settingsOf(first), catalog);
  } catch (error) {
    throw unreadable(error);
  }
  if (lost.length === 0) return;
  const more = lost.length > MAX_LINES ? [`... and ${lost.length - MAX_LINES} more.`] : [];
  throw refuse(
    [
      'has restrictions that this export would lose.',
      ...[...lost.slice(0, MAX_LINES), ...more].map((line) => `  ${line}`),
      'To keep them, give them again as flags or with --settings. To lift them, delete them from that file first.',
    ].join('\n'),
  );
}
