import { objectOf, textOf } from '../../base/json.ts';
import { baseName } from '../../base/url.ts';
import { textOrNothing } from '../files.ts';
import { parseText } from '../parse.ts';
import type { OverlayText } from './overlay.ts';
import { looksLikeOverlay } from './recognise.ts';

/** Sets the overlays of a drop apart from its other files, in the order of their paths. */
export async function findOverlays(files: ReadonlyMap<string, Uint8Array>) {
  const others = new Map(files);
  const found: (OverlayText & { extended?: string })[] = [];
  for (const path of [...files.keys()].sort(new Intl.Collator('en', { numeric: true }).compare)) {
    const text = /\.(md|markdown)$/i.test(path) ? '' : textOrNothing(files.get(path) as Uint8Array);
    if (!looksLikeOverlay(text)) continue;
    const parsed = await parseText(text).catch(() => undefined);
    // In a document, an example may have a field of that name.
    if (parsed && objectOf(parsed.value).overlay === undefined) continue;
    others.delete(path);
    const isTaken = found.some(({ name }) => name === baseName(path));
    found.push({ name: isTaken ? path : baseName(path), text, extended: textOf(objectOf(parsed?.value).extends) });
  }
  return {
    others,
    /** Leaves out those whose `extends` names another of the files than the document that was opened. */
    overlaysFor(document: string | undefined) {
      const names = new Set([...others.keys()].map(baseName));
      const isForAnother = ({ extended = '' }) => baseName(extended) !== document && names.has(baseName(extended));
      return {
        overlays: found.filter((overlay) => !isForAnother(overlay)).map(({ name, text }) => ({ name, text })),
        notes: found.filter(isForAnother).map(({ name, extended }) => `${name} was left out: it extends ${extended}.`),
      };
    },
  };
}
