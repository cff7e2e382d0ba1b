import { parentPort } from 'node:worker_threads';
import { serveScript } from '../discovery/code/script.ts';

parentPort?.on(
  'message',
  serveScript((message) => parentPort?.postMessage(message)),
);
