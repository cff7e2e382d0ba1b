import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { CreatedEndpoint } from '../../../lib/hosting/api-types.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import { reread } from './reread.ts';

/** What an endpoint serves: a revision of the text, with these settings and overlays. */
export interface Content {
  revision: string;
  settings: Settings;
  overlays?: string;
  /** Of the document that they give, which other text may give too. Version 0.1.0 stored none. */
  documentHash?: string;
}

export interface Endpoint extends CreatedEndpoint, Content {
  title: string;
  createdAt: number;
  project: string;
  /** Set on an endpoint that Try made for itself, whose URL nobody is shown: when it was last used. */
  triedAt?: number;
}

const STORAGE_KEY = 'toolwright-endpoints';

/** Every endpoint made in this browser, newest first. */
export const useEndpoints = create<{ endpoints: Endpoint[] }>()(
  persist(() => ({ endpoints: [] as Endpoint[] }), { name: STORAGE_KEY, version: 1 }),
);

// The page is also rendered on the server, which has no events.
globalThis.addEventListener?.('storage', ({ key }) => key === STORAGE_KEY && reread(useEndpoints));
// A page in the back-forward cache misses what other tabs store.
globalThis.addEventListener?.('pageshow', () => reread(useEndpoints));

/** The endpoints that clients may be using: one API's, or all. */
export function endpointsOf(endpoints: Endpoint[], project?: string): Endpoint[] {
  return endpoints.filter((each) => each.triedAt === undefined && each.project === (project ?? each.project));
}

/** Reads storage first: another tab may have added an endpoint, whose token must not be lost. */
export async function changeEndpoints(change: (endpoints: Endpoint[]) => Endpoint[]): Promise<void> {
  await reread(useEndpoints);
  useEndpoints.setState(({ endpoints }) => ({ endpoints: change(endpoints) }));
}
