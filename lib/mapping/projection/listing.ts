import { CLIENTS } from '../../settings/clients.ts';
import type { Catalog } from '../catalog.ts';
import { byteLength } from '../schema/prune.ts';
import { advertise } from './advertise.ts';
import { MAX_LISTED_TOOLS } from './shared-notes.ts';

const MAX_LISTED_KB = 200;

/** Whether `disclosure: auto` lists every tool. The count comes first, so that a huge API builds no schema. */
export function autoListing({ tools, settings }: Catalog): { fits: boolean; reason: string } {
  const { maxTools = MAX_LISTED_TOOLS, label } = CLIENTS[settings.client];
  const most = Math.min(maxTools, MAX_LISTED_TOOLS);
  const count = `${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}`;
  if (tools.length > most) {
    const limit = most < MAX_LISTED_TOOLS ? `that ${label} takes` : 'that are listed in full';
    return { fits: false, reason: `${count} are more than the ${most} ${limit}.` };
  }
  let bytes = 0;
  for (const tool of tools) {
    bytes += byteLength(advertise(tool));
    if (bytes > MAX_LISTED_KB * 1000) {
      return { fits: false, reason: `A list of ${count} would take more than ${MAX_LISTED_KB} kB.` };
    }
  }
  const size = `${Math.ceil(bytes / 1000)} kB`;
  return { fits: true, reason: `A list of ${count} in ${size} is within ${most} tools and ${MAX_LISTED_KB} kB.` };
}
