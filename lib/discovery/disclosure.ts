import type { Catalog } from '../mapping/catalog.ts';
import { autoListing } from '../mapping/projection/listing.ts';

export interface Disclosure {
  mode: 'all' | 'search' | 'code';
  /** A sentence for people. */
  reason: string;
}

export function chooseDisclosure(catalog: Catalog): Disclosure {
  const { disclosure } = catalog.settings;
  if (disclosure !== 'auto') return { mode: disclosure, reason: `Disclosure is set to ${disclosure}.` };
  const { fits, reason } = autoListing(catalog);
  return { mode: fits ? 'all' : 'search', reason };
}
