import type { Catalog } from '../../../lib/mapping/catalog.ts';
import { advertise } from '../../../lib/mapping/projection/advertise.ts';
import { session } from './session.ts';

const SLICE_MS = 25;

/** Builds every tool with pauses between, in which the worker answers the page. It gives up when the preview changes. */
export async function buildTools(catalog: Catalog): Promise<Catalog> {
  const started = session();
  let pauseAt = performance.now() + SLICE_MS;
  for (const tool of catalog.tools) {
    advertise(tool);
    if (performance.now() < pauseAt) continue;
    await new Promise((resume) => setTimeout(resume));
    if (session() !== started) throw new DOMException('The preview has changed.', 'AbortError');
    pauseAt = performance.now() + SLICE_MS;
  }
  return catalog;
}
