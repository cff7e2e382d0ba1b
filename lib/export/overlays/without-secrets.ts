/** Takes out of an overlay what would be taken out of the document that it corrects. */
import { isObject, type Json, type JsonObject, mapValues, objectOf, valueKey } from '../../base/json.ts';
import type { Action, Keys, Overlay } from '../../document/overlay/overlay.ts';
import { Removed, withoutDocumentSecrets, withoutUrlSecrets } from '../secrets/in-document.ts';
import { withoutSecretsInUrls, withoutTextSecrets } from '../secrets/in-text.ts';
import { keysNamedBy, rewritten } from './overlay-files.ts';

const isIndex = (key: string | number) => typeof key === 'number' || key === '*';

/** What counts as a secret depends on where it stands, so the value is cleaned in a document that holds only it. */
function cleanAt(value: Json, keys: Keys, removed: Removed): Json {
  const alone = keys.reduceRight<Json>((inner, key) => (isIndex(key) ? [inner] : { [key]: inner }), value);
  const cleaned = withoutDocumentSecrets(Array.isArray(alone) ? { '*': alone[0] } : objectOf(alone), removed);
  if (keys.length === 0) return cleaned === objectOf(alone) ? value : cleaned;
  return keys.reduce<Json>(
    (outer, key) => (isIndex(key) ? Object.values(outer ?? {})[0] : (outer as JsonObject)[key]) as Json,
    cleaned,
  );
}

function withCleanUrls(value: Json | undefined, removed: Removed): Json {
  if (typeof value === 'string') return withoutSecretsInUrls(value, removed);
  if (Array.isArray(value)) return value.map((item) => withCleanUrls(item, removed));
  return isObject(value) ? mapValues(value, (inner) => withCleanUrls(inner, removed)) : (value ?? null);
}

function cleanAction(action: Action, removed: Removed): Action {
  const fields = { ...action.fields };
  // A filter that names a server by its URL must go on matching it in the cleaned document.
  for (const key of ['target', 'copy', 'description']) {
    if (key in fields) fields[key] = withCleanUrls(fields[key], removed);
  }
  if (fields.update !== undefined) {
    // Only an update that was applied has had its matches counted against the limits.
    const places = [keysNamedBy(fields.target), ...(fields.remove || action.isIncluded ? [] : action.matches)];
    fields.update = places.reduce<Json>((value, keys) => cleanAt(value, keys, removed), fields.update);
    // With no match, a server cannot be told from an example.
    if (action.matches.length === 0) fields.update = withCleanUrls(fields.update, removed);
  }
  return { ...action, fields };
}

/** Gives the overlay itself if it holds none. */
export function withoutOverlaySecrets(overlay: Overlay, removed: Removed): Overlay {
  if (overlay.actions.length === 0) return { ...overlay, text: withoutTextSecrets(overlay.text, removed, true) };
  const fields = { ...overlay.fields };
  // Nothing fetches `extends`, so nobody need supply what it loses.
  if (typeof fields.extends === 'string') fields.extends = withoutUrlSecrets(fields.extends, new Removed());
  const actions = overlay.actions.map((action) => cleanAction(action, removed));
  const isSame = valueKey({ ...fields, actions: actions.map((action) => action.fields) }) === valueKey(overlay.fields);
  return isSame ? overlay : rewritten(overlay, actions, fields);
}
