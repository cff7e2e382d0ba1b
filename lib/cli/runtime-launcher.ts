import { isMainThread } from 'node:worker_threads';

// An exported bundle is one file, so `server.mjs` is both the server and code mode's worker.
if (isMainThread) void import('./runtime-main.ts');
else void import('../sandbox/script-worker.ts');
