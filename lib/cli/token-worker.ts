// Counts each list of texts that it is sent. At `null` it answers with all the counts, in order, and ends.
import { parentPort } from 'node:worker_threads';
import { tokenCounter } from '../changes/tokens.ts';

void tokenCounter().then((count) => {
  const counts: number[][] = [];
  parentPort?.on('message', (texts: string[] | null) => {
    if (texts) return void counts.push(texts.map(count));
    parentPort?.postMessage(counts.flat());
    parentPort?.close();
  });
});
