import { type Remote, wrap } from 'comlink';
import { newId } from '../state/store.ts';
import type { EngineMethods } from '../worker/engine-worker.ts';

/** The worker's methods, as the page calls them. */
export type Engine = {
  [Name in keyof EngineMethods]: (
    ...args: Parameters<EngineMethods[Name]>
  ) => Promise<Awaited<ReturnType<EngineMethods[Name]>>>;
};

let running: { engine: Engine; stop(): void } | undefined;
let crashed = () => {};

export function engine(): Engine {
  running ??= start();
  return running.engine;
}

/** Ends whatever the worker is doing. Calls under way fail with an AbortError. */
export function restartEngine(): void {
  running?.stop();
  running = undefined;
}

export function onEngineCrash(listener: () => void): void {
  crashed = listener;
}

function start(): NonNullable<typeof running> {
  const worker = new Worker(new URL('../worker/engine-worker.ts', import.meta.url), { type: 'module' });
  const remote: Remote<Record<string, (...args: unknown[]) => unknown>> = wrap(worker);
  const waiting = new Set<(reason: Error) => void>();
  const call = (name: string, args: unknown[]) =>
    new Promise((resolve, reject) => {
      waiting.add(reject);
      remote[name]?.(...args)
        .then(resolve, reject)
        .finally(() => waiting.delete(reject));
    });
  const self = {
    engine: new Proxy({} as Engine, {
      get:
        (_, name: string) =>
        (...args: unknown[]) =>
          call(name, args),
    }),
    stop() {
      worker.terminate();
      for (const reject of waiting) reject(new DOMException('The engine was restarted.', 'AbortError'));
    },
  };
  const crash = () => {
    if (running !== self) return;
    restartEngine();
    crashed();
  };
  worker.addEventListener('error', (event) => {
    event.preventDefault();
    crash();
  });
  // A worker can also die without an event. It holds a Web Lock while it lives, so getting the lock means that it died.
  if (navigator.locks) {
    const lock = newId();
    self.engine.holdLock(lock).then(() => navigator.locks.request(lock, crash), crash);
  }
  return self;
}
