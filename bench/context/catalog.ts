import { readFileSync } from 'node:fs';
import { loadDocument } from '../../lib/document/load.ts';
import type { Catalog } from '../../lib/mapping/catalog.ts';
import { createCatalog } from '../../lib/mapping/create-catalog.ts';
import type { Settings } from '../../lib/settings/schema.ts';

/** Every operation of a document, deprecated ones too, under any further settings. */
export async function catalogsOf(path: string): Promise<(settings?: Settings) => Catalog> {
  const { document } = await loadDocument(readFileSync(path));
  return (settings) => createCatalog(document, { deprecated: 'keep', ...settings });
}
