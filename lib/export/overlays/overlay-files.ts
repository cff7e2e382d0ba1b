import type { JsonObject } from '../../base/json.ts';
import type { Keys, Overlay, OverlayText } from '../../document/overlay/overlay.ts';
import { yamlText } from '../quoting.ts';
import type { ExportFile } from '../targets.ts';

export const OVERLAY_FOLDER = 'overlays';

/** The name without its folders, in characters that every file system takes. */
export function overlayFileName(name: string): string {
  const base = name
    .replace(/.*[\\/]/s, '')
    .replace(/[^\w.-]+/g, '-')
    .replace(/^[.-]+/, '')
    .slice(-100);
  return /\.(ya?ml|json)$/i.test(base) ? base : `${base || 'overlay'}.yaml`;
}

export function overlayFiles(overlays: OverlayText[]): ExportFile[] {
  const taken = new Set<string>();
  return overlays.map(({ name, text }, index) => {
    let file = overlayFileName(name);
    while (taken.has(file.toLowerCase())) file = `${index + 1}-${file}`;
    taken.add(file.toLowerCase());
    return { path: `${OVERLAY_FOLDER}/${file}`, content: text };
  });
}

/** The overlay with other fields or actions, written anew and so without its comments. */
export function rewritten(overlay: Overlay, actions: Overlay['actions'], fields: JsonObject = overlay.fields): Overlay {
  const value = { ...fields, actions: actions.map((action) => action.fields) };
  const text = /\.json$/i.test(overlay.name) ? `${JSON.stringify(value, null, 2)}\n` : yamlText(value);
  return { name: overlay.name, text, fields: value, actions };
}

const SEGMENT = /\.([\w$-]+|\*)|\[\s*(?:'([^']*)'|"([^"]*)")\s*\]|\[(?:'[^']*'|"[^"]*"|\[[^\]]*\]|[^\]'"[])*\]/g;

/** Where a target points, for one that matches nothing in this document. Any selector but a name is `*`. */
export function keysNamedBy(target: string): Keys {
  return Array.from(
    target.slice(0, 1000).matchAll(SEGMENT),
    ([, name, single, double]) => name ?? single ?? double ?? '*',
  );
}
