const POLL_MS = 2000;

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
