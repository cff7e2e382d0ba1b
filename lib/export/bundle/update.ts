/** The files that move a bundle to another document. Its config, its overlays and its `.env` are never among them. */
import { PREPARED_FILE } from '../../mcp/prepared-list.ts';
import { LOCK_FILE } from '../../settings/config.ts';
import { schemaFile } from '../config.ts';
import type { ExportFile, ExportSource, Runtime } from '../targets.ts';
import { documentFile, guideFiles, preparedFiles, runtimeFiles, withLockCopied } from './bundle.ts';

export interface BundleUpdate {
  /** What the bundle has served until now. */
  before: ExportSource;
  after: ExportSource;
  lock: string;
  /** Whether the lock now allows more. */
  accepts: boolean;
  /** The paths of the config's overlays, if the config is so plain that a prepared list can stand for it. */
  overlays?: string[];
  /** One of the bundle's files, as it is now. */
  read(path: string): Uint8Array | undefined;
}

/** Those that a person has edited are theirs. */
function guides({ before, after, read }: BundleUpdate): ExportFile[] {
  const written = new Map(guideFiles(before).map(({ path, content }) => [path, content]));
  return guideFiles(after).flatMap(({ path, content }) => {
    const bytes = read(path);
    const text = bytes && new TextDecoder().decode(bytes);
    if (text === undefined) return [];
    if (path === 'Dockerfile') return withLockCopied(text) === text ? [] : { path, content: withLockCopied(text) };
    return text === written.get(path) ? { path, content } : [];
  });
}

/**
 * In the order to write them, so that after each one the bundle starts and serves nothing that was not accepted.
 * A file without content is to be removed.
 */
export function updatedFiles(
  update: BundleUpdate,
  runtime: Runtime,
): (ExportFile | { path: string; content: undefined })[] {
  const { after, accepts, overlays, read } = update;
  const [document, lock] = [documentFile(after), { path: LOCK_FILE, content: update.lock }];
  const reviewed = accepts ? [document, lock] : [lock, document];
  const contentOf = (name: string) => reviewed.find(({ path }) => path === name)?.content ?? read(name) ?? '';
  const [prepared] = overlays ? preparedFiles(after, contentOf, overlays) : [];
  return [
    ...runtimeFiles(runtime),
    // Once the document is replaced, a second run could not tell these from files that were edited.
    ...guides(update),
    ...reviewed,
    prepared ?? { path: PREPARED_FILE, content: undefined },
    schemaFile(),
  ];
}
