import { unwatchFile, watchFile } from 'node:fs';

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
