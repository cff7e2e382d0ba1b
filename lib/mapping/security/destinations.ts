import type { SecurityRequirement, SecurityScheme, Tool } from '../catalog.ts';
import { contextOf, type OperationContext } from '../context.ts';
import { declaredParameters } from '../inputs/declared-parameters.ts';
import { securityOf } from './requirements.ts';
import { addedSchemes, declaredSchemes } from './schemes.ts';
import { serverOf } from './servers.ts';

/** Where these operations' requests go and which credentials they take, found without building a schema. */
export function destinationsOf(contexts: OperationContext[]): {
  servers: string[];
  origins: string[];
  schemes: SecurityScheme[];
} {
  const servers = new Set<string>();
  const origins = new Set<string>();
  const tokenUrls = new Set<string | undefined>();
  const schemes = new Map<string, SecurityScheme>();
  for (const each of contexts) {
    const context = { ...each, report() {} };
    const server = serverOf(context);
    if ('origin' in server) origins.add(server.origin);
    if ('url' in server) servers.add(server.url);
    const known = declaredSchemes(context.document).size + addedSchemes(context.settings.auth).length;
    if (known === 0) continue;
    // Parameters can only add a scheme, so they are not read once all are found.
    const parameters = schemes.size < known ? declaredParameters(context.document, context.operation) : [];
    for (const { scheme } of securityOf(context, parameters, 'url' in server ? server.url : undefined).flat()) {
      if (!schemes.has(scheme.name)) schemes.set(scheme.name, scheme);
      if (scheme.type === 'oauth') tokenUrls.add(scheme.tokenUrl).add(scheme.refreshUrl);
    }
  }
  for (const url of tokenUrls) if (url) origins.add(new URL(url).origin);
  return { servers: [...servers], origins: [...origins], schemes: [...schemes.values()] };
}

/** One tool's origin and the alternatives of its plan, found without building a schema. */
export function accessOf(tool: Tool): { origin?: string; alternatives: SecurityRequirement[][] } {
  const context = contextOf(tool);
  const server = serverOf(context);
  const { url, origin } = 'url' in server ? server : {};
  return { origin, alternatives: securityOf(context, declaredParameters(context.document, tool.operation), url) };
}
