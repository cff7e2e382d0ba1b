import { copyOf, objectOf } from '../base/json.ts';
import { decodeText } from './decode.ts';
import type { Diagnostic, Document, LoadContext, LoadedDocument, LoadOptions } from './document.ts';
import { versionOf } from './formats.ts';
import { checkSize } from './limits.ts';
import { type Parsed, parseText } from './parse.ts';
import { withVendorPaths } from './paths.ts';
import { withAbsoluteServers } from './servers.ts';
import { survey } from './survey.ts';

/** Reads Swagger 2.0 or OpenAPI 3, as JSON or YAML. Throws DocumentError. */
export async function loadDocument(input: string | Uint8Array, options: LoadOptions = {}): Promise<LoadedDocument> {
  checkSize(input.length);
  return load(await parseText(typeof input === 'string' ? input : decodeText(input)), input.length, options);
}

/** The same for a value that is already parsed. It is not changed, but the Document may share its parts. */
export async function loadValue(value: unknown, options: LoadOptions = {}): Promise<LoadedDocument> {
  return load({ value: value as Parsed['value'], diagnostics: [], ...survey(value) }, 0, options);
}

async function load(parsed: Parsed, size: number, options: LoadOptions): Promise<LoadedDocument> {
  const { overlays = [], onJoined } = options;
  if (overlays.length === 0 && !onJoined) return toDocument(parsed, size, options);
  const { diagnostics } = parsed;
  const context = { ...options, size, diagnostics };
  const joined = await joinFiles(parsed, context);
  if (joined) onJoined?.(joined);
  const written = joined ?? objectOf(parsed.value);
  const { value = written, overlaid } =
    overlays.length > 0 ? await (await import('./overlay/apply.ts')).applyOverlays(written, overlays, context) : {};
  return { ...(await toDocument({ value, diagnostics, ...survey(value) }, size, options)), overlaid };
}

/** Overlays see a document's files as one. Undefined where there is only one, which they see exactly as written. */
async function joinFiles({ value, needsBundling }: Parsed, context: LoadContext): Promise<Document | undefined> {
  const { isSwagger } = versionOf(value);
  const { loadReference: read } = context;
  if (!needsBundling || !read) return undefined;
  let hasParts = false;
  const loadReference = async (url: URL) => {
    const content = await read(url);
    hasParts = true;
    return content;
  };
  const [joined, diagnostics] = [copyOf(objectOf(value)), [] as Diagnostic[]];
  await (await import('./bundle/bundle.ts')).bundle(joined, { ...context, loadReference, isSwagger, diagnostics });
  // An overlay may correct a reference. One that still leads nowhere is reported when the result is bundled.
  for (const found of diagnostics) if (found.code !== 'missing-reference') context.diagnostics.push(found);
  return hasParts ? joined : undefined;
}

async function toDocument(parsed: Parsed, size: number, options: LoadOptions): Promise<LoadedDocument> {
  const { declared, full, isSwagger } = versionOf(parsed.value);
  const { diagnostics } = parsed;
  let document: Document = objectOf(parsed.value);
  // Swagger always goes through the bundler, which also moves the targets that the upgrade would displace.
  if (parsed.needsBundling || isSwagger) {
    const { bundle } = await import('./bundle/bundle.ts');
    document = copyOf(document);
    await bundle(document, { ...options, isSwagger, size, diagnostics });
  }
  document = withVendorPaths(document, diagnostics);
  if (isSwagger) {
    const { upgradeSwagger } = await import('./swagger/upgrade.ts');
    document = upgradeSwagger(document, { ...options, size, diagnostics });
  } else if (document.openapi !== full || document.swagger !== undefined) {
    const { swagger: _, ...fields } = document;
    document = { ...fields, openapi: full };
  }
  return { document: withAbsoluteServers(document, options.location), diagnostics, declaredVersion: declared };
}
