import { oncePer } from '../../../lib/base/once.ts';
import { shortHash } from '../../../lib/base/short-hash.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import { usePlayground } from './store.ts';

/**
 * A new overlay goes last. One with a known name takes that one's place, as does a copy, which would apply twice.
 * One with no text stands for a file that a config names, and replaces nothing.
 */
export function withOverlays(present: OverlayText[], added: OverlayText[]): OverlayText[] {
  return added.reduce((list, overlay) => {
    if (!overlay.text) return list.some(({ name }) => name === overlay.name) ? list : list.concat(overlay);
    const isSame = ({ name, text }: OverlayText) => name === overlay.name || text === overlay.text;
    const at = list.findIndex(isSame);
    return list.filter((other) => !isSame(other)).toSpliced(at < 0 ? list.length : at, 0, overlay);
  }, present);
}

/** `STEM.overlay.yaml`, with a number if that is taken. */
export function freeOverlayName(stem: string): string {
  const nameOf = (count: number) => `${stem}${count > 1 ? `-${count}` : ''}.overlay.yaml`;
  let count = 1;
  while (usePlayground.getState().overlays.some(({ name }) => name === nameOf(count))) count++;
  return nameOf(count);
}

/** Tells whether an endpoint or a link was made with these overlays. Undefined for none, as in what 0.1.0 stored. */
export const overlaysStamp = oncePer((overlays: OverlayText[]) => {
  const text = JSON.stringify(overlays);
  return overlays.length > 0 ? `${text.length}-${shortHash(text)}` : undefined;
});
