import { statSync, unwatchFile, watchFile } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { isUrl } from '../base/url.ts';
import type { Log } from '../network/log.ts';
import { lockPathOf } from '../node/config-file.ts';
import { byIdentity, identityOf } from '../node/credential-bindings.ts';
import { type LoadedSource, loadSource, type SourceSetup } from '../node/load-source.ts';
import { tlsFileKeys } from '../node/source-tls.ts';
import { millisecondsOf } from '../settings/config.ts';
import type { LateSources } from './late-sources.ts';
import { followLock } from './live-lock.ts';
import type { LiveSources, SourcesUpdate } from './live-sources.ts';

export interface ReloadOptions {
  watch?: boolean;
  configPath?: string;
  readAgain(): Promise<{ sources: SourceSetup[] }>;
}

/** Starts the watching and polling that are configured. `reload` reads the config and every document again. */
export function createReloader(
  live: LiveSources,
  setups: SourceSetup[],
  options: ReloadOptions,
  log: Log,
  late?: LateSources,
) {
  const lock = followLock(live, options.configPath, setups, log);
  const timers = new Map<string, NodeJS.Timeout>();
  const quiet = createQuietTime(log);
  const watcher = options.watch ? createWatcher(reload) : undefined;
  const isPushed = ({ config }: Pick<SourceSetup, 'config'>) => live.adminOwned.has(config.namespace);

  /** `trigger` is a source's identity, or empty for the whole config. `again` reads the same once more. */
  async function attempt(trigger: string, next: SourcesUpdate, again: () => void) {
    let isHeld = false;
    try {
      await live.update(next, (changes, sources) => {
        isHeld = !quiet.hasPassed(trigger, changes, filesOf(sources), again);
        return !isHeld;
      });
    } catch (error) {
      log.error('reload failed; the old tools keep serving', { cause: messageOf(error) });
    }
    if (!isHeld) quiet.forget(trigger);
    schedule();
  }

  function filesOf(sources: LoadedSource[]): string[] {
    const documents = sources.flatMap(({ config, loaded }) =>
      isPushed({ config }) || isUrl(config.document) || config.document === '-'
        ? []
        : [config.document, ...(loaded.files ?? [])],
    );
    const certificates = sources.flatMap(({ config }) => tlsFileKeys(config).flatMap((key) => config[key] ?? []));
    const overlays = sources.flatMap(({ config }) => config.overlays ?? []);
    return [
      ...(options.configPath ? [options.configPath, lockPathOf(options.configPath)] : []),
      ...documents,
      ...overlays,
      ...certificates,
    ];
  }

  async function readAll(sources: LoadedSource[]): Promise<LoadedSource[]> {
    const configured = await lock.read((await options.readAgain()).sources);
    for (const { config } of configured.filter(isPushed)) {
      log.warn('the admin API has taken over this source until the server restarts', { namespace: config.namespace });
    }
    const earlier = byIdentity(sources);
    // One host that is down must not hold back a new restriction, on its own source or on another.
    const keepLast = ({ message }: Error) =>
      log.error('download failed; the last document is kept', { cause: message });
    const load = (setup: SourceSetup) => loadSource(setup, earlier.get(identityOf(setup)), keepLast);
    const own = configured.filter((setup) => !isPushed(setup));
    const missing = own.filter((setup) => late?.isLate(setup));
    const loaded = await Promise.all(own.filter((setup) => !missing.includes(setup)).map(load));
    late?.follow(own, missing, QUIET_MS);
    return [...loaded, ...(await Promise.all(sources.filter(isPushed).map(lock.apply)))];
  }

  function reload(): Promise<void> {
    return attempt('', readAll, reload);
  }

  function poll(identity: string): Promise<void> {
    const due = (source: LoadedSource) => identityOf(source) === identity && !isPushed(source);
    const readOne = async (sources: LoadedSource[]) => {
      try {
        await lock.read();
        const held = await Promise.all(sources.map(lock.apply));
        return await Promise.all(held.map((source) => (due(source) ? loadSource(source, source) : source)));
      } finally {
        // Only now may the next poll be set, so that a slow server never has two waiting.
        clearTimeout(timers.get(identity));
        timers.delete(identity);
      }
    };
    return attempt(identity, readOne, () => poll(identity));
  }

  /** Watches the files, and sets the next poll of each source that has none. */
  function schedule(): void {
    const { sources } = live.current();
    watcher?.watch(filesOf(sources));
    for (const source of sources) {
      const [identity, every] = [identityOf(source), source.config.reloadEvery];
      if (every && !timers.has(identity)) timers.set(identity, setTimeout(poll, millisecondsOf(every), identity));
    }
  }

  schedule();
  if (late) live.onSwap(schedule);
  return { reload };
}

const INTERVAL_MS = 250;
/** Longer than the interval, so that a file that is still growing is not read. */
const SETTLE_MS = 300;

/**
 * Polls the files' status. Unlike change events, that survives an editor's save by rename,
 * Kubernetes' swap of a symlink, and network and container mounts.
 */
function createWatcher(onChange: () => void): { watch(paths: string[]): void } {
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
  const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true, throwIfNoEntry: false }) ?? {};
  return `${ino} ${size} ${mtimeNs} ${ctimeNs}`;
}

/**
 * Half of a config or a document is often valid, and lacks the restrictions of its other half. Nothing in a file says
 * that its writer is done, so wider access must be read twice, with no change to any file in the quiet time between.
 */
function createQuietTime(log: Log) {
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
