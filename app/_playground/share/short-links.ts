import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { CreatedShare } from '../../../lib/hosting/api-types.ts';
import { engine } from '../engine/engine.ts';
import { ApiError, callApi } from '../state/api.ts';
import { overlaysStamp } from '../state/overlays.ts';
import { type PlaygroundState, usePlayground } from '../state/store.ts';
import { synced } from '../state/sync.ts';

export interface ShortLink extends CreatedShare {
  title: string;
  createdAt: number;
  /** Identifies the link's content, so that the same content is not stored twice. */
  stamp: string;
}

/** Every short link made in this browser, newest first. */
export const useShortLinks = create<{ links: ShortLink[] }>()(
  persist(() => ({ links: [] as ShortLink[] }), { name: 'toolwright-links', version: 1 }),
);

export function viewOf({ selected, tab }: Pick<PlaygroundState, 'selected' | 'tab'>): Record<string, string> {
  return selected === undefined ? { tab } : { tool: selected, tab };
}

export function stampOf(state: PlaygroundState): string {
  return JSON.stringify([state.draft?.revision, state.settings, viewOf(state)]) + (overlaysStamp(state.overlays) ?? '');
}

/** Reads storage first: another tab may have added a link, whose token must not be lost. */
async function changeLinks(change: (links: ShortLink[]) => ShortLink[]): Promise<void> {
  await useShortLinks.persist.rehydrate();
  useShortLinks.setState(({ links }) => ({ links: change(links) }));
}

export async function createShortLink(): Promise<void> {
  await synced();
  const state = usePlayground.getState();
  const body = await engine().shareRequest(viewOf(state), state.draft?.url !== undefined);
  const created = await callApi<CreatedShare>('/api/shares', { method: 'POST', body });
  const link = { ...created, title: state.overview?.title ?? '', createdAt: Date.now(), stamp: stampOf(state) };
  await changeLinks((links) => [link, ...links]);
}

export async function deleteShortLink({ id, token }: ShortLink): Promise<void> {
  await callApi(`/api/shares/${id}`, { method: 'DELETE', token }).catch((error) => {
    if (!(error instanceof ApiError && error.code === 'not-found')) throw error;
  });
  await changeLinks((links) => links.filter((link) => link.id !== id));
}
