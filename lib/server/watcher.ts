import { statSync, unwatchFile, watchFile } from 'node:fs';
import type { Log } from '../network/log.ts';

const INTERVAL_MS = 250;
/** Longer than the interval, so that a file that is still growing is not read. */
const SETTLE_MS = 300;

/**
 * Polls the files' status. Unlike change events, that survives an editor's save by rename,
 * Kubernetes' swap of a symlink, and network and container mounts.
 */
export function createWatcher(onChange: () => void): { watch(paths: string[]): void } {
  let watched = new Set<string>();
  let settling: NodeJS.Timeout | undefined;
  const changed = () => {
    clearTimeout(settling);
    settling = setTimeout(onChange, SETTLE_MS);
  };
  return {
    watch(paths) {
      const wanted = new Set(paths);
      for (const path of watched) if (!wanted.has(path)) unwatchFile(path, changed);
      for (const path of wanted) if (!watched.has(path)) watchFile(path, { interval: INTERVAL_MS }, changed);
      watched = wanted;
    },
  };
}

const QUIET_MS = 5000;

function stampOf(path: string): string {
  const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
  return `${ino} ${size} ${mtimeNs} ${ctimeNs}`;
}

/**
 * Half of a config or a document is often valid, and lacks the restrictions of its other half. Nothing in a file says
 * that its writer is done, so wider access must be read twice, with no change to any file in the quiet time between.
 */
export function createQuietTime(log: Log) {
  const waits = new Map<string, { state: string; isOver: boolean; timer: NodeJS.Timeout }>();

  function forget(trigger: string): void {
    clearTimeout(waits.get(trigger)?.timer);
    waits.delete(trigger);
  }

  /** Starts the wait anew unless all is as it was. `readAgain` is called when the wait is over. */
  function hasPassed(trigger: string, changes: string[], files: string[], readAgain: () => void): boolean {
    const state = JSON.stringify([changes, files.map(stampOf)]);
    const known = waits.get(trigger);
    if (known?.state === state) return known.isOver;
    forget(trigger);
    const end = () => {
      wait.isOver = true;
      readAgain();
    };
    const wait = { state, isOver: false, timer: setTimeout(end, QUIET_MS) };
    waits.set(trigger, wait);
    log.info(`a reload would widen access, so it waits for ${QUIET_MS / 1000} s without a change`, { changes });
    return false;
  }

  return { hasPassed, forget };
}
