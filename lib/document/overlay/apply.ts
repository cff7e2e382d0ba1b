import { copyOf, type JsonObject, listOf, objectOf, own } from '../../base/json.ts';
import { once } from '../../base/once.ts';
import { keysOf } from '../../base/pointer.ts';
import { counted, oneLine } from '../../base/wording.ts';
import { type Diagnostic, DocumentError, type LoadContext } from '../document.ts';
import { checkSize, MAX_OVERLAYS } from '../limits.ts';
import {
  digestOf,
  INCLUDED_MARK,
  OPTIONAL_MARK,
  type Origins,
  type Overlaid,
  type Overlay,
  type OverlayText,
  originalTitleOf,
} from './overlay.ts';
import { readOverlay } from './read.ts';

/** Applies overlays in turn to a copy of the document, in which YAML's aliases no longer share their nodes. */
export async function applyOverlays(
  written: JsonObject,
  texts: OverlayText[],
  context: LoadContext,
): Promise<Overlaid> {
  if (texts.length > MAX_OVERLAYS) {
    throw new DocumentError('overlay-too-costly', `A document takes at most ${MAX_OVERLAYS} overlays. Join some.`);
  }
  const size = texts.reduce((sum, { text }) => sum + text.length, context.size);
  checkSize(size);
  const origins: Origins = new Map();
  const included = objectOf(objectOf(written[INCLUDED_MARK]).actions);
  let corrected = written;
  // A bundle's actions are all included, so its start needs neither JSONPath nor a copy.
  const editor = once(async () => {
    corrected = copyOf(written);
    return (await import('./actions.ts')).createEditor(corrected, origins, size);
  });

  function fail(error: unknown, at: NonNullable<Diagnostic['at']>): void {
    if (!(error instanceof DocumentError)) throw error;
    const { file, line, column } = { ...at, ...error.position };
    const message = error.message.replace(/^Line \d+, column \d+: /, '');
    if (!context.reportsOverlayErrors) {
      throw new DocumentError(error.code, `${file}, line ${line}: ${message}`, { file, line, column });
    }
    context.diagnostics.push({ severity: 'error', code: error.code, message, pointer: '', at: { file, line, column } });
  }

  const overlays: Overlay[] = [];
  for (const text of texts) {
    const overlay = await readOverlay(text).catch((error): Overlay => {
      fail(error, { file: text.name, line: 1, column: 1 });
      return { ...text, fields: {}, actions: [] };
    });
    overlays.push(overlay);
    const isStrict = String(overlay.fields.overlay).startsWith('1.1');
    for (const action of overlay.actions) {
      const { fields, position: at } = action;
      const pointers = written[INCLUDED_MARK] && own(included, digestOf(fields));
      if (pointers) {
        Object.assign(action, { isIncluded: true, matches: listOf(pointers).map(String).map(keysOf) });
        continue;
      }
      try {
        if ((await editor())(action, isStrict) || fields[OPTIONAL_MARK] === true) continue;
        const message = `\`${oneLine(fields.target)}\` matches nothing, so this action has no effect.`;
        context.diagnostics.push({ severity: 'warning', code: 'overlay-unmatched', message, pointer: '', at });
      } catch (error) {
        fail(error, at);
        if ((error as DocumentError).code === 'overlay-too-costly') break;
      }
    }
  }
  context.diagnostics.push(...noLongerWritten(Object.keys(included), overlays));
  return { overlays, corrected, origins, originalTitle: originalTitleOf(written) };
}

function noLongerWritten(digests: string[], overlays: Overlay[]): Diagnostic[] {
  if (digests.length === 0) return [];
  const written = new Set(overlays.flatMap(({ actions }) => actions.map(({ fields }) => digestOf(fields))));
  const { length } = digests.filter((digest) => !written.has(digest));
  const message = `This document was exported with ${counted(length, 'action')} that its overlays no longer have. Their changes are still in it.`;
  return length > 0 ? [{ severity: 'warning', code: 'overlay-included', message, pointer: `/${INCLUDED_MARK}` }] : [];
}
