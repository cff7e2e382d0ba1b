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
import { child } from '../../base/pointer.ts';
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
import { keysNamedBy, rewritten } from './overlay-files.ts';

/**
 * What may be said of a place in the document:
 * - `served`: anything.
 * - `mixed`: it holds served and withheld parts, so each is judged.
 * - `selects`: anything, since it may be the reason why an operation is withheld, as a tag is.
 * - `flags`: for the same reason, switches such as `x-internal: true`, and nothing else.
 * - `withheld`: nothing.
 */
type Scope = 'served' | 'mixed' | 'selects' | 'flags' | 'withheld';
type Scopes = (keys: Keys) => Scope;

/** Deep enough to tell an operation or a component. */
const MARKED_DEPTH = 4;
const SWAGGER_SECTIONS = ['definitions', 'parameters', 'responses'];

function inWithheld([field]: string[]): Scope {
  if (field === undefined || field === 'deprecated' || field.startsWith('x-')) return 'flags';
  return field === 'tags' || field === 'operationId' ? 'selects' : 'withheld';
}

function scopesOf(catalog: Catalog, pruned: Document, { corrected, origins }: Overlaid): Scopes {
  const routeOf = (pointer: string) => pointer.replace(`#${VENDOR_PATHS}`, '');
  const served = new Set(catalog.tools.map(({ operation }) => operation.key).map(routeOf));
  const servedPaths = new Set([...served].map((key) => key.slice(key.indexOf(' ') + 1)));
  const components = objectOf(pruned.components);
  const tags = new Set(listOf(pruned.tags).map((tag) => objectOf(tag).name));
  // The upgrade writes some of Swagger's shared parameters into the operations that use them.
  const servedText = once(() => JSON.stringify([...servedPaths].map((path) => own(objectOf(corrected.paths), path))));
  const restrictions = JSON.stringify([catalog.settings.exclude, catalog.settings.operations]);
  const isAdded = (holder: Json | undefined, key: string) => typeof origins.get(holder)?.get(key) === 'object';

  function inPaths(section: string, [path, field, ...inner]: string[]): Scope {
    if (path === undefined) return 'mixed';
    if (path === '*' || field === '*') return path === '*' || servedPaths.has(path) ? 'served' : 'withheld';
    if (field === undefined) return servedPaths.has(path) ? 'mixed' : 'flags';
    const isAdditional = field === 'additionalOperations';
    if (!isAdditional && !METHODS.includes(field)) return servedPaths.has(path) ? 'served' : inWithheld([field]);
    const method = isAdditional ? inner.shift() : field.toUpperCase();
    if (method === undefined) return 'flags';
    if (served.has(`${method} ${path}`)) return 'served';
    // No version of the document will have an operation that an overlay added. Only the settings may still need it.
    const item = own(objectOf(corrected[section]), path);
    const names = [path, objectOf(own(objectOf(item), field)).operationId];
    const isNamed = names.some((name) => typeof name === 'string' && restrictions.includes(name));
    return (isAdded(corrected[section], path) || isAdded(item, field)) && !isNamed ? 'withheld' : inWithheld(inner);
  }

  function named(name: string | undefined, isKept: (name: string) => boolean): Scope {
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
function keptPart(value: Json | undefined, places: Keys[], scopeOf: Scopes): Json | undefined {
  const scopes = new Set(places.map(scopeOf));
  if (scopes.has('served') || scopes.has('selects')) return value;
  if (places.some((keys) => keys.length === 1 && keys[0] === 'tags')) return keptTags(value, scopeOf);
  if (!isObject(value)) return scopes.has('flags') && /^(true|false)$/.test(String(value)) ? value : undefined;
  const open = places.filter((keys) => scopeOf(keys) !== 'withheld');
  const parts = mapValues(value, (inner, key) =>
    keptPart(
      inner,
      open.map((keys) => [...keys, key]),
      scopeOf,
    ),
  );
  const kept = filterValues(parts, (part) => part !== undefined);
  // An empty object makes room for a later `copy`.
  return Object.keys(kept).length > 0 || (Object.keys(value).length === 0 && scopes.has('mixed')) ? kept : undefined;
}

function keptTags(value: Json | undefined, scopeOf: Scopes): Json | undefined {
  const kept = [value].flat().flatMap((tag) => {
    const { name } = objectOf(tag);
    const part = keptPart(tag, [['tags', `=${name}`]], scopeOf);
    return isObject(part) ? { name, ...part } : [];
  });
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept : kept[0];
}

const isVisible = (scope: Scope) => scope === 'served' || scope === 'mixed';

function keptAction(action: Action, scopeOf: Scopes): Action | undefined {
  const { description, ...fields } = action.fields;
  const places = action.matches.length > 0 ? action.matches : [keysNamedBy(fields.target)];
  if (fields.remove) {
    // Like an entry of `exclude`, a removal must go on naming what it hides, unless all around it is withheld anyway.
    const isNeeded = (keys: Keys) => scopeOf(keys) !== 'withheld' || isVisible(scopeOf(keys.slice(0, -1)));
    return places.some(isNeeded) ? { ...action, fields } : undefined;
  }
  if (fields.update === undefined) return places.map(scopeOf).some(isVisible) ? { ...action, fields } : undefined;
  const update = keptPart(fields.update, places, scopeOf);
  if (update === undefined) return undefined;
  const isWhole = valueKey(update) === valueKey(fields.update) && places.map(scopeOf).some(isVisible);
  return isWhole ? action : { ...action, fields: { ...fields, update } };
}

/** Gives the overlays to write, the document with the mark that it holds them, and how many actions lost something. */
export function pruneOverlays(catalog: Catalog, pruned: Document, overlaid: Overlaid) {
  const scopeOf = scopesOf(catalog, pruned, overlaid);
  let shortened = 0;
  const overlays = overlaid.overlays.flatMap((overlay): Overlay[] => {
    // An action that matches nothing may be for another version. Where all is served, it can be about nothing withheld.
    const isHarmless = ({ matches }: Action) => matches.length === 0 && catalog.skipped.length === 0;
    const kept = overlay.actions.map((action) => (isHarmless(action) ? action : keptAction(action, scopeOf)));
    const cut = overlay.actions.filter(({ fields }, at) => !kept[at] || digestOf(kept[at].fields) !== digestOf(fields));
    shortened += cut.length;
    // Comments and descriptions may be about anything.
    if (cut.length === 0 && catalog.skipped.length === 0) return [overlay];
    const actions = kept.filter((action) => action !== undefined);
    const { title = 'Overlay', version = '1' } = objectOf(overlay.fields.info);
    return actions.length > 0
      ? [rewritten(overlay, actions, { overlay: overlay.fields.overlay, info: { title, version } })]
      : [];
  });
  const pointersOf = ({ matches }: Action) =>
    matches
      .map((keys) => keys.slice(0, MARKED_DEPTH))
      .filter((keys) => isVisible(scopeOf(keys)))
      .map((keys) => keys.reduce<string>(child, ''));
  const entries = overlays.flatMap(({ actions }) =>
    actions.map((action) => [digestOf(action.fields), [...new Set(pointersOf(action))]]),
  );
  const mark: JsonObject = { title: overlaid.originalTitle, actions: Object.fromEntries(entries) };
  return { overlays, document: { ...pruned, [INCLUDED_MARK]: mark }, shortened };
}
