/** An API with all its versions as one file. Unlike an export, it leaves nothing out and takes a document with errors. */
import { download } from '../ui/download.ts';
import { readVersion } from './autosave.ts';
import { type ApiEntry, nameOf } from './list.ts';

export const FORMAT = 1;

export async function downloadBackup(api: ApiEntry): Promise<void> {
  const versions = [];
  for (const { id, title, version, toolCount, savedAt } of api.versions)
    versions.push({ title, version, toolCount, savedAt, ...(await readVersion(id)) });
  const backup = { toolwrightBackup: FORMAT, id: api.id, name: api.name, versions };
  download(`${nameOf(api).slice(0, 80)}.toolwright-backup.json`, JSON.stringify(backup));
}
