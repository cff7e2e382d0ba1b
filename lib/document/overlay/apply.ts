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
import { withRemovedRoutes } from './removed-routes.ts';

/** Applies overlays in turn to a copy of the document, in which YAML's aliases no longer share their nodes. */
export async function applyOverlays(
  written: JsonObject,
  texts: OverlayText[],
  context: LoadContext,
): Promise<{ value: JsonObject; overlaid: Overlaid }> {
  if (texts.length > MAX_OVERLAYS) {
    throw new DocumentError('overlay-too-costly', `A document takes at most ${MAX_OVERLAYS} overlays. Join some.`);
  }
  const size = texts.reduce((sum, { text }) => sum + text.length, context.size);
  checkSize(size);
  const origins: Origins = new Map();
  const included = objectOf(objectOf(written[INCLUDED_MARK]).actions);
  const pruned = objectOf(objectOf(written[INCLUDED_MARK]).pruned);
  const held = new Set<string>();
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
    for (const action of overlay.actions) {
      const { fields, position: at } = action;
      const digest = written[INCLUDED_MARK] ? digestOf(fields) : '';
      // A person's own copy of a bundle's overlay has the actions as they were before pruning.
      const heldAs = Object.hasOwn(included, digest) ? digest : own(pruned, digest);
      if (typeof heldAs === 'string') {
        held.add(heldAs);
        action.isIncluded = heldAs === digest;
        action.matches = listOf(own(included, heldAs)).map(String).map(keysOf);
        continue;
      }
      try {
        if ((await editor()).apply(action, overlay) || fields[OPTIONAL_MARK] === true) continue;
        const message = `\`${oneLine(fields.target)}\` matches nothing, so this action has no effect.`;
        context.diagnostics.push({ severity: 'warning', code: 'overlay-unmatched', message, pointer: '', at });
      } catch (error) {
        fail(error, at);
        if ((error as DocumentError).code !== 'overlay-too-costly') continue;
        // A share is searched for secrets at each match, and these are past the limits.
        action.matches = [];
        break;
      }
    }
  }
  context.diagnostics.push(...noLongerWritten(Object.keys(included).filter((digest) => !held.has(digest))));
  const overlaid = { overlays, corrected, origins, originalTitle: originalTitleOf(written) };
  // Overlays that have used up their steps are only shown, never served.
  const hasSteps = !context.diagnostics.some(({ code }) => code === 'overlay-too-costly');
  const value = corrected !== written && hasSteps ? (await editor()).result() : corrected;
  return { value: withRemovedRoutes(value, written), overlaid };
}

function noLongerWritten({ length }: string[]): Diagnostic[] {
  const message = `This document was exported with ${counted(length, 'action')} that its overlays no longer have. Their changes are still in it.`;
  return length > 0 ? [{ severity: 'warning', code: 'overlay-included', message, pointer: `/${INCLUDED_MARK}` }] : [];
}
