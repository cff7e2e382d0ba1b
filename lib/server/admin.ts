import * as z from 'zod';
import { messageOf } from '../base/errors.ts';
import { MAX_DOCUMENT_BYTES } from '../document/limits.ts';
import { loadDocument, loadValue } from '../document/load.ts';
import { overlaysSchema } from '../document/overlay/schema.ts';
import { parseBody } from '../mcp/json-body.ts';
import { HttpError } from '../mcp/problem.ts';
import { readText } from '../mcp/request-body.ts';
import type { Log } from '../network/log.ts';
import { callerRulesOf } from '../node/caller-rules.ts';
import { mapSource, overlayTextsOf, type SourceSetup } from '../node/load-source.ts';
import { type SourceConfig, settingsOf, sourceOptionsSchema } from '../settings/config.ts';
import { parseSettings, parseWith, SettingsError, settingsSchema } from '../settings/schema.ts';
import { recordOfPushed } from './live-lock.ts';
import { type LiveSources, waitingIn } from './live-sources.ts';

const pushSchema = z.strictObject({
  document: z.union([z.string(), z.looseObject({})], 'Expected the document, as an object or as text.'),
  overlays: overlaysSchema.optional(),
  settings: settingsSchema.omit({ namespace: true }).optional(),
  roles: sourceOptionsSchema.shape.roles,
  forwardHeaders: sourceOptionsSchema.shape.forwardHeaders,
});

/** `PUT` and `DELETE /admin/sources/:namespace`, for a caller whose token has been checked. */
export async function adminRoute(request: Request, namespace: string, live: LiveSources, log: Log): Promise<Response> {
  const change = request.method === 'PUT' ? put(request, namespace, live) : remove(namespace, live);
  const response = await change.catch((error) => refusalOf(error).toResponse());
  if (response.ok) live.adminOwned.add(namespace);
  log[response.status === 422 ? 'warn' : 'info']('admin', {
    method: request.method,
    namespace,
    status: response.status,
  });
  return response;
}

function unavailableAt(namespace: string, live: LiveSources) {
  return [...live.unavailable].find(({ setup }) => setup.config.namespace === namespace);
}

function refusalOf(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  const code = error instanceof SettingsError ? 'invalid-settings' : 'invalid-document';
  return new HttpError(code, `Nothing was changed. ${messageOf(error)}`);
}

async function put(request: Request, namespace: string, live: LiveSources): Promise<Response> {
  const text = await readText(request, MAX_DOCUMENT_BYTES);
  if (typeof text !== 'string') throw new HttpError('too-large', `A source takes at most ${MAX_DOCUMENT_BYTES} bytes.`);
  const body = parseBody(z.unknown(), text, 'Send JSON: { "document": ..., "settings": ... }.');
  const { document, overlays: given, settings, ...options } = parseWith(pushSchema, body);

  let response!: Response;
  await live.update(async (sources) => {
    const old = sources.find(({ config }) => config.namespace === namespace);
    // An overlay may hide operations, so it too stays unless the push names others.
    const overlays = given ?? overlayTextsOf(old?.loaded);
    // With no location or loader, a pushed document reads neither the disk nor the network.
    const loaded = await (typeof document === 'string'
      ? loadDocument(document, { overlays })
      : loadValue(document, { overlays }));
    if (!old && unavailableAt(namespace, live)) {
      throw new Error('This source has not loaded yet, so a push could not keep its restrictions. DELETE it first.');
    }
    const config: SourceConfig = {
      // Leaving a restriction out of a push must not lift it.
      ...(old && settingsOf(old.config)),
      ...settings,
      ...parseSettings({ namespace }),
      ...callerRulesOf(old?.config),
      roles: options.roles ?? old?.config.roles,
      forwardHeaders: options.forwardHeaders ?? old?.config.forwardHeaders,
      document: `/admin/sources/${namespace}`,
    };
    if (!config.roles && live.hasRoles()) throw new Error('This server has `roles`, so the source needs them too.');
    const setup: SourceSetup = {
      config,
      explain: async (error) => error,
      locked: old?.locked ?? (await recordOfPushed(live, namespace)),
      configPath: old?.configPath,
      home: old?.home,
    };
    // A push can neither name a certificate nor lift the operator's pin.
    const source = {
      ...(await mapSource(setup, loaded, old?.catalog)),
      tls: old?.tls,
    };
    const { tools, skipped } = source.catalog;
    const summary = { namespace, tools: tools.length, skipped: skipped.length, origins: source.catalog.origins() };
    response = Response.json({ ...summary, waiting: waitingIn(source.catalog) }, { status: old ? 200 : 201 });
    return old ? sources.map((other) => (other === old ? source : other)) : [...sources, source];
  });
  return response;
}

async function remove(namespace: string, live: LiveSources): Promise<Response> {
  await live.update(async (sources) => {
    const others = sources.filter(({ config }) => config.namespace !== namespace);
    const awaited = unavailableAt(namespace, live);
    if (awaited) live.unavailable.delete(awaited);
    else if (others.length === sources.length) throw new HttpError('not-found', `There is no source "${namespace}".`);
    return others;
  });
  return new Response(null, { status: 204 });
}
