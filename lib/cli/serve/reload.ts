import { messageOf } from '../../document/error-message.ts';
import type { Log } from '../../network/log.ts';
import { millisecondsOf } from '../../settings/config.ts';
import { isUrl } from '../config-file.ts';
import { identityOf } from '../credential-bindings.ts';
import { type LoadedSource, loadSource } from '../load-source.ts';
import type { Setup, SourceSetup } from '../setup.ts';
import type { LiveSources } from './live-sources.ts';
import { createWatcher } from './watcher.ts';

interface ReloadOptions {
  watch?: boolean;
  configPath?: string;
  read(): Promise<Setup>;
}

/** Starts the watching and polling that are configured. `reload` reads the config and every document again. */
export function createReloader(live: LiveSources, options: ReloadOptions, log: Log) {
  const timers = new Map<string, NodeJS.Timeout>();
  const watcher = options.watch ? createWatcher(reload) : undefined;
  const isPushed = ({ config }: Pick<SourceSetup, 'config'>) => live.adminOwned.has(config.namespace);

  async function attempt(next: Parameters<LiveSources['update']>[0]): Promise<void> {
    try {
      await live.update(next);
    } catch (error) {
      log.error('reload failed; the old tools keep serving', { cause: messageOf(error) });
    }
    arm();
  }

  function reload(): Promise<void> {
    return attempt(async (sources) => {
      const pushed = sources.filter(isPushed);
      const configured = (await options.read()).sources;
      for (const { config } of configured.filter(isPushed)) {
        log.warn('the admin API has taken over this source until the server restarts', { namespace: config.namespace });
      }
      const setups = configured.filter((setup) => !isPushed(setup));
      return [...(await Promise.all(setups.map((setup) => loadSource(setup, findSame(sources, setup))))), ...pushed];
    });
  }

  function poll(identity: string): Promise<void> {
    return attempt(async (sources) => {
      const due = (source: LoadedSource) => identityOf(source) === identity && !isPushed(source);
      try {
        return await Promise.all(sources.map((source) => (due(source) ? loadSource(source, source) : source)));
      } finally {
        // Only now may the next poll be set, so that a slow server never has two waiting.
        timers.delete(identity);
      }
    });
  }

  function arm(): void {
    const { sources } = live.current();
    const documents = sources.flatMap(({ config, loaded }) =>
      isPushed({ config }) || isUrl(config.document) || config.document === '-'
        ? []
        : [config.document, ...(loaded.files ?? [])],
    );
    watcher?.watch(options.configPath ? [options.configPath, ...documents] : documents);
    for (const source of sources) {
      const [identity, every] = [identityOf(source), source.config.reloadEvery];
      if (every && !timers.has(identity)) timers.set(identity, setTimeout(poll, millisecondsOf(every), identity));
    }
  }

  arm();
  return { reload };
}

function findSame(sources: LoadedSource[], setup: SourceSetup): LoadedSource | undefined {
  return sources.find((source) => identityOf(source) === identityOf(setup));
}
