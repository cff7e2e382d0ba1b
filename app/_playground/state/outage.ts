const POLL_MS = 2000;
const PREFETCH_AFTER_MS = 10_000;

export const SERVER_DOWN = "This page's server cannot be reached.";
export const CODE_MISSING =
  "This needs code that could not be fetched from this page's server. It works again once the server is back. If the server was upgraded, reload: your work is saved.";

/** The bundler's words for a failed `import()`, on the page or in a worker. */
export const CHUNK_FAILURE = /Failed to load chunk .*/;

/** Whether a failure is only that some of the page's own code could not be fetched. */
export function isCodeMissing(message: string): boolean {
  return CHUNK_FAILURE.test(message) || message.includes(CODE_MISSING);
}

let polling: Promise<void> | undefined;

/** After a failure: resolves once the server answers again. */
export function serverIsBack(): Promise<void> {
  polling ??= poll().finally(() => {
    polling = undefined;
  });
  return polling;
}

async function poll(): Promise<void> {
  do await new Promise((resume) => setTimeout(resume, POLL_MS));
  while (!(await fetch('/api/health').catch(() => undefined))?.ok);
}

/** Puts the rest of the page's code in the browser's cache, without running it, so that it outlasts the server. */
async function prefetchCode(): Promise<void> {
  const paths: string[] = await (await fetch('/_next/prefetch.json')).json();
  for (const path of paths) await (await fetch(path, { priority: 'low' })).blob();
}

/** It is megabytes, so it waits until someone has begun to work, and their first steps have had the network. */
export function prefetchOnceInUse(): () => void {
  const listening = new AbortController();
  const start = () => {
    listening.abort();
    setTimeout(() => prefetchCode().catch(() => 'Each part is fetched when it is needed.'), PREFETCH_AFTER_MS);
  };
  for (const type of ['pointerdown', 'keydown', 'drop'])
    addEventListener(type, start, { capture: true, signal: listening.signal });
  return () => listening.abort();
}
