import { isDeepStrictEqual } from 'node:util';
import type { Log } from '../network/log.ts';
import { hasLock, lockPathOf } from '../node/config-file.ts';
import { identityOf } from '../node/credential-bindings.ts';
import { type LoadedSource, mapSource, type SourceSetup } from '../node/load-source.ts';
import type { LiveSources } from './live-sources.ts';

/** Follows a running server's lock. Only a restart ends its hold, so a file that is gone opens nothing. */
export function followLock(live: LiveSources, configPath: string | undefined, first: SourceSetup[], log: Log) {
  let configured = first;
  let wasThere = true;

  return {
    /** Reads the lock again, and gives the config's sources under it. */
    async read(setups = configured): Promise<SourceSetup[]> {
      configured = setups;
      const isThere = configPath !== undefined && hasLock(configPath);
      if (!isThere && !live.lock) return setups;
      const { readLock, withLock } = await import('../node/lock.ts');
      if (isThere) live.lock = await readLock(lockPathOf(configPath));
      else if (wasThere) log.warn('the lock is gone; the last one holds until the server restarts');
      wasThere = isThere;
      configured = withLock(setups, live.lock ?? []);
      return configured;
    },
    /** A source that is not read again, such as a pushed one, under the lock as last read. */
    async apply(source: LoadedSource): Promise<LoadedSource> {
      const setup = configured.find((each) => identityOf(each) === identityOf(source));
      const locked = setup?.locked ?? (await recordOfPushed(live, source.config.namespace));
      if (isDeepStrictEqual(locked, source.locked)) return source;
      return mapSource({ ...source, locked }, source.loaded, source.catalog);
    },
  };
}

/** The lock's record for a namespace that the config lacks. */
export async function recordOfPushed({ lock }: LiveSources, namespace: string | undefined) {
  if (!lock) return undefined;
  const { NOTHING_REVIEWED } = await import('../mapping/lock/lock-file.ts');
  return lock.find((source) => source.namespace === namespace) ?? NOTHING_REVIEWED;
}
