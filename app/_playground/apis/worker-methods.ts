import { listOf, objectOf, textOf } from '../../../lib/base/json.ts';
import { type Document, DocumentError } from '../../../lib/document/document.ts';
import { originalTitleOf } from '../../../lib/document/overlay/overlay.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { operationIdentity } from '../../../lib/mapping/matching/match-catalogs.ts';
import { listOperations } from '../../../lib/mapping/operations.ts';
import { resolveSettings } from '../../../lib/settings/resolve.ts';
import { parseSettings, SettingsError } from '../../../lib/settings/schema.ts';
import { readSource, sourceFor } from '../worker/session.ts';
import type { Version } from './list.ts';
import type { Signature } from './recognition.ts';

function signatureOf(document: Document): Signature {
  const hosts = listOf(document.servers).flatMap(
    (server) => /\/\/([^/]+)/.exec(textOf(objectOf(server).url) ?? '')?.[1] ?? [],
  );
  return {
    title: originalTitleOf(document),
    hosts,
    operations: listOperations(document, resolveSettings({}).rules, () => {}).map(operationIdentity),
  };
}

export async function loadedSignature(revision: string): Promise<Signature> {
  return signatureOf((await sourceFor(revision, [])).document);
}

/** Undefined where the document or the settings have an error. */
function unlessBroken<T>(reading: Promise<T>): Promise<T | undefined> {
  return reading.catch((error) => {
    if (error instanceof DocumentError || error instanceof SettingsError) return undefined;
    throw error;
  });
}

/** Of a version that is not open. If edits broke its text, the text as it was opened stands for it. */
export async function storedSignature(draft: Version['draft']): Promise<Signature> {
  const load = (text = '') => unlessBroken(readSource({ ...draft, text, overlays: [] }));
  const loaded = (await load(draft.text)) ?? (await load(draft.original));
  return loaded ? signatureOf(loaded.document) : { title: '', hosts: [], operations: [] };
}

export function describeVersion({ draft, settings, overlays }: Version) {
  return unlessBroken(
    readSource({ ...draft, overlays }).then(({ document }) => {
      const { title, version, tools } = previewCatalog(document, parseSettings(settings));
      return { title, version, toolCount: tools.length };
    }),
  );
}
