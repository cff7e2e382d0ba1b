import { readFileSync } from 'node:fs';
import { once } from '../base/once.ts';
import type { Gateway } from '../mcp/gateway.ts';
import { digestParts, PREPARED_FILE, PREPARED_VERSION, type PreparedList } from '../mcp/prepared-list.ts';
import { createLog, type Log } from '../network/log.ts';
import type { LiveSources, SwapListener } from './live-sources.ts';
import { drainAtEnd } from './shutdown.ts';
import { AFTER_START_MS, type StdioSources, startStdio } from './stdio-server.ts';

/** The list that the export left in a bundle's folder, unless the bundle has changed since. */
export function readPreparedList(beside: (name: string) => string): PreparedList | undefined {
  try {
    const prepared: PreparedList = JSON.parse(readFileSync(beside(PREPARED_FILE), 'utf8'));
    // Loaded here, since most starts have no such file and need no crypto.
    const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
    for (const part of digestParts((name) => readFileSync(beside(name)), prepared.overlays)) hash.update(part);
    return prepared.version === PREPARED_VERSION && prepared.digest === hash.digest('hex') ? prepared : undefined;
  } catch {
    // The file only saves time: without it, the bundle starts as any server does.
    return undefined;
  }
}

/** Lists from the prepared file, and opens the real sources soon after or at the first call. */
function preparedSources({ title, instructions, tools }: PreparedList, open: () => Promise<LiveSources>): StdioSources {
  const listeners: SwapListener[] = [];
  const live = once(async () => {
    const sources = await open();
    for (const listener of listeners) sources.onSwap(listener);
    return sources;
  });
  setTimeout(live, AFTER_START_MS);
  const real = async () => (await live()).current().gateway;
  const gateway: Gateway = {
    title: () => title,
    instructions: () => instructions,
    list: () => tools,
    page: (cursor) => (cursor === undefined ? { tools } : undefined),
    call: async (...args) => (await real()).call(...args),
    explainUnknown: async (...args) => (await real()).explainUnknown(...args),
    search: async (...args) => (await real()).search(...args),
  };
  return {
    current: () => ({ gateway }),
    opened: live,
    onSwap: (listener) => void listeners.push(listener),
  };
}

export function servePrepared(prepared: PreparedList, open: (log: Log) => Promise<LiveSources>): Promise<never> {
  const log = createLog();
  const sources = preparedSources(prepared, () => open(log));
  return drainAtEnd(startStdio(sources, log), log);
}
