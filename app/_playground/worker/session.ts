import { objectOf, textOf } from '../../../lib/base/json.ts';
import { DocumentError, type LoadedDocument } from '../../../lib/document/document.ts';
import { loadDocument } from '../../../lib/document/load.ts';
import type { Catalog, Operation, Tool, Unmatched } from '../../../lib/mapping/catalog.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { parseSettings, type Settings, SettingsError, type SettingsProblem } from '../../../lib/settings/schema.ts';
import type { DocumentProblem } from './views.ts';

export interface Source extends LoadedDocument {
  text: string;
  revision: string;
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

export async function load(draft: {
  text: string;
  revision: string;
  url?: string;
}): Promise<{ title: string } | { problem: DocumentProblem }> {
  const { text, revision, url } = draft;
  try {
    loaded = { ...(await loadDocument(text, { location: url ? new URL(url) : undefined })), text, revision };
    return { title: textOf(objectOf(loaded.document.info).title) ?? '' };
  } catch (error) {
    if (error instanceof DocumentError) return { problem: { message: error.message, position: error.position } };
    throw error;
  }
}

/** Builds the session for that revision of the text, which is either just loaded or already in use. */
export function configure(settings: Settings, revision: string | undefined): Session {
  const source = loaded && loaded.revision === revision ? loaded : session().source;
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
