import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../base/errors.ts';
import { isUrl, parseWebUrl } from '../base/url.ts';
import { checkFixedValues, spotCheckFixedValues } from '../call/arguments/fixed-values.ts';
import type { TlsOptions } from '../call/transport.ts';
import { type Diagnostic, DocumentError, type LoadedDocument } from '../document/document.ts';
import { loadDocument } from '../document/load.ts';
import type { OverlayText } from '../document/overlay/overlay.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { createCatalog, previewCatalog } from '../mapping/create-catalog.ts';
import { UnmatchedError } from '../mapping/restrictions/unmatched.ts';
import { type SourceConfig, settingsOf } from '../settings/config.ts';
import { SettingsError } from '../settings/schema.ts';
import { checkCallerRules, servedSettings } from './caller-rules.ts';
import { documentHeaderAdvice, documentHeaders } from './document-header.ts';
import { documentNetwork } from './network.ts';
import { type OverlayOptions, type ReadDocument, readDocument, readOverlays } from './read-document.ts';
import { checkRolePatterns } from './role-patterns.ts';
import type { SourceSetup } from './source-setup.ts';
import { readTls, tlsFindings, withTls } from './source-tls.ts';

export type { SourceSetup };

export interface LoadedSource extends SourceSetup {
  /** A pushed document was read from nowhere, so it has no more than a LoadedDocument. */
  loaded: LoadedDocument & Partial<ReadDocument>;
  catalog: Catalog;
  /** About the roles and the lock. */
  operatorFindings: Diagnostic[];
  tls?: TlsOptions;
}

/**
 * Gives the earlier load itself when nothing has changed, so that its built schemas are kept. With `onDownloadError`,
 * the earlier document stands in for one that cannot be downloaded.
 */
export async function loadSource(
  setup: SourceSetup,
  earlier?: LoadedSource,
  onDownloadError?: (error: DownloadError) => void,
): Promise<LoadedSource> {
  const { config } = setup;
  const tls = await explained(setup, () => readTls(config));
  const known = earlier?.config.document === config.document ? earlier.loaded : undefined;
  const overlays = readOverlays(config.overlays);
  const hasSameOverlays = known !== undefined && isDeepStrictEqual(overlays, overlayTextsOf(known));
  // Stdin can be read only once, and a URL may answer that its ETag still holds.
  const fresh =
    known && config.document === '-'
      ? !hasSameOverlays && { ...known, ...(await loadDocument(known.text ?? '', { overlays })) }
      : await read(config, { overlays }, hasSameOverlays ? known?.etag : undefined, tls).catch((error) => {
          if (!(error instanceof DownloadError && hasSameOverlays && onDownloadError)) throw error;
          onDownloadError(error);
          return undefined;
        });
  const loaded = (fresh || known) as LoadedSource['loaded'];
  if (
    earlier &&
    hasSameOverlays &&
    isDeepStrictEqual(
      [config, loaded.document, tls, setup.locked],
      [earlier.config, known?.document, earlier.tls, earlier.locked],
    )
  ) {
    earlier.loaded.etag = loaded.etag;
    return earlier;
  }
  return { ...(await mapSource(setup, loaded, earlier?.catalog)), tls };
}

/** A source's document, without its tools. */
export async function readSource(setup: SourceSetup, { reportsOverlayErrors = false } = {}): Promise<ReadDocument> {
  const { config } = setup;
  const tls = await explained(setup, () => readTls(config));
  return (await read(
    config,
    { overlays: readOverlays(config.overlays), reportsOverlayErrors },
    undefined,
    tls,
  )) as ReadDocument;
}

/** A source's tools to look at and not to serve: a restriction or an overlay that fails is left to the caller. */
export async function previewSource(setup: SourceSetup): Promise<Pick<LoadedSource, 'loaded' | 'catalog'>> {
  const loaded = await readSource(setup, { reportsOverlayErrors: true });
  return { loaded, catalog: await explained(setup, () => previewCatalog(loaded.document, settingsOf(setup.config))) };
}

export function overlayTextsOf(loaded: LoadedDocument | undefined): OverlayText[] {
  return loaded?.overlaid?.overlays.map(({ name, text }) => ({ name, text })) ?? [];
}

export async function mapSource(
  setup: SourceSetup,
  loaded: LoadedSource['loaded'],
  earlier?: Catalog,
): Promise<LoadedSource> {
  const locking = setup.locked && (await import('./lock.ts'));
  return explained(setup, () => {
    const catalog = createCatalog(loaded.document, servedSettings(setup.config), earlier, locking?.lockOf(setup));
    checkCallerRules(catalog, setup.config);
    const operatorFindings = [
      ...(locking?.lockFindings(setup, catalog, earlier) ?? []),
      ...checkRolePatterns(catalog, setup.config.roles, earlier),
    ];
    return { ...setup, loaded, catalog, operatorFindings };
  });
}

async function explained<T>(setup: SourceSetup, action: () => T): Promise<T> {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    const located = await setup.explain(error);
    // The command was well formed, so this is no usage error: it is the document that lacks the name.
    throw error instanceof UnmatchedError ? new Error(located.message, { cause: error }) : located;
  }
}

export function loadSources(setups: SourceSetup[]): Promise<LoadedSource[]> {
  return Promise.all(setups.map((setup) => loadSource(setup)));
}

/** A document's location for messages and logs: a URL's query or user may be a secret. */
export function labelOf({ document }: SourceConfig): string {
  if (!isUrl(document) || !URL.canParse(document)) return document === '-' ? 'stdin' : document;
  const { origin, pathname } = new URL(document);
  return origin + pathname;
}

/** A document's URL gave no document. Unlike a mistake in the config, that may pass. */
export class DownloadError extends Error {}

function transportFor({ document, baseUrl }: SourceConfig, tls: TlsOptions | undefined) {
  const origin = parseWebUrl(document)?.origin;
  return tls && origin ? withTls(documentNetwork(), tls, [origin], baseUrl ? [baseUrl] : []) : undefined;
}

async function read(
  config: SourceConfig,
  overlaying: OverlayOptions,
  etag: string | undefined,
  tls: TlsOptions | undefined,
) {
  const access = {
    headers: documentHeaders(config),
    deniedAdvice: documentHeaderAdvice(config),
    transport: transportFor(config, tls),
  };
  try {
    return await readDocument(config.document, { root: config.root, etag, ...overlaying, ...access });
  } catch (error) {
    const [label, message] = [labelOf(config), messageOf(error)];
    const isInOverlay = error instanceof DocumentError && error.position?.file !== undefined;
    const Failure = parseWebUrl(config.document) && !isInOverlay ? DownloadError : Error;
    throw new Failure(message.includes(label) ? message : `${label}: ${message}`, { cause: error });
  }
}

/** A catalog knows nothing of the operator's certificates, so what it asks for may be there. */
function findingsWith(mapped: readonly Diagnostic[], { loaded, catalog, operatorFindings, tls }: LoadedSource) {
  const open = tls?.client ? mapped.filter(({ code }) => code !== 'no-client-certificate') : mapped;
  return [...operatorFindings, ...tlsFindings(tls, catalog), ...loaded.diagnostics, ...open];
}

/** The warnings and errors that are known without building every tool. */
export function earlyFindings(source: LoadedSource): Diagnostic[] {
  return findingsWith([...source.catalog.earlyDiagnostics, ...spotCheckFixedValues(source.catalog)], source).filter(
    isProblem,
  );
}

/** With the notes. It builds every tool. */
export function allFindings(source: LoadedSource): Diagnostic[] {
  return findingsWith([...source.catalog.diagnostics(), ...checkFixedValues(source.catalog.tools)], source);
}

export function isProblem({ severity }: Diagnostic): boolean {
  return severity !== 'info';
}
