/** A config's lock on disk. Only a config that has one loads this. */
import { readFileSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { counted, someOf } from '../base/wording.ts';
import { decodeText } from '../document/decode.ts';
import type { Diagnostic } from '../document/document.ts';
import { OUTLINE_MARK } from '../document/paths.ts';
import type { Catalog, Lock, SkippedOperation } from '../mapping/catalog.ts';
import { type LockFile, NewerLockError, parseLock, recordsFor, type SourceLabel } from '../mapping/lock/lock-file.ts';
import { type LockOptions, publicLocation } from '../mapping/lock/record.ts';
import { createLock } from '../mapping/lock/waiting.ts';
import { PRUNED_MARK } from '../mapping/restrictions/usage.ts';
import type { SourceSetup } from './source-setup.ts';

export async function readLock(path: string): Promise<LockFile> {
  try {
    return await parseLock(decodeText(readFileSync(path)));
  } catch (error) {
    const advice =
      error instanceof NewerLockError
        ? 'Use the Toolwright that wrote it.'
        : 'Restore it, or keep either side of a conflict, and then run `toolwright lock`.';
    throw new Error(`Cannot read the lock ${path}: ${messageOf(error)}\n${advice}`, { cause: error });
  }
}

export function sourceLabel({ config, writtenDocument = config.document }: SourceSetup): SourceLabel {
  return { document: publicLocation(writtenDocument), namespace: config.namespace };
}

/** Gives each of a config's sources its part of the lock. */
export function withLock<T extends SourceSetup>(setups: T[], lock: LockFile): T[] {
  const records = recordsFor(lock, setups.map(sourceLabel));
  return setups.map((setup, index) => ({ ...setup, locked: records[index] }));
}

export function lockOptionsOf({ config, home }: SourceSetup): LockOptions {
  return { roles: config.roles, home };
}

export function lockOf(setup: SourceSetup): Lock | undefined {
  return setup.locked && createLock(setup.locked, lockOptionsOf(setup));
}

function howToAccept({ configPath = 'toolwright.yaml' }: SourceSetup, { document }: Catalog, isOutline: boolean) {
  if (isOutline) return 'run `toolwright update BUNDLE DOCUMENT --accept`';
  const command = `run \`toolwright lock --config ${configPath}\``;
  return document[PRUNED_MARK] ? `${command}, or \`node server.mjs lock\`` : command;
}

/** What waits and how to accept it, and the restrictions that would have stopped the load without a lock. */
export function lockFindings(setup: SourceSetup, catalog: Catalog, earlier?: Catalog): Diagnostic[] {
  const warning = (code: string, message: string) => ({ severity: 'warning' as const, code, message, pointer: '' });
  const isOutline = ({ operation }: SkippedOperation) => operation.source[OUTLINE_MARK] !== undefined;
  const waiting = [false, true].flatMap((outlines) => {
    const group = catalog.skipped.filter((each) => each.cause === 'waiting' && isOutline(each) === outlines);
    if (group.length === 0) return [];
    const names = someOf(group.map(({ operation }) => operation.rawName));
    const advice = howToAccept(setup, catalog, outlines);
    return warning(
      'waiting',
      `The lock withholds ${counted(group.length, 'operation')}: ${names}. To accept, ${advice}.`,
    );
  });
  return [...waiting, ...catalog.unmatched(earlier).map(({ message }) => warning('stale-restriction', message))];
}
