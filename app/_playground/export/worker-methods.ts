import { oncePer } from '../../../lib/base/once.ts';
import { serverName } from '../../../lib/export/server-name.ts';
import type { Exported, ExportOptions, Runtime } from '../../../lib/export/targets.ts';
import { needsRuntime, type Target } from '../../../lib/export/targets.ts';
import { CODE_MISSING } from '../state/outage.ts';
import { type Session, session } from '../worker/session.ts';

/** Past this, a preview shows the start of a file. */
const MAX_PREVIEW_CHARS = 200_000;

export type PageOptions = Omit<ExportOptions, 'runtime'>;

export interface FilePreview {
  path: string;
  bytes: number;
  /** Absent for `server.mjs`, which is too long to show. */
  text?: string;
  isWhole: boolean;
}

export interface ExportPreview extends Omit<Exported, 'files'> {
  files: FilePreview[];
  downloadName: string;
}

let runtime: Runtime | undefined;

async function fetchRuntimeFile(name: string): Promise<Response> {
  const get = (cache: RequestCache) => fetch(new URL(`/runtime/${name}`, location.origin), { cache });
  // While the server is down, the browser's copy serves a restarted worker.
  const response = await get('default')
    .catch(() => get('force-cache'))
    .catch(() => undefined);
  if (!response?.ok) throw new Error(CODE_MISSING);
  return response;
}

export async function loadRuntime(): Promise<Runtime> {
  runtime ??= {
    server: new Uint8Array(await (await fetchRuntimeFile('server.mjs')).arrayBuffer()),
    licenses: await (await fetchRuntimeFile('THIRD-PARTY-LICENSES.txt')).text(),
  };
  return runtime;
}

/** The last export of each session, so that a download is exactly what was previewed. */
const lastExport = oncePer<Session, { callKey?: string; exported?: Exported }>(() => ({}));

/** The session, if its settings are valid. Otherwise the preview uses fallback settings, which must not be exported. */
export function validSession(): Session {
  const present = session();
  if (present.problems.length > 0) throw new Error('The settings have an error. Fix it first.');
  const missing = present.source.overlays.find(({ text }) => !text);
  if (missing) throw new Error(`The config's overlay ${missing.name} is missing. Add it under Overlays first.`);
  const broken = present.source.diagnostics.find(({ at, severity }) => at && severity === 'error')?.at;
  if (broken)
    throw new Error(`The overlay ${broken.file} has an error in line ${broken.line}. Correct or remove it first.`);
  const [stale] = present.unmatched;
  if (stale) throw new Error(`${stale.message} Fix it under Settings first.`);
  return present;
}

async function build(target: Target, options: PageOptions): Promise<Exported & { downloadName: string }> {
  const { exportTarget } = await import('../../../lib/export/export-target.ts');
  const all = { ...options, runtime: needsRuntime(target) ? await loadRuntime() : undefined };
  const present = validSession();
  const [last, callKey] = [lastExport(present), JSON.stringify([target, options])];
  const exported =
    (last.callKey === callKey && last.exported) ||
    exportTarget(target, present.source.document, present.settings, { ...all, overlaid: present.source.overlaid });
  Object.assign(last, { callKey, exported });
  const zipName = `${serverName(present.catalog)}-${target === 'bundle' ? 'mcp' : target}.zip`;
  const isOneFile = exported.files.length === 1 || (target === 'config' && !present.source.overlaid);
  return { ...exported, downloadName: exported.packedAs ?? ((isOneFile && exported.files[0]?.path) || zipName) };
}

export const exportMethods = {
  async previewExport(target: Target, options: PageOptions): Promise<ExportPreview> {
    const exported = await build(target, options);
    const files = exported.files.map(({ path, content }) => {
      if (typeof content !== 'string') return { path, bytes: content.length, isWhole: false };
      const text = content.slice(0, MAX_PREVIEW_CHARS);
      return { path, bytes: new Blob([content]).size, text, isWhole: text.length === content.length };
    });
    return { ...exported, files };
  },

  /** One file of the export, or without a path the whole download. */
  async downloadExport(target: Target, options: PageOptions, path?: string): Promise<File> {
    const { files, downloadName, packedAs } = await build(target, options);
    const name = path ?? downloadName;
    const { zipFiles } = await import('../../../lib/export/archive.ts');
    // An extension's manifest must be at the top of its archive.
    const folder = packedAs ? undefined : downloadName.replace(/\.zip$/, '');
    const content = files.find((file) => file.path === name)?.content ?? zipFiles(files, folder);
    return new File([content as BlobPart], name.slice(name.lastIndexOf('/') + 1));
  },
};
