import { DocumentError, type LoadedDocument } from '../../../lib/document/document.ts';
import { loadDocument } from '../../../lib/document/load.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import type { Catalog, Operation, Tool, Unmatched } from '../../../lib/mapping/catalog.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { parseSettings, type Settings, SettingsError, type SettingsProblem } from '../../../lib/settings/schema.ts';
import type { DocumentProblem } from './views.ts';

export interface Source extends LoadedDocument {
  text: string;
  revision: string;
  url?: string;
  overlays: OverlayText[];
}

/** Every operation that can be ticked. Ticking does not rebuild it, so what was computed from it stays valid. */
export interface Candidates {
  catalog: Catalog;
  byKey: ReadonlyMap<string, Tool>;
  stamp: string;
  settingsJson: string;
}

export interface Session {
  source: Source;
  /** The settings in force: the person's, unless there are `problems`. */
  settings: Settings;
  problems: SettingsProblem[];
  /** Restrictions that match nothing. A server refuses them, but the preview still runs so that they can be fixed. */
  unmatched: Unmatched[];
  catalog: Catalog;
  candidates: Candidates;
}

let present: Session | undefined;
let loaded: Source | undefined;

/** The last good document under the present settings. */
export function session(): Session {
  if (!present) throw new DOMException('No document has been read yet.', 'AbortError');
  return present;
}

export async function readSource({
  text,
  revision,
  url,
  overlays,
}: Omit<Source, keyof LoadedDocument>): Promise<Source> {
  const location = url ? new URL(url) : undefined;
  const result = await loadDocument(text, { location, overlays, reportsOverlayErrors: true });
  return { ...result, text, revision, url, overlays };
}

/** Resolves to what is wrong with the text, if it does not load. */
export async function load(draft: Pick<Source, 'text' | 'revision' | 'url'>): Promise<DocumentProblem | undefined> {
  try {
    loaded = await readSource({ ...draft, overlays: [] });
    return undefined;
  } catch (error) {
    if (error instanceof DocumentError) return { message: error.message, position: error.position };
    throw error;
  }
}

/** The text is parsed only if the worker does not have it so already. */
export async function sourceOf(wanted: Omit<Source, keyof LoadedDocument>): Promise<Source> {
  return keptSource(wanted.revision, wanted.overlays) ?? readSource(wanted);
}

function keptSource(revision: string | undefined, overlays: OverlayText[]): Source | undefined {
  return [present?.source, loaded].find(
    (source) => source?.revision === revision && JSON.stringify(source?.overlays) === JSON.stringify(overlays),
  );
}

/** That revision of the text, which is either just loaded or already in use, with these overlays. */
export async function sourceFor(revision: string | undefined, overlays: OverlayText[]): Promise<Source> {
  const same = keptSource(revision, overlays);
  if (same) return same;
  const base = [present?.source, loaded].find((source) => source?.revision === revision) ?? session().source;
  return readSource({ ...base, overlays }).catch(async (error): Promise<Source> => {
    if (!(error instanceof DocumentError)) throw error;
    // The text loads alone, so it is the overlays that make it no document.
    const plain = await readSource({ ...base, overlays: [] });
    const at = { file: overlays.at(-1)?.name ?? '', line: 1, column: 1 };
    const message = `The overlays were not applied. ${error.message}`;
    plain.diagnostics.push({ severity: 'error', code: 'invalid-overlay', message, pointer: '', at });
    return { ...plain, overlays };
  });
}

export function configure(settings: Settings, source: Source): Session {
  let problems: SettingsProblem[] | undefined;
  const lastWorking = present?.source === source ? [present.settings] : [];
  for (const attempt of [settings, { ...settings, unsupported: 'skip' as const }, ...lastWorking, {}]) {
    try {
      const catalog = previewCatalog(source.document, parseSettings(attempt));
      const candidates = candidatesOf(source, attempt, catalog);
      const unmatched = problems ? [] : catalog.unmatched();
      present = { source, settings: attempt, problems: problems ?? [], unmatched, catalog, candidates };
      return present;
    } catch (error) {
      if (!(error instanceof SettingsError)) throw error;
      problems ??= error.problems;
    }
  }
  throw new SettingsError(problems ?? []);
}

function candidatesOf(source: Source, settings: Settings, chosen: Catalog): Candidates {
  const { include, exclude, readOnly, ...rest } = settings;
  const settingsJson = JSON.stringify(rest);
  if (present?.source === source && present.candidates.settingsJson === settingsJson) return present.candidates;
  const catalog =
    include || exclude || readOnly ? previewCatalog(source.document, { ...rest, unsupported: 'skip' }) : chosen;
  const byKey = new Map(catalog.tools.map((tool) => [tool.operation.key, tool]));
  return { catalog, byKey, settingsJson, stamp: String(Math.random()) };
}

export function findOperation(key: string): Operation | undefined {
  return session().catalog.operations.find((operation) => operation.key === key);
}

/** The operation's tool as it is served, or as it would be if it were ticked. */
export function findTool(key: string): Tool | undefined {
  const { catalog, candidates } = session();
  return catalog.tools.find((tool) => tool.operation.key === key) ?? candidates.byKey.get(key);
}
