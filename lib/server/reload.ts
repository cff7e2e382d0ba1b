import { messageOf } from '../base/errors.ts';
import type { Log } from '../network/log.ts';
import { isUrl } from '../node/config-file.ts';
import { byIdentity, identityOf } from '../node/credential-bindings.ts';
import { type LoadedSource, loadSource, type SourceSetup } from '../node/load-source.ts';
import { millisecondsOf } from '../settings/config.ts';
import type { LiveSources } from './live-sources.ts';
import { createQuietTime, createWatcher } from './watcher.ts';

interface ReloadOptions {
  watch?: boolean;
  configPath?: string;
  read(): Promise<{ sources: SourceSetup[] }>;
}

/** Starts the watching and polling that are configured. `reload` reads the config and every document again. */
export function createReloader(live: LiveSources, options: ReloadOptions, log: Log) {
  const timers = new Map<string, NodeJS.Timeout>();
  const quiet = createQuietTime(log);
  const watcher = options.watch ? createWatcher(reload) : undefined;
  const isPushed = ({ config }: Pick<SourceSetup, 'config'>) => live.adminOwned.has(config.namespace);

  /** `trigger` is a source's identity, or empty for the whole config. `again` reads the same once more. */
  async function attempt(trigger: string, next: Parameters<LiveSources['update']>[0], again: () => void) {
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
    arm();
  }

  function filesOf(sources: LoadedSource[]): string[] {
    const documents = sources.flatMap(({ config, loaded }) =>
      isPushed({ config }) || isUrl(config.document) || config.document === '-'
        ? []
        : [config.document, ...(loaded.files ?? [])],
    );
    return options.configPath ? [options.configPath, ...documents] : documents;
  }

  async function readAll(sources: LoadedSource[]): Promise<LoadedSource[]> {
    const configured = (await options.read()).sources;
    for (const { config } of configured.filter(isPushed)) {
      log.warn('the admin API has taken over this source until the server restarts', { namespace: config.namespace });
    }
    const earlier = byIdentity(sources);
    const load = (setup: SourceSetup) => loadSource(setup, earlier.get(identityOf(setup)));
    return [
      ...(await Promise.all(configured.filter((setup) => !isPushed(setup)).map(load))),
      ...sources.filter(isPushed),
    ];
  }

  function reload(): Promise<void> {
    return attempt('', readAll, reload);
  }

  function poll(identity: string): Promise<void> {
    const due = (source: LoadedSource) => identityOf(source) === identity && !isPushed(source);
    const readOne = async (sources: LoadedSource[]) => {
      try {
        return await Promise.all(sources.map((source) => (due(source) ? loadSource(source, source) : source)));
      } finally {
        // Only now may the next poll be set, so that a slow server never has two waiting.
        clearTimeout(timers.get(identity));
        timers.delete(identity);
      }
    };
    return attempt(identity, readOne, () => poll(identity));
  }

  function arm(): void {
    const { sources } = live.current();
    watcher?.watch(filesOf(sources));
    for (const source of sources) {
      const [identity, every] = [identityOf(source), source.config.reloadEvery];
      if (every && !timers.has(identity)) timers.set(identity, setTimeout(poll, millisecondsOf(every), identity));
    }
  }

  arm();
  return { reload };
}
