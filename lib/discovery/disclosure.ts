import type { Catalog, Tool } from '../mapping/catalog.ts';
import { autoListing } from '../mapping/projection/advertise.ts';
import { searchTools } from './meta-tools.ts';

export interface Disclosure {
  mode: 'all' | 'search' | 'code';
  /** A sentence for people. */
  reason: string;
}

function decide(catalog: Catalog, beside: Set<Tool>, fixed: number): Disclosure {
  const { disclosure } = catalog.settings;
  if (disclosure !== 'auto') return { mode: disclosure, reason: `Disclosure is set to ${disclosure}.` };
  const { fits, reason } = autoListing(catalog, beside, fixed);
  return { mode: fits ? 'all' : 'search', reason };
}

/** The sources that are set go first and then the smallest, so that as many as can be are listed. */
function decideInTurn(catalogs: Catalog[], fixed: number): Map<Catalog, Disclosure> {
  const turn = ({ settings, tools }: Catalog) => (settings.disclosure === 'auto' ? tools.length : -1);
  const chosen = new Map<Catalog, Disclosure>();
  const listed = new Set(catalogs.flatMap(({ tools }) => tools.filter((tool) => tool.pinned)));
  for (const catalog of [...catalogs].sort((a, b) => turn(a) - turn(b))) {
    for (const tool of catalog.tools) listed.delete(tool);
    const disclosure = decide(catalog, listed, fixed);
    chosen.set(catalog, disclosure);
    for (const tool of catalog.tools) if (tool.pinned || disclosure.mode === 'all') listed.add(tool);
  }
  return chosen;
}

/** A client gets one list from a server, so `auto` holds the sources to its limits together. */
export function chooseDisclosures(catalogs: Catalog[]): (catalog: Catalog) => Disclosure {
  let chosen = decideInTurn(catalogs, 0);
  const modes = new Set([...chosen.values()].map(({ mode }) => mode));
  if (modes.has('all') && modes.size > 1) {
    chosen = decideInTurn(catalogs, searchTools(false).length + Number(modes.has('code')));
  }
  return (catalog) => chosen.get(catalog) ?? chooseDisclosure(catalog);
}

/** For a source that is served alone. */
export function chooseDisclosure(catalog: Catalog): Disclosure {
  return decide(catalog, new Set(), 0);
}
