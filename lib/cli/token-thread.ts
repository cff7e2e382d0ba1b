/** Loading the tokenizer and counting are a third of a large comparison's work, so another thread does both meanwhile. */
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { modelText } from '../changes/model-text.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { advertise } from '../mapping/projection/advertise.ts';
import script from './token-worker.ts?bundle';

/** Returns a function to call once, which gives the counter that `compareCatalogs` needs for these Catalogs. */
export function startTokenThread(): (...catalogs: Catalog[]) => Promise<(text: string) => number> {
  const worker = new Worker(script, { eval: true });
  // A command that fails before it counts must still end.
  worker.unref();
  return async (...catalogs) => {
    const sent = new Set<string>();
    for (const { tools } of catalogs) {
      const texts = tools.map((tool) => modelText(advertise(tool)));
      worker.postMessage(texts.filter((text) => !sent.has(text) && sent.add(text)));
    }
    worker.postMessage(null);
    worker.ref();
    const [counts] = await once(worker, 'message');
    const countOf = new Map([...sent].map((text, at) => [text, counts[at]]));
    return (text) => countOf.get(text);
  };
}
