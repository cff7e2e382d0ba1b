import { byteLength } from '../../schema/size.ts';
import { CLIENTS } from '../../settings/clients.ts';
import type { Catalog, Tool } from '../catalog.ts';
import { advertise } from './advertise.ts';
import { MAX_LISTED_TOOLS } from './shared-notes.ts';

const MAX_LISTED_KB = 200;

/**
 * Whether `disclosure: auto` lists every tool, `beside` those that other sources list and `fixed` more of search and
 * code mode. The count comes first, so that a huge API builds no schema.
 */
export function autoListing(catalog: Catalog, beside: Tool[] = [], fixed = 0): { fits: boolean; reason: string } {
  const { maxTools = MAX_LISTED_TOOLS, label } = CLIENTS[catalog.settings.client];
  const most = Math.min(maxTools, MAX_LISTED_TOOLS);
  const own = catalog.tools.length;
  const others = beside.length + fixed;
  const count = `${own} ${own === 1 ? 'tool' : 'tools'}${others ? ` and ${others} of other sources` : ''}`;
  if (own + others > most) {
    const limit = most < MAX_LISTED_TOOLS ? `that ${label} takes` : 'that are listed in full';
    return { fits: false, reason: `${count} are more than the ${most} ${limit}.` };
  }
  let bytes = 0;
  for (const tool of [...beside, ...catalog.tools]) {
    bytes += byteLength(advertise(tool));
    if (bytes > MAX_LISTED_KB * 1000) {
      return { fits: false, reason: `A list of ${count} would take more than ${MAX_LISTED_KB} kB.` };
    }
  }
  const size = `${Math.ceil(bytes / 1000)} kB`;
  return { fits: true, reason: `A list of ${count} in ${size} is within ${most} tools and ${MAX_LISTED_KB} kB.` };
}
