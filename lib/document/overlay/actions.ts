import { copyOf, isObject, type Json, type JsonObject, own, put } from '../../base/json.ts';
import { megabytes } from '../../base/megabytes.ts';
import { pointerTo } from '../../base/pointer.ts';
import { counted, oneLine } from '../../base/wording.ts';
import { DocumentError } from '../document.ts';
import { BYTES_PER_VALUE, checkSize, MAX_DEPTH, MAX_EXPANSION_BYTES, TOO_DEEP } from '../limits.ts';
import { measure } from '../survey.ts';
import { withHiddenInputs } from './hidden-inputs.ts';
import { createSelector, type Match } from './jsonpath.ts';
import type { Action, Keys, Origins, Overlay } from './overlay.ts';
import { refuseStale, refuseStaleInsertion } from './stale.ts';

type Collection = JsonObject | Json[];

function kindOf(value: Json | undefined): string {
  return Array.isArray(value) ? 'a list' : isObject(value) ? 'an object' : 'a single value';
}

const invalid = (message: string) => new DocumentError('invalid-overlay', message);

/**
 * Edits the document in place. No two places in it may share a node. `size` is that of the texts so far.
 * Both methods throw DocumentError.
 */
export function createEditor(document: JsonObject, origins: Origins, size: number) {
  const selector = createSelector(document, size);
  const { select, spend } = selector;
  const removals: Match[][] = [];
  let added = 0;

  function originsIn(collection: Collection) {
    const known = origins.get(collection) ?? new Map<string, Action | number>();
    origins.set(collection, known);
    return known;
  }

  function write(holder: Collection, key: string | number, value: Json, action: Action): void {
    put(holder as JsonObject, String(key), copyOf(value));
    originsIn(holder).set(String(key), action);
  }

  function remove(matches: Match[]): void {
    removals.push(matches);
    const dropped = new Map<Json[], Set<unknown>>();
    for (const { holder, keys } of matches) {
      if (!holder) throw invalid('The whole document cannot be removed.');
      if (Array.isArray(holder)) dropped.set(holder, (dropped.get(holder) ?? new Set()).add(keys.at(-1)));
      else delete holder[keys.at(-1) as string];
    }
    for (const [list, indexes] of dropped) {
      spend(list.length);
      const before = originsIn(list);
      const kept = [...list.entries()].filter(([index]) => !indexes.has(index));
      origins.set(list, new Map(kept.map(([was], index) => [String(index), before.get(String(was)) ?? was])));
      list.length = 0;
      for (const [, item] of kept) list.push(item);
    }
  }

  /** Overlay 1.1, Action Object. 1.0 does not say what happens where kinds differ; its tools replace the old value. */
  function merge(holder: Collection, keys: Keys, value: Json, action: Action, isStrict: boolean): void {
    const key = keys.at(-1);
    const old = key === undefined ? holder : own(holder as JsonObject, String(key));
    if (old === undefined) refuseStaleInsertion(action, keys, value);
    if (isObject(old) && isObject(value)) {
      for (const [name, inner] of Object.entries(value)) merge(old, [...keys, name], inner ?? null, action, isStrict);
    } else if (Array.isArray(old) && Array.isArray(value)) {
      for (const item of value) write(old, old.length, item, action);
    } else if (old === undefined || kindOf(old) === kindOf(value)) write(holder, key as string, value, action);
    else if (isStrict) {
      const place = oneLine(pointerTo(keys)) || 'The document';
      throw invalid(
        `${place} is ${kindOf(old)}, and ${kindOf(value)} cannot be merged into it. To replace it, remove it in an action before this one, and update its parent.`,
      );
      // The specification's own example has an empty `components:`, which is not meant to erase them.
    } else if (value !== null) write(holder, key as string, value, action);
  }

  function update(matches: Match[], value: Json, action: Action, isStrict: boolean): void {
    if (isStrict && new Set(matches.map((match) => kindOf(match.value))).size > 1) {
      throw invalid('The target matches a mix of objects, lists and single values. Narrow it to one kind.');
    }
    const { bytes, depth } = measure(value);
    added += bytes * matches.length;
    if (added > MAX_EXPANSION_BYTES) {
      throw new DocumentError(
        'overlay-too-costly',
        `Overlays add over ${megabytes(MAX_EXPANSION_BYTES)} to the document.`,
      );
    }
    checkSize(size + added);
    spend((bytes * matches.length) / BYTES_PER_VALUE);
    // A copy may come from a part that this action changes.
    const given = copyOf(value);
    for (const { holder = document, keys, value: old } of matches) {
      const isItem = Array.isArray(old) && !Array.isArray(given);
      if (keys.length + Number(isItem) + depth > MAX_DEPTH) throw new DocumentError('too-deep', TOO_DEEP);
      merge(holder, keys, isItem ? [given] : given, action, isStrict || (!isItem && kindOf(old) !== kindOf(given)));
    }
  }

  function sourceOf(copy: string): Json {
    const found = select(copy);
    if (found.length === 1) return (found[0] as Match).value;
    throw invalid(`\`copy\` must match one value, and \`${oneLine(copy)}\` matches ${counted(found.length, 'value')}.`);
  }

  /** Says whether the action's target matched. */
  function apply(action: Action, overlay: Overlay): boolean {
    const { fields } = action;
    spend(fields.target.length / BYTES_PER_VALUE);
    const matches = selector.selectTarget(action, overlay);
    action.matches = matches.map(({ keys }) => keys);
    if (fields.remove) remove(matches);
    else if (matches.length > 0) {
      const value = fields.copy === undefined ? fields.update : sourceOf(fields.copy);
      if (value !== undefined) update(matches, value, action, String(overlay.fields.overlay).startsWith('1.1'));
    }
    refuseStale(action, matches, overlay, selector);
    return matches.length > 0;
  }

  return { apply, result: () => withHiddenInputs(document, removals.flat(), spend) };
}
