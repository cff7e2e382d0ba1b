/** Takes credentials out of a document's URLs. It reads Swagger and OpenAPI 3, as written or as loaded. */
import { isObject, type Json, type JsonObject, objectOf, textOf } from '../../base/json.ts';
import { looksLikeCredential } from '../../settings/credential-names.ts';

/** Stands in for a variable's value. Without one the server would be passed over, and calls would go to the next. */
export const WITHHELD = 'WITHHELD';

/** What was taken out, by name. Never a value. */
export class Removed {
  userinfo = false;
  headers = new Set<string>();
  /** Names in the query of a server's URL. */
  query = new Set<string>();
  /** Names in the query of an OAuth URL. */
  oauthQuery = new Set<string>();
  variables = new Set<string>();
  /** Variables that were filled into a part that is gone, whatever their names. */
  inRemovedParts = new Set<string>();
}

const OAUTH_URL = /^(token|refresh|authorization|deviceAuthorization|openIdConnect|oauth2Metadata)Url$/;
/** These hold data and its description, where a `servers` or a `tokenUrl` is the API's own business. */
const DATA = /^(examples?|schemas?|definitions)$/;
/** Their keys are names that an author chose. */
const NAMED = /^(securitySchemes|securityDefinitions|pathItems|webhooks|callbacks|links)$/;
/** It is read as text: a URL parser refuses templates and bare hosts, and a password that holds a `/` or a `#`. */
const USERINFO = /^(\s{0,20}(?:[^/?#@\s]*:)?\/\/|)([^/?#]*|[^/?#:@[]*:(?!\d*[/?#]|\{[^{}]*\}[/?#])[^@]*)@/;

export function withoutUrlSecrets(url: string, removed: Removed, names = removed.query): string {
  const noteVariables = (part: string) => {
    for (const name of part.match(/(?<=\{)[^{}]+(?=\})/g) ?? []) removed.inRemovedParts.add(name);
  };
  const bare = url.replace(USERINFO, (_, start: string, userinfo: string) => {
    removed.userinfo = true;
    noteVariables(userinfo);
    return start;
  });
  return bare.replace(/\?([^#]*)/, (whole, query: string) => {
    const pairs = query.split('&');
    const kept = pairs.filter((pair) => {
      const [[name, value] = ['', '']] = new URLSearchParams(pair);
      if (!value || !looksLikeCredential(name, { onWire: true, value })) return true;
      names.add(name);
      noteVariables(pair);
      return false;
    });
    if (kept.length === pairs.length) return whole;
    return kept.length > 0 ? `?${kept.join('&')}` : '';
  });
}

/** The value of a server's variable, which may be a secret itself or a URL that holds one. */
export function withoutVariableSecret(name: string, value: string, removed: Removed): string {
  if (value === '' || value === WITHHELD) return value;
  if (!removed.inRemovedParts.has(name) && !looksLikeCredential(name, { value })) {
    // Outside a URL, an `@` is most likely a mail address's.
    return /[:?]/.test(value) ? withoutUrlSecrets(value, removed) : value;
  }
  if (!removed.inRemovedParts.has(name)) removed.variables.add(name);
  return WITHHELD;
}

function cleanVariable(name: string, variable: Json, removed: Removed): Json {
  const clean = (value: Json): Json => {
    const text = textOf(value) ?? '';
    const cleaned = withoutVariableSecret(name, text, removed);
    return cleaned === text ? value : cleaned;
  };
  return changed(variable, (value, key) => {
    if (key === 'enum') return changed(value, clean);
    return key === 'default' || key === 'example' ? clean(value) : value;
  });
}

function cleanServer(server: Json, removed: Removed): Json {
  if (typeof server === 'string') return withoutUrlSecrets(server, removed);
  if (!isObject(server)) return server;
  // The URL comes first, since it shows which variables are secrets.
  const withUrl = changed(server, (value, key) =>
    /^(url|hostTemplate)$/.test(key) ? cleanServer(value, removed) : value,
  );
  return changed(withUrl, (value, key) => {
    if (key === 'variables') return changed(value, (each, name) => cleanVariable(name, each, removed));
    if (key === 'parameters')
      return changed(value, (each) => cleanVariable(String(objectOf(each).name), each, removed));
    return value;
  });
}

/** Maps a list or an object, and gives the same one back if nothing in it changed. */
function changed(node: Json, change: (value: Json, key: string) => Json): Json {
  if (typeof node !== 'object' || node === null) return node;
  const entries = Object.entries(node);
  const next = entries.map(([key, value]) => [key, value === undefined ? value : change(value, key)] as const);
  if (next.every(([, value], at) => value === entries[at]?.[1])) return node;
  return Array.isArray(node) ? next.map(([, value]) => value ?? null) : Object.fromEntries(next);
}

function clean(node: Json, removed: Removed, parent?: string): Json {
  return changed(node, (value, key) => {
    if (NAMED.test(parent ?? '')) return clean(value, removed, '');
    if (DATA.test(key)) return value;
    if (/^(x-)?servers$/.test(key) && Array.isArray(value)) return changed(value, (each) => cleanServer(each, removed));
    const isSwaggerHost = parent === undefined && /^(host|basePath|x-ms-parameterized-host)$/.test(key);
    if (isSwaggerHost || /^servers?$/.test(key)) return cleanServer(value, removed);
    if (typeof value === 'string' && OAUTH_URL.test(key)) return withoutUrlSecrets(value, removed, removed.oauthQuery);
    return clean(value, removed, key);
  });
}

/** Gives the document itself if it holds none. */
export function withoutDocumentSecrets(document: JsonObject, removed: Removed): JsonObject {
  return objectOf(clean(document, removed));
}
