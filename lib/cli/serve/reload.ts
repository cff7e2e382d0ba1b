import { isDeepStrictEqual } from 'node:util';
import type { Log } from '../../network/log.ts';
import { millisecondsOf, type ServerOptions } from '../../settings/config.ts';
import type { Invocation } from '../command.ts';
import { isUrl } from '../config-file.ts';
import { identityOf } from '../credential-bindings.ts';
import { type LoadedSource, loadSource } from '../load-source.ts';
import { messageOf } from '../run-command.ts';
import { readSetup, type SourceSetup } from '../setup.ts';
import type { LiveSources } from './live-sources.ts';
import { createWatcher } from './watcher.ts';

/** Starts the watching and polling that are configured. `reload` reads the config and every document again. */
export function createReloader(live: LiveSources, invocation: Invocation, options: ServerOptions, log: Log) {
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
      const configured = (await readSetup(invocation)).sources;
      const setups = configured.filter((setup) => !isPushed(setup));
      return [...(await Promise.all(setups.map((setup) => reread(setup, findSame(sources, setup))))), ...pushed];
    });
  }

  function poll(identity: string): Promise<void> {
    return attempt(async (sources) => {
      const due = (source: LoadedSource) => identityOf(source) === identity && !isPushed(source);
      try {
        return await Promise.all(sources.map((source) => (due(source) ? reread(source, source) : source)));
      } finally {
        // Only now may the next poll be set, so that a slow server never has two waiting.
        timers.delete(identity);
      }
    });
  }

  function arm(): void {
    const { sources } = live.current();
    const { config: configPath } = invocation.flags;
    const documents = sources.flatMap(({ config, loaded }) =>
      isPushed({ config }) || isUrl(config.document) || config.document === '-'
        ? []
        : [config.document, ...(loaded.files ?? [])],
    );
    watcher?.watch(typeof configPath === 'string' ? [configPath, ...documents] : documents);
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

/** Gives the earlier source itself when nothing changed, so that its built schemas and index are kept. */
async function reread(setup: SourceSetup, earlier: LoadedSource | undefined): Promise<LoadedSource> {
  const sameDocument = earlier?.config.document === setup.config.document ? earlier : undefined;
  const source = await loadSource({ config: setup.config, explain: setup.explain }, sameDocument);
  if (!sameDocument || !isDeepStrictEqual(source.config, sameDocument.config)) return source;
  if (!isDeepStrictEqual(source.loaded.document, sameDocument.loaded.document)) return source;
  sameDocument.loaded.etag = source.loaded.etag;
  return sameDocument;
}
