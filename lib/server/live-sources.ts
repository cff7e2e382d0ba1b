import { isPlaceholder } from '../call/credential-names.ts';
import type { Catalog } from '../mapping/catalog.ts';
import type { LockFile } from '../mapping/lock/lock-file.ts';
import type { Gateway } from '../mcp/gateway.ts';
import type { Log } from '../network/log.ts';
import { type BoundSource, createCredentialBindings, credentialVariables } from '../node/credential-bindings.ts';
import { earlyFindings, type LoadedSource, labelOf, type SourceSetup } from '../node/load-source.ts';

/** All that one request sees. A request takes it once, so a swap never shows it half of each. */
export interface Generation {
  sources: BoundSource[];
  gateway: Gateway;
}

/** A configured source that has not loaded yet. */
export interface Unavailable {
  setup: SourceSetup;
  since: string;
}

export type SourcesUpdate = (sources: LoadedSource[]) => Promise<LoadedSource[]>;
export type SwapListener = (now: Generation, before: Generation) => void;
type MayWiden = (changes: string[], sources: LoadedSource[]) => boolean;

/** The sources of a running server, which reloads and the admin API replace. */
export interface LiveSources {
  current(): Generation;
  /** Namespaces that were pushed or deleted through the admin API. The config no longer speaks for them. */
  adminOwned: Set<string | undefined>;
  unavailable: Set<Unavailable>;
  /** The lock as last read. */
  lock?: LockFile;
  /** Whether the sources have `roles`, or had them when the last one was deleted. */
  hasRoles(): boolean;
  /**
   * Swaps in what `next` makes of the current sources. Updates run one at a time. Nothing changes if one
   * throws, or if it widens access and `mayWiden` says no.
   */
  update(next: SourcesUpdate, mayWiden?: MayWiden): Promise<void>;
  onSwap(listener: SwapListener): void;
  /** Also for a catalog that a reload has replaced, whose calls may still run. */
  sourceOf(catalog: Catalog): BoundSource | undefined;
}

/** `build` throws to refuse a set of sources. */
export function createLiveSources(
  initial: LoadedSource[],
  build: (sources: BoundSource[]) => Gateway,
  log: Log,
): LiveSources {
  const bindings = createCredentialBindings(process.env);
  const listeners: SwapListener[] = [];
  const byCatalog = new WeakMap<Catalog, BoundSource>();
  let lastUpdate = Promise.resolve();
  let hasRoles = false;
  let generation = generate(initial, []);

  function generate(sources: LoadedSource[], known: LoadedSource[]): Generation {
    const made = bindings.bind(sources, (bound) => ({ sources: bound, gateway: build(bound) }));
    if (sources.length > 0) hasRoles = sources.some(({ config }) => config.roles);
    for (const source of made.sources) byCatalog.set(source.catalog, source);
    const logged = new Set(known.map(({ catalog }) => catalog));
    for (const source of made.sources) if (!logged.has(source.catalog)) logSource(source, log);
    return made;
  }

  async function swap(next: SourcesUpdate, mayWiden?: MayWiden): Promise<void> {
    const before = generation;
    const sources = await next(before.sources);
    if (sources.length === before.sources.length && sources.every((source, at) => source === before.sources[at]))
      return;
    const changes = (await import('./wider-access.ts')).widerAccess(before.sources, sources);
    if (changes.length > 0 && mayWiden?.(changes, sources) === false) return;
    generation = generate(sources, before.sources);
    if (changes.length > 0) log.warn('access widened', { changes });
    for (const listener of listeners) listener(generation, before);
  }

  return {
    current: () => generation,
    adminOwned: new Set(),
    unavailable: new Set(),
    hasRoles: () => hasRoles,
    update(next, mayWiden) {
      const done = lastUpdate.then(() => swap(next, mayWiden));
      lastUpdate = done.catch(() => {});
      return done;
    },
    onSwap: (listener) => void listeners.push(listener),
    sourceOf: (catalog) => byCatalog.get(catalog),
  };
}

const MAX_NAMES = 2000;
const MAX_FINDINGS = 20;

/** Why each operation waits, by its route. Undefined when none does. */
export function waitingIn({ skipped }: Catalog): Record<string, string> | undefined {
  const waiting = skipped.filter(({ cause }) => cause === 'waiting').slice(0, MAX_NAMES);
  if (waiting.length === 0) return undefined;
  return Object.fromEntries(waiting.map(({ operation, reason }) => [operation.key, reason]));
}

/** Logs what a source became: its tools, where its requests go, and which credentials are set. */
function logSource(source: BoundSource, log: Log): void {
  const { config, catalog, origins } = source;
  const where = { document: labelOf(config), namespace: config.namespace };
  log.info('source loaded', {
    ...where,
    title: catalog.title,
    origins: catalog.origins(),
    credentials: Object.fromEntries(
      credentialVariables(catalog).map((name) => [name, isPlaceholder(process.env[name] ?? '') ? 'unset' : 'set']),
    ),
    skipped: catalog.skipped.length,
    waiting: waitingIn(catalog),
    toolCount: catalog.tools.length,
    tools: catalog.tools.slice(0, MAX_NAMES).map((tool) => tool.name),
  });
  for (const { severity, message, code, operation, at } of earlyFindings(source).slice(0, MAX_FINDINGS)) {
    log[severity === 'error' ? 'error' : 'warn'](message, {
      ...where,
      code,
      operation,
      overlay: at?.file,
      line: at?.line,
    });
  }
  const unbound = catalog.origins().filter((origin) => !origins.includes(origin));
  if (unbound.length > 0) {
    const unsent = credentialVariables(catalog).filter((name) => !isPlaceholder(process.env[name]));
    log.warn('new origins get no credential until the server restarts', { ...where, origins: unbound, unsent });
  }
}
