import { filterValues, isObject, type Json, type JsonObject, listOf, objectOf, textOf } from '../../base/json.ts';
import { dereference } from '../../base/pointer.ts';
import { isWebUrl, withoutQueryOrFragment } from '../../base/url.ts';
import type { Document } from '../document.ts';
import { BASE_PATH_MARK } from '../servers.ts';

/** Swagger 2.0, "Swagger Object": a missing host or scheme is the one that served the document. */
export function serversOf(swagger: Document, schemes: Json | undefined, location: URL | undefined): Json[] {
  const origin = isWebUrl(location) ? location : undefined;
  const azure = objectOf(swagger['x-ms-parameterized-host']);
  const declaredHost = textOf(azure.hostTemplate) ?? textOf(swagger.host);
  const host = (declaredHost ?? origin?.host)?.replace(/\/$/, '');
  const basePath = textOf(swagger.basePath)?.replace(/^(?![/{])/, '/') ?? '';
  if (!host) return basePath ? [{ url: basePath }] : [];
  const extra = {
    ...(azure.hostTemplate ? { variables: variablesOf(swagger, azure) } : {}),
    ...(basePath.length > 1 && { [BASE_PATH_MARK]: withoutQueryOrFragment(basePath) }),
  };
  if (host.includes('://') || azure.useSchemePrefix === false) return [{ url: host + basePath, ...extra }];
  const listed = [schemes].flat().filter((scheme) => typeof scheme === 'string' && /^https?$/i.test(scheme));
  const served = origin?.protocol.slice(0, -1);
  // Generators list both schemes whatever the server speaks; the one that just answered is known to work.
  const useServed = served && (listed.length === 0 || (!declaredHost && listed.includes(served)));
  const chosen = useServed ? [served] : listed.length > 0 ? listed : ['https'];
  return chosen.map((scheme) => ({ url: `${String(scheme).toLowerCase()}://${host}${basePath}`, ...extra }));
}

function variablesOf(swagger: Document, azure: JsonObject): JsonObject {
  const parameters = listOf(azure.parameters).map((parameter) => dereference(swagger, parameter)?.value);
  const isKept = (value: Json | undefined, key: string) => key === 'default' || (key === 'description' && !!value);
  return Object.fromEntries(parameters.filter(isObject).map((it) => [String(it.name), filterValues(it, isKept)]));
}
