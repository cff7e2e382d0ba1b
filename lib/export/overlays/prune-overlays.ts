/** A bundle keeps its overlays for the document's next version, less what they say of withheld operations. */
import {
  filterValues,
  isObject,
  type Json,
  type JsonObject,
  listOf,
  mapValues,
  objectOf,
  own,
  valueKey,
} from '../../base/json.ts';
import { once } from '../../base/once.ts';
import { pointerTo } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import {
  type Action,
  digestOf,
  INCLUDED_MARK,
  type Keys,
  type Overlaid,
  type Overlay,
} from '../../document/overlay/overlay.ts';
import { METHODS, VENDOR_PATHS } from '../../document/paths.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { PRUNED_MARK } from '../../mapping/restrictions/usage.ts';
import { keysNamedBy, rewritten } from './overlay-files.ts';

/**
 * What an exported overlay may keep about a place in the document:
 * - `served`: anything.
 * - `mixed`: it holds served and withheld parts, so each is judged.
 * - `selector`: anything, since settings select operations by it, as they do by a tag.
 * - `switches`: only booleans, since one such as `x-internal: true` may be why the operation is withheld.
 * - `withheld`: nothing.
 */
type Visibility = 'served' | 'mixed' | 'selector' | 'switches' | 'withheld';
type VisibilityOf = (keys: Keys) => Visibility;

/** Deep enough to tell an operation or a component. */
const MARKED_DEPTH = 4;
const SWAGGER_SECTIONS = ['definitions', 'parameters', 'responses'];

function inWithheld([field]: string[]): Visibility {
  if (field === undefined || field === 'deprecated' || field.startsWith('x-')) return 'switches';
  return field === 'tags' || field === 'operationId' ? 'selector' : 'withheld';
}

function visibilityIn(catalog: Catalog, pruned: Document, { corrected, origins }: Overlaid): VisibilityOf {
  const routeOf = (pointer: string) => pointer.replace(`#${VENDOR_PATHS}`, '');
  const served = new Set(catalog.tools.map(({ operation }) => operation.key).map(routeOf));
  const servedPaths = new Set([...served].map((key) => key.slice(key.indexOf(' ') + 1)));
  const components = objectOf(pruned.components);
  const tags = new Set(listOf(pruned.tags).map((tag) => objectOf(tag).name));
  // The upgrade writes some of Swagger's shared parameters into the operations that use them.
  const servedText = once(() => JSON.stringify([...servedPaths].map((path) => own(objectOf(corrected.paths), path))));
  const restrictions = JSON.stringify([catalog.settings.exclude, catalog.settings.operations]);
  const isAdded = (holder: Json | undefined, key: string) => typeof origins.get(holder)?.get(key) === 'object';

  function inPaths(section: string, [path, field, ...inner]: string[]): Visibility {
    if (path === undefined) return 'mixed';
    if (path === '*' || field === '*') return path === '*' || servedPaths.has(path) ? 'served' : 'withheld';
    if (field === undefined) return servedPaths.has(path) ? 'mixed' : 'switches';
    const isAdditional = field === 'additionalOperations';
    if (!isAdditional && !METHODS.includes(field)) return servedPaths.has(path) ? 'served' : inWithheld([field]);
    const method = isAdditional ? inner.shift() : field.toUpperCase();
    if (method === undefined) return 'switches';
    if (served.has(`${method} ${path}`)) return 'served';
    // No version of the document will have an operation that an overlay added. Only the settings may still need it.
    const item = own(objectOf(corrected[section]), path);
    const names = [path, objectOf(own(objectOf(item), field)).operationId];
    const isNamed = names.some((name) => typeof name === 'string' && restrictions.includes(name));
    return (isAdded(corrected[section], path) || isAdded(item, field)) && !isNamed ? 'withheld' : inWithheld(inner);
  }

  function named(name: string | undefined, isKept: (name: string) => boolean): Visibility {
    if (name === undefined) return 'mixed';
    return name === '*' || isKept(name) ? 'served' : 'withheld';
  }
  const has = (section: Json | undefined) => (name: string) => Object.hasOwn(objectOf(section), name);

  return (keys) => {
    const [section, ...rest] = keys.map(String);
    const [first, second] = rest;
    if (section === undefined) return 'mixed';
    if (section === 'paths' || section === VENDOR_PATHS) return inPaths(section, rest);
    if (section === 'components') return first === undefined ? 'mixed' : named(second, has(own(components, first)));
    if (section === 'webhooks' || section === 'x-webhooks') return named(first, has(pruned[section]));
    if (SWAGGER_SECTIONS.includes(section)) {
      const isShared = (name: string) => section === 'parameters' && servedText().includes(`#/parameters/${name}"`);
      return named(first, (name) => Object.values(components).some((kind) => has(kind)(name)) || isShared(name));
    }
    if (section !== 'tags') return 'served';
    if (first === undefined) return 'mixed';
    // A tag that an action appends has no index yet, and is known by its name.
    const name = first.startsWith('=') ? first.slice(1) : objectOf(listOf(corrected.tags)[Number(first)]).name;
    return first === '*' || tags.has(name) ? 'served' : inWithheld(rest.slice(1));
  };
}

/** The part of an update that may be said of at least one of the places. */
function keptPart(value: Json | undefined, places: Keys[], visibilityOf: VisibilityOf): Json | undefined {
  const levels = new Set(places.map(visibilityOf));
  if (levels.has('served') || levels.has('selector')) return value;
  if (places.some((keys) => keys.length === 1 && keys[0] === 'tags')) return keptTags(value, visibilityOf);
  if (!isObject(value)) return levels.has('switches') && /^(true|false)$/.test(String(value)) ? value : undefined;
  const open = places.filter((keys) => visibilityOf(keys) !== 'withheld');
  const parts = mapValues(value, (inner, key) =>
    keptPart(
      inner,
      open.map((keys) => [...keys, key]),
      visibilityOf,
    ),
  );
  const kept = filterValues(parts, (part) => part !== undefined);
  // An empty object makes room for a later `copy`.
  return Object.keys(kept).length > 0 || (Object.keys(value).length === 0 && levels.has('mixed')) ? kept : undefined;
}

function keptTags(value: Json | undefined, visibilityOf: VisibilityOf): Json | undefined {
  const kept = [value].flat().flatMap((tag) => {
    const { name } = objectOf(tag);
    const part = keptPart(tag, [['tags', `=${name}`]], visibilityOf);
    return isObject(part) ? { name, ...part } : [];
  });
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept : kept[0];
}

const isVisible = (level: Visibility) => level === 'served' || level === 'mixed';

function keptAction(action: Action, visibilityOf: VisibilityOf): Action | undefined {
  const { description, ...fields } = action.fields;
  const places = action.matches.length > 0 ? action.matches : [keysNamedBy(fields.target)];
  if (fields.remove) {
    // Like an entry of `exclude`, a removal must go on naming what it hides, unless all around it is withheld anyway.
    const isNeeded = (keys: Keys) => visibilityOf(keys) !== 'withheld' || isVisible(visibilityOf(keys.slice(0, -1)));
    return places.some(isNeeded) ? { ...action, fields } : undefined;
  }
  if (fields.update === undefined) return places.map(visibilityOf).some(isVisible) ? { ...action, fields } : undefined;
  const update = keptPart(fields.update, places, visibilityOf);
  if (update === undefined) return undefined;
  const isWhole = valueKey(update) === valueKey(fields.update) && places.map(visibilityOf).some(isVisible);
  return isWhole ? action : { ...action, fields: { ...fields, update } };
}

/** Gives the overlays to write, the document with the mark that it holds them, and how many actions lost something. */
export function pruneOverlays(catalog: Catalog, pruned: Document, overlaid: Overlaid) {
  const visibilityOf = visibilityIn(catalog, pruned, overlaid);
  const cut: [before: string, after: string][] = [];
  // An action that matches nothing in a bundle's document may be about what that export withheld.
  const isUnplaced = ({ matches, isIncluded }: Action) =>
    matches.length === 0 && !isIncluded && catalog.document[PRUNED_MARK] !== undefined;
  function keep(action: Action): Action | undefined {
    const { fields, matches } = action;
    if (isUnplaced(action)) {
      const { length } = keysNamedBy(fields.target);
      return keptAction(action, (keys) => inWithheld(keys.slice(length).map(String)));
    }
    // It may be for another version. Where all is served, it can be about nothing withheld.
    return matches.length === 0 && catalog.skipped.length === 0 ? action : keptAction(action, visibilityOf);
  }
  const overlays = overlaid.overlays.flatMap((overlay): Overlay[] => {
    const kept = overlay.actions.map(keep);
    const changes = overlay.actions
      .map(({ fields }, at): [string, string] => [digestOf(fields), kept[at] ? digestOf(kept[at].fields) : ''])
      .filter(([before, after]) => before !== after);
    for (const change of changes) cut.push(change);
    // Comments and descriptions may be about anything.
    if (changes.length === 0 && catalog.skipped.length === 0 && !overlay.actions.some(isUnplaced)) return [overlay];
    const actions = kept.filter((action) => action !== undefined);
    const { title = 'Overlay', version = '1' } = objectOf(overlay.fields.info);
    return actions.length > 0
      ? [rewritten(overlay, actions, { overlay: overlay.fields.overlay, info: { title, version } })]
      : [];
  });
  const pointersOf = ({ matches }: Action) =>
    matches
      .map((keys) => keys.slice(0, MARKED_DEPTH))
      .filter((keys) => isVisible(visibilityOf(keys)))
      .map(pointerTo);
  const entries = overlays.flatMap(({ actions }) =>
    actions.map((action) => [digestOf(action.fields), [...new Set(pointersOf(action))]]),
  );
  const mark: JsonObject = { title: overlaid.originalTitle, actions: Object.fromEntries(entries) };
  if (cut.length > 0) mark.pruned = Object.fromEntries(cut);
  return { overlays, document: { ...pruned, [INCLUDED_MARK]: mark }, shortened: cut.length };
}
