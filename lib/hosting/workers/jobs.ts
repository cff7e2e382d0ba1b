import * as z from 'zod';
import { megabytes } from '../../base/megabytes.ts';
import { signInNeeds } from '../../call/auth/sign-in-needs.ts';
import type { Transport } from '../../call/transport.ts';
import { DocumentError } from '../../document/document.ts';
import { declaresOpenApi } from '../../document/formats.ts';
import { loadValue } from '../../document/load.ts';
import { asOneText } from '../../document/one-text.ts';
import { overlaysSchema } from '../../document/overlay/schema.ts';
import { withholdSecretsInText } from '../../export/secrets/withhold.ts';
import { isShareableUrl } from '../../export/shareable-url.ts';
import { parseBody } from '../../mcp/json-body.ts';
import { HttpError } from '../../mcp/problem.ts';
import { fetchDocument } from '../../network/fetch-document.ts';
import { parseSettings, SettingsError } from '../../settings/schema.ts';
import type { Upstream } from '../api-types.ts';
import { packContent } from '../store/content.ts';
import { answerMcp, keepWarm, openEndpoint, storedEndpoint } from './open-endpoints.ts';
import { type Job, type JobContext, type Jobs, type Lane, MAX_SHARED_BYTES } from './protocol.ts';
import { providerOriginsOf, signInTerms } from './signed-in.ts';

/** An endpoint that takes this much processor time to open would hold up the shared worker at each cold start. */
const MAX_SHARED_OPENING_MS = 250;

/** The main process reads an endpoint's origins, and passes them on with every call. */
const MAX_ORIGINS_LENGTH = 32_000;

const MAX_NOTES = 20;

const endpointBody = z.strictObject({
  document: z.custom((value) => typeof value === 'object', 'Expected the parsed OpenAPI document, as an object.'),
  overlays: overlaysSchema.optional(),
  settings: z.unknown().optional(),
  upstream: z.enum(['sample', 'live']),
  signIn: z.boolean().optional(),
});

const shareBody = z.strictObject({
  document: z.string("Expected the document's text, as a string.").min(1),
  overlays: overlaysSchema.optional(),
  location: z.string().max(2000).refine(isShareableUrl, 'Expected a URL with no query or password.').optional(),
  settings: z.unknown().optional(),
  view: z
    .record(z.string().max(50), z.string().max(2000))
    .refine((view) => Object.keys(view).length <= 10, 'Expected at most 10 entries.')
    .optional(),
});

export async function runJob(job: Job, context: JobContext): Promise<unknown> {
  try {
    if (job.kind === 'mcp') return await answerMcp(job.input, context);
    if (job.kind === 'endpoint') return await prepareEndpoint(job.input);
    if (job.kind === 'providers') return await providerOrigins(job.input, context);
    return job.kind === 'share' ? await prepareShare(job.input) : await importDocument(job.input, context);
  } catch (error) {
    if (error instanceof SettingsError) throw new HttpError('invalid-settings', error.message);
    if (error instanceof RangeError)
      throw new HttpError('too-costly', `This is nested too deeply or grows too large: ${error.message}.`);
    if (!(error instanceof DocumentError)) throw error;
    throw new HttpError(error.code === 'unreadable' ? 'import-failed' : 'invalid-document', error.message);
  }
}

async function prepareEndpoint(input: Jobs['endpoint']['input']): Promise<Jobs['endpoint']['output']> {
  const { upstream, ...body } = parseBody(endpointBody, input.body);
  const { fixed } = input;
  const signsIn = choosesSignIn(body.signIn, upstream, fixed);
  const settings = parseSettings(body.settings);
  const { document, overlaid } = await loadValue(body.document, { overlays: body.overlays });
  if (overlaid && JSON.stringify(document).length > input.maxBytes) {
    throw new HttpError(
      'too-large',
      `With its overlays, the document is over the limit of ${megabytes(input.maxBytes)}.`,
    );
  }
  const before = process.cpuUsage();
  const open = openEndpoint({ document, settings, upstream });
  if (open.catalog.unmatched().length > 0) throw new SettingsError(open.catalog.unmatched());
  // What cannot be listed is refused now, while the old tools still serve.
  open.gateway.list();
  const openingMs = process.cpuUsage(before).user / 1000;
  const origins = open.catalog.origins();
  requireFew(origins);
  if (upstream === 'live' && fixed) requireWithin(fixed.origins, origins);
  const terms = signsIn ? signInTerms(open.catalog, fixed?.providerOrigins) : undefined;
  if (terms) requireWithin(terms.providerOrigins, providerOriginsOf(terms.api));

  const { content, jsonLength } = packContent({ document, settings, upstream });
  keepWarm(input.revision, open, jsonLength);
  const large = jsonLength > MAX_SHARED_BYTES || openingMs > MAX_SHARED_OPENING_MS;
  const lane: Lane = settings.disclosure === 'code' ? 'script' : large ? 'private' : 'shared';
  return { content, upstream, origins, lane, signIn: terms && JSON.stringify(terms) };
}

function choosesSignIn(asked: boolean | undefined, upstream: Upstream, fixed: Jobs['endpoint']['input']['fixed']) {
  const before = fixed && fixed.providerOrigins !== undefined;
  const signsIn = asked ?? before ?? false;
  if (signsIn !== (before ?? signsIn)) {
    throw new HttpError(
      'origins-fixed',
      'Whether callers sign in is fixed when an endpoint is made. Make a new endpoint.',
    );
  }
  if (signsIn && upstream === 'sample') throw new HttpError('bad-request', 'Callers sign in to live endpoints only.');
  return signsIn;
}

async function providerOrigins(input: Jobs['providers']['input'], context: JobContext): Promise<string[]> {
  const { catalog, live } = await storedEndpoint(input, context);
  const origins = live ? signInNeeds(catalog).schemes.flatMap(({ signInOrigins }) => signInOrigins) : [];
  requireFew(origins);
  return origins;
}

function requireFew(origins: string[]): void {
  if (origins.reduce((length, origin) => length + origin.length, 0) <= MAX_ORIGINS_LENGTH) return;
  throw new HttpError(
    'too-large',
    `The origins of an endpoint's servers take at most ${MAX_ORIGINS_LENGTH} characters together. ` +
      'Set `baseUrl`, or choose fewer tools.',
  );
}

function requireWithin(fixed: string[], origins: string[]): void {
  const known = new Set(fixed);
  const added = origins.find((origin) => !known.has(origin));
  if (!added) return;
  throw new HttpError(
    'origins-fixed',
    `This would send requests to ${added}. An endpoint's origins are fixed when it is made, so that nobody can ` +
      "redirect another person's credentials. Make a new endpoint.",
  );
}

async function prepareShare(input: Jobs['share']['input']): Promise<Jobs['share']['output']> {
  const { document, overlays, location, settings, view } = parseBody(shareBody, input.body);
  const chosen = parseSettings(settings);
  const shared = await withholdSecretsInText(document, chosen, overlays);
  const { content } = packContent({
    document: shared.text,
    overlays: shared.overlays,
    location,
    settings: settings == null ? undefined : shared.settings,
    view,
  });
  return { content, withheld: shared.notes.slice(0, MAX_NOTES) };
}

async function importDocument(input: Jobs['import']['input'], context: JobContext): Promise<Jobs['import']['output']> {
  const served: string[] = [];
  const transport: Transport = async (request, { signal, maxBytes }) => {
    const response = await context.exchange({ kind: 'exchange', request, maxBytes }, signal);
    if (response.status < 300) served.push(request.url);
    return response;
  };
  const { text } = await asOneText((options) => fetchDocument(input.url, transport, options), declaresOpenApi).catch(
    (error) => {
      // A parser's message can quote the text, and nothing but an OpenAPI document may come back.
      if (!(error instanceof DocumentError) || error.code === 'unreadable') throw error;
      const where = error.position ? ` (line ${error.position.line}, column ${error.position.column})` : '';
      throw new HttpError(
        'invalid-document',
        `This URL gives no readable OpenAPI document${where}. Check the URL, or download the file and open it.`,
      );
    },
  );
  return { json: Buffer.from(JSON.stringify({ document: text, url: served[0] })) };
}
