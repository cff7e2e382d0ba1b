import * as z from 'zod';
import { messageOf } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { MAX_DOCUMENT_BYTES } from '../document/limits.ts';
import { loadDocument, loadValue } from '../document/load.ts';
import { problemResponse } from '../mcp/problem.ts';
import { readText } from '../mcp/request-body.ts';
import type { Log } from '../network/log.ts';
import { mapSource } from '../node/load-source.ts';
import { type SourceConfig, settingsOf, sourceOptionsSchema } from '../settings/config.ts';
import { parseSettings, parseWith, settingsSchema } from '../settings/schema.ts';
import type { LiveSources } from './live-sources.ts';

const pushSchema = z.strictObject({
  document: z.union([z.string(), z.looseObject({})], 'Expected the document, as an object or as text.'),
  settings: settingsSchema.omit({ namespace: true }).optional(),
  roles: sourceOptionsSchema.shape.roles,
  forwardHeaders: sourceOptionsSchema.shape.forwardHeaders,
});

/** `PUT` and `DELETE /admin/sources/:namespace`, for a caller whose token has been checked. */
export async function adminRoute(request: Request, namespace: string, live: LiveSources, log: Log): Promise<Response> {
  if (request.method !== 'PUT' && request.method !== 'DELETE') {
    return problemResponse(405, 'A source takes PUT or DELETE.', { allow: 'PUT, DELETE' });
  }
  try {
    const response = await (request.method === 'PUT' ? put(request, namespace, live) : remove(namespace, live));
    if (response.ok) live.adminOwned.add(namespace);
    log.info('admin', { method: request.method, namespace, status: response.status });
    return response;
  } catch (error) {
    log.warn('admin', { method: request.method, namespace, status: 422 });
    return problemResponse(422, `Nothing was changed. ${messageOf(error)}`);
  }
}

async function put(request: Request, namespace: string, live: LiveSources): Promise<Response> {
  const text = await readText(request, MAX_DOCUMENT_BYTES);
  if (text === undefined) return problemResponse(413, `A source takes at most ${MAX_DOCUMENT_BYTES} bytes.`);
  const body = parseJson(text);
  if (body === undefined) return problemResponse(400, 'Send JSON: { "document": ..., "settings": ... }.');
  const { document, settings, ...options } = parseWith(pushSchema, body);
  // With no location or loader, a pushed document reads neither the disk nor the network.
  const loaded = await (typeof document === 'string' ? loadDocument(document) : loadValue(document));

  let response!: Response;
  await live.update(async (sources) => {
    const old = sources.find(({ config }) => config.namespace === namespace);
    const config: SourceConfig = {
      // Leaving a restriction out of a push must not lift it.
      ...(old && settingsOf(old.config)),
      ...settings,
      ...parseSettings({ namespace }),
      roles: options.roles ?? old?.config.roles,
      forwardHeaders: options.forwardHeaders ?? old?.config.forwardHeaders,
      document: `/admin/sources/${namespace}`,
    };
    if (!config.roles && live.hasRoles()) throw new Error('This server has `roles`, so the source needs them too.');
    const source = await mapSource({ config, explain: async (error) => error }, loaded, old?.catalog);
    const { tools, skipped } = source.catalog;
    const summary = { namespace, tools: tools.length, skipped: skipped.length, origins: source.catalog.origins() };
    response = Response.json(summary, { status: old ? 200 : 201 });
    return old ? sources.map((other) => (other === old ? source : other)) : [...sources, source];
  });
  return response;
}

async function remove(namespace: string, live: LiveSources): Promise<Response> {
  let found = false;
  await live.update(async (sources) => {
    const others = sources.filter(({ config }) => config.namespace !== namespace);
    found = others.length < sources.length;
    return others;
  });
  return found ? new Response(null, { status: 204 }) : problemResponse(404, `There is no source "${namespace}".`);
}
