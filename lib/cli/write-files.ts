import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { firstLines } from '../base/wording.ts';
import type { LoadedDocument } from '../document/document.ts';
import { lostOverlays, lostRestrictions } from '../export/lost-restrictions.ts';
import { operatorKeys } from '../export/operator-warnings.ts';
import { OVERLAY_FOLDER } from '../export/overlays/overlay-files.ts';
import type { ExportFile } from '../export/targets.ts';
import { readConfigFile } from '../node/config-file.ts';
import { readOverlays } from '../node/read-document.ts';
import { replaceFiles } from '../node/replace-files.ts';
import { settingsOf } from '../settings/config.ts';
import type { Settings } from '../settings/schema.ts';

interface WriteOptions {
  force: boolean;
  /** Real paths that were read, which not even `force` replaces: an exported document is only part of its source. */
  inputs: string[];
  /** Said in place of the advice to pass --force. */
  advice?: string;
}

/** Writes nothing unless it may write everything. Gives the paths. */
export function writeFiles(folder: string, files: ExportFile[], { force, inputs, advice }: WriteOptions): string[] {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new Error(`Nothing was written: ${folder} is a file, and --out takes a folder.`);
  }
  const placed = files.map((file) => ({ ...file, path: join(folder, file.path) }));
  const existing = placed.map(({ path }) => path).filter((path) => lstatSync(path, { throwIfNoEntry: false }));
  const input = placed.find(({ path, content }) => {
    // A bundle's own overlay may be given again with a new version of the document, and comes out the same.
    const isOverlayAsItIs = () => basename(dirname(path)) === OVERLAY_FOLDER && readFileSync(path, 'utf8') === content;
    return existsSync(path) && inputs.includes(realpathSync(path)) && !isOverlayAsItIs();
  })?.path;
  if (input)
    throw new Error(
      `Nothing was written: ${input} is the document being exported, or a part or overlay of it. Choose another --out.`,
    );
  if (existing.length > 0 && !force) {
    throw new Error(
      `Nothing was written, because these exist: ${existing.join(', ')}. ${advice ?? 'Pass --force to replace them.'}`,
    );
  }
  const directory = existing.find((path) => lstatSync(path).isDirectory());
  if (directory) throw new Error(`Nothing was written: ${directory} is a folder. Move it, or choose another --out.`);
  replaceFiles(placed);
  return placed.map(({ path }) => path);
}

const MAX_LINES = 20;

/** Throws if replacing this config would open up or take down a deployment, which no export could bring back. */
export async function refuseLossyReplacement(
  path: string,
  chosen: Settings,
  { document, overlaid }: LoadedDocument,
): Promise<void> {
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
    lost = [
      ...lostRestrictions(settingsOf(first), chosen, document),
      ...(await lostOverlays(readOverlays(first.overlays), overlaid?.overlays ?? [])),
    ];
  } catch (error) {
    throw unreadable(error);
  }
  if (lost.length === 0) return;

  throw refuse(
    [
      'has restrictions that this export would lose.',
      ...firstLines(lost, MAX_LINES, '.').map((line) => `  ${line}`),
      'To keep them, give them again as flags or with --settings. To change or lift them, do so in that file first.',
    ].join('\n'),
  );
}
