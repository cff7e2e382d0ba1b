/** The actions of overlays that a new version leaves without effect. Load both versions with `reportsOverlayErrors`. */
import { oneLine } from '../base/wording.ts';
import { type Diagnostic, DocumentError, type LoadedDocument } from '../document/document.ts';
import type { StaleSetting } from './comparison.ts';

const keyOf = ({ code, at }: Diagnostic) => JSON.stringify([code, at]);

/** Throws for an overlay that is at fault whatever the version, since the tools would not be those that were meant. */
export function staleActions(before: LoadedDocument, after: LoadedDocument): StaleSetting[] {
  const known = new Set(before.diagnostics.filter(({ at }) => at).map(keyOf));
  const actions = after.overlaid?.overlays.flatMap(({ actions }) => actions) ?? [];
  return after.diagnostics.flatMap((found) => {
    const { code, severity, at } = found;
    if (!at) return [];
    const [breaks, isNew, hides] = [
      severity === 'error',
      !known.has(keyOf(found)),
      code === 'overlay-stale-restriction',
    ];
    const message = `${at.file}, line ${at.line}: ${found.message}`;
    if (breaks && !hides && (!isNew || code === 'overlay-too-costly')) throw new DocumentError(code, message, at);
    if (!breaks && !isNew) return [];
    const action = actions.findLast(({ position }) => position.file === at.file && position.line <= at.line);
    const entry = action?.fields.target ?? '';
    return { setting: ['overlays', at.file], entry, message: oneLine(message, 600), breaks, widens: hides && isNew };
  });
}
