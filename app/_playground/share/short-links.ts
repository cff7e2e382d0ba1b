import { useEffect, useState } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { CreatedShare } from '../../../lib/hosting/api-types.ts';
import { engine } from '../engine/engine.ts';
import { ApiError, callApi } from '../state/api.ts';
import { assertUnchanged, settled } from '../state/edits.ts';
import { overlaysStamp } from '../state/overlays.ts';
import { reread } from '../state/reread.ts';
import type { PlaygroundState } from '../state/store.ts';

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

/** `text` stands for the document: its hash, or in links that were made before there was one, its revision. */
export function stampOf(text: string | undefined, { settings, overlays }: PlaygroundState): string {
  return JSON.stringify([text, settings]) + (overlaysStamp(overlays) ?? '');
}

/** Version 0.1.0 also wrote the open tool and tab into a stamp, after the settings. They are no reason to upload again. */
export function isLinkTo(stamp: string, link: ShortLink): boolean {
  return link.stamp.replace(/,\{("tool":"([^"\\]|\\.)*",)?"tab":"\w+"\}\](?=[^\]]*$)/, ']') === stamp;
}

/** Reads storage first: another tab may have added a link, whose token must not be lost. */
async function changeLinks(change: (links: ShortLink[]) => ShortLink[]): Promise<void> {
  await reread(useShortLinks);
  useShortLinks.setState(({ links }) => ({ links: change(links) }));
}

/** Kept outside the dialog, which can be closed and opened again during an upload. */
export const useShortening = create(() => ({ isBusy: false }));

export async function createShortLink(): Promise<void> {
  useShortening.setState({ isBusy: true });
  try {
    const state = await settled();
    const body = await engine().shareRequest(viewOf(state), state.draft.url !== undefined);
    const stamp = stampOf(await engine().textHash(), state);
    assertUnchanged(state);
    const created = await callApi<CreatedShare>('/api/shares', { method: 'POST', body });
    const link = { ...created, title: state.overview.title, createdAt: Date.now(), stamp };
    await changeLinks((links) => [link, ...links]);
  } finally {
    useShortening.setState({ isBusy: false });
  }
}

/** A link that the server has lost must not be offered, nor stand in the way of a new one. */
export function useIsLost(id: string | undefined): boolean {
  const [lost, setLost] = useState<string>();
  useEffect(() => {
    if (!id) return;
    fetch(`/api/shares/${id}`, { method: 'HEAD' }).then(
      ({ status }) => status === 404 && setLost(id),
      () => 'It may work again when the server is back.',
    );
  }, [id]);
  return id !== undefined && id === lost;
}

export async function deleteShortLink({ id, token }: ShortLink): Promise<void> {
  await callApi(`/api/shares/${id}`, { method: 'DELETE', token }).catch((error) => {
    if (!(error instanceof ApiError && error.code === 'not-found')) throw error;
  });
  await changeLinks((links) => links.filter((link) => link.id !== id));
}
