import type { SecurityScheme } from '../catalog.ts';
import type { Site } from '../context.ts';
import { declaredParameters } from '../inputs/declared-parameters.ts';
import { securityOf } from './requirements.ts';
import { addedSchemes, declaredSchemes } from './schemes.ts';
import { serverOf } from './servers.ts';

/** Where these operations' requests go and which credentials they take, found without building a schema. */
export function destinationsOf(sites: Site[]): { origins: string[]; schemes: SecurityScheme[] } {
  const origins = new Set<string>();
  const tokenUrls = new Set<string | undefined>();
  const schemes = new Map<string, SecurityScheme>();
  for (const each of sites) {
    const site = { ...each, report() {} };
    const server = serverOf(site);
    if ('origin' in server) origins.add(server.origin);
    const known = declaredSchemes(site.document).size + addedSchemes(site.settings.auth).length;
    if (known === 0) continue;
    // Parameters can only add a scheme, so they are not read once all are found.
    const parameters = schemes.size < known ? declaredParameters(site.document, site.operation) : [];
    for (const { scheme } of securityOf(site, parameters, 'url' in server ? server.url : undefined).flat()) {
      if (!schemes.has(scheme.name)) schemes.set(scheme.name, scheme);
      if (scheme.type === 'oauth') tokenUrls.add(scheme.tokenUrl).add(scheme.refreshUrl);
    }
  }
  for (const url of tokenUrls) if (url) origins.add(new URL(url).origin);
  return { origins: [...origins], schemes: [...schemes.values()] };
}
