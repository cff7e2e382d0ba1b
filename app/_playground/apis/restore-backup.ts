import '../worker/no-eval.ts';
import * as z from 'zod';
import { openVersion } from '../state/drafts.ts';
import { newId } from '../state/store.ts';
import { listApis, readVersion, saveAnew } from './autosave.ts';
import { FORMAT } from './backup.ts';
import { type ApiEntry, hasSameChoices, type Version, versionOf } from './list.ts';

const backupSchema = z.object({
  id: z.string(),
  name: z.string().optional(),
  versions: z
    .array(
      z.object({
        title: z.string(),
        version: z.string().optional(),
        toolCount: z.number().optional(),
        savedAt: z.int().min(0).max(1e15),
        draft: z.object({
          id: z.string(),
          revision: z.string(),
          name: z.string(),
          text: z.string(),
          original: z.string().optional(),
          url: z.url().optional(),
          fetched: z.object({ address: z.url(), throughServer: z.boolean().optional() }).optional(),
          pristine: z.enum(['url', 'example']).optional(),
          findings: z.array(z.looseObject({ message: z.string(), pointer: z.string() })).optional(),
        }),
        // Their meaning is checked when they are applied, as that of any stored settings is.
        settings: z.looseObject({}),
        overlays: z.array(z.object({ name: z.string(), text: z.string() })),
        previousVersion: z.string().optional(),
        review: z
          .object({
            since: z.string(),
            waiting: z.record(
              z.string(),
              z.array(z.object({ text: z.string(), losesRestriction: z.boolean().optional() })),
            ),
            added: z.array(z.string()),
            isFinished: z.boolean().optional(),
          })
          .optional(),
        arrival: z
          .object({ settingsFrom: z.enum(['file', 'link']).optional(), wanted: z.string().optional() })
          .optional(),
      }),
    )
    .min(1),
});

function parseBackup(text: string) {
  try {
    const value = JSON.parse(text);
    if (value.toolwrightBackup <= FORMAT) return backupSchema.parse(value);
  } catch {
    throw new Error('This backup is cut off or damaged. Nothing was changed.');
  }
  throw new Error('This backup was made by a newer Toolwright. Open it there.');
}

/** Adds the versions that the browser lacks. One that has changed since is kept, and the backup's goes beside it. */
export async function restoreBackup(file: Blob): Promise<void> {
  const { id: project, name, versions } = parseBackup(await file.text());
  const known = (await listApis()).find(({ id }) => id === project)?.versions ?? [];
  let current = '';
  for (const { title, version: label, toolCount, savedAt, draft, ...choices } of versions.reverse()) {
    const version = versionOf({ ...choices, project } as Version, draft as Version['draft']);
    const twin = await twinAmong(known, version);
    current = twin ?? ((await readVersion(draft.id)) ? newId() : draft.id);
    if (twin) continue;
    const entry = {
      id: current,
      revision: draft.revision,
      length: draft.text.length,
      title,
      version: label,
      toolCount,
      savedAt,
    };
    await saveAnew({
      version: { ...version, draft: { ...version.draft, id: current } },
      entry,
      api: name ? { name } : {},
    });
  }
  await openVersion(current);
}

async function twinAmong(entries: ApiEntry['versions'] | [], version: Version): Promise<string | undefined> {
  for (const { id, revision } of entries) {
    const stored = revision === version.draft.revision && (await readVersion(id));
    if (stored && hasSameChoices(stored, version)) return id;
  }
  return undefined;
}
