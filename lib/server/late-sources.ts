import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../base/errors.ts';
import { isUrl } from '../base/url.ts';
import { credentialVariablePrefix, isPlaceholder } from '../call/credential-names.ts';
import type { Log } from '../network/log.ts';
import { identityOf } from '../node/credential-bindings.ts';
import { DownloadError, type LoadedSource, labelOf, loadSource, type SourceSetup } from '../node/load-source.ts';
import type { LiveSources, Unavailable } from './live-sources.ts';
import { requireRolesOfAll } from './roles.ts';

// A gateway starts without the sources whose document cannot be downloaded, and adds each when it can.

/** Most documents come in this time, and so are in a client's first list. */
const START_WAIT_MS = 5000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;

/**
 * Whether the others may start without this one. Until its document is read, nothing shows which variables are its
 * own, so a source that shares their prefix could be sent its credential.
 */
function hasOwnVariables({ config }: SourceSetup, setups: SourceSetup[]): boolean {
  const namespaces = setups.map((setup) => setup.config.namespace);
  if (namespaces.filter((namespace) => namespace === config.namespace).length === 1) return true;
  const isIn = (name: string, namespace?: string) => name.startsWith(credentialVariablePrefix(namespace));
  const isShared = (name: string) => isIn(name) && !namespaces.some((other) => other && isIn(name, other));
  return (
    !config.namespace && !Object.entries(process.env).some(([name, value]) => isShared(name) && !isPlaceholder(value))
  );
}

/** Loads what it can in a short time. Throws for a mistake in the config, and when no source loads. */
export async function loadAvailable(setups: SourceSetup[], log: Log) {
  requireRolesOfAll(setups);
  const loads = new Map(setups.map((setup) => [setup, loadSource(setup)]));
  const ready = new Map<SourceSetup, LoadedSource>();
  const waitIsOver = new Promise((resolve) => setTimeout(resolve, START_WAIT_MS).unref());
  await Promise.all(
    [...loads].map(([setup, load]) => {
      const [isRemote, isApart] = [isUrl(setup.config.document), hasOwnVariables(setup, setups)];
      const settled = load.then(
        (source) => ready.set(setup, source),
        (error) => {
          if (!(error instanceof DownloadError)) throw error;
          if (!isApart) throw new Error(`${error.message}\nTo start without it, give each source its own namespace.`);
        },
      );
      return isRemote && isApart ? Promise.race([settled, waitIsOver]) : settled;
    }),
  );
  if (ready.size === 0) {
    await Promise.any(loads.values()).catch(({ errors }: AggregateError) => {
      throw new Error(errors.map(messageOf).join('\n'));
    });
  }
  const late = [...loads].filter(([setup]) => !ready.has(setup));
  return {
    sources: setups.flatMap((setup) => ready.get(setup) ?? []),
    keepTrying: (live: LiveSources) => createLateSources(live, setups, late, log),
  };
}

export type LateSources = ReturnType<typeof createLateSources>;

function createLateSources(
  live: LiveSources,
  setups: SourceSetup[],
  first: [SourceSetup, Promise<LoadedSource>][],
  log: Log,
) {
  const identities = new Set(first.map(([setup]) => identityOf(setup)));
  let order = setups.map(identityOf);
  const whereOf = ({ config }: SourceSetup) => ({ document: labelOf(config), namespace: config.namespace });
  // A pushed source has no place in the config, and comes last.
  const placeOf = (source: LoadedSource) =>
    order.includes(identityOf(source)) ? order.indexOf(identityOf(source)) : order.length;

  /** An entry that has left `live.unavailable` was replaced by a reload or through the admin API. */
  async function attempt(entry: Unavailable, load: Promise<LoadedSource>, delay: number): Promise<void> {
    try {
      const source = await load;
      await live.update(async (sources) =>
        live.unavailable.has(entry) ? [...sources, source].sort((a, b) => placeOf(a) - placeOf(b)) : sources,
      );
      if (live.unavailable.delete(entry)) log.info('source available', whereOf(entry.setup));
    } catch (error) {
      if (!live.unavailable.has(entry)) return;
      log.error('source unavailable', {
        ...whereOf(entry.setup),
        cause: messageOf(error),
        retryInSeconds: delay / 1000,
      });
      retry(entry, delay);
    }
  }

  function retry(entry: Unavailable, delay: number): void {
    const next = Math.min(delay * 2, LONGEST_RETRY_MS);
    setTimeout(() => live.unavailable.has(entry) && attempt(entry, loadSource(entry.setup), next), delay).unref();
  }

  function enter(setup: SourceSetup): Unavailable {
    const entry = { setup, since: new Date().toISOString() };
    live.unavailable.add(entry);
    return entry;
  }

  for (const [setup, load] of first) {
    log.warn('starting without a source whose document has not come', whereOf(setup));
    void attempt(enter(setup), load, FIRST_RETRY_MS);
  }

  return {
    /** Whether a source has been missing since the start, so that a reload need not wait for it. */
    isLate(setup: SourceSetup): boolean {
      const identity = identityOf(setup);
      const isServed = live.current().sources.some((source) => identityOf(source) === identity);
      return identities.has(identity) && !isServed && isUrl(setup.config.document);
    },
    /** Takes up a config that was read again. What changed waits for `delay`, since the file may be half written. */
    follow(configured: SourceSetup[], late: SourceSetup[], delay: number): void {
      if (late.length > 0) requireRolesOfAll(configured);
      order = configured.map(identityOf);
      const earlier = [...live.unavailable];
      live.unavailable.clear();
      for (const setup of late) {
        const same = earlier.find((entry) =>
          isDeepStrictEqual([entry.setup.config, entry.setup.locked], [setup.config, setup.locked]),
        );
        if (same) live.unavailable.add(same);
        else retry(enter(setup), delay);
      }
    },
  };
}
