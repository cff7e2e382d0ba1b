import { structuredPatch } from 'diff';
import { oncePer } from '../../../lib/base/once.ts';
import type { Catalog } from '../../../lib/mapping/catalog.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { advertise } from '../../../lib/mapping/projection/advertise.ts';
import type { PresetName } from '../../../lib/settings/presets.ts';
import { buildTools } from './build-tools.ts';
import { type Session, session } from './session.ts';

const MAX_DIFF_LINES = 600;

const catalogsOf = oncePer((_: Session) => new Map<PresetName, Catalog>());

/** What becomes of each operation: its tool, or the reason that it has none. */
const fatesOf = oncePer(
  ({ tools, skipped }: Catalog) =>
    new Map<string, object>([
      ...tools.map((tool) => [tool.operation.key, advertise(tool)] as const),
      ...skipped.map(({ operation, reason }) => [operation.key, { skipped: reason }] as const),
    ]),
);

async function underPreset(preset: PresetName): Promise<Catalog> {
  const { source, settings } = session();
  const catalogs = catalogsOf(session());
  const catalog = catalogs.get(preset) ?? previewCatalog(source.document, { ...settings, preset, unsupported: 'skip' });
  catalogs.set(preset, catalog);
  return buildTools(catalog);
}

export async function comparePresets(from: PresetName, to: PresetName) {
  const [one, other] = [await underPreset(from), await underPreset(to)];
  const [before, after] = [fatesOf(one), fatesOf(other)];
  const changed = one.operations.flatMap(({ key }) => {
    const [was, is] = [before.get(key) ?? {}, after.get(key) ?? {}];
    if (('skipped' in was && 'skipped' in is) || JSON.stringify(was) === JSON.stringify(is)) return [];
    return [{ key, change: 'skipped' in was ? 'added' : 'skipped' in is ? 'removed' : 'changed' } as const];
  });
  return { counts: [one.tools.length, other.tools.length] as const, changed };
}

/** Lines of a unified diff, each starting with `+`, `-`, a space or `@`. */
export async function diffOperation(from: PresetName, to: PresetName, key: string): Promise<string[]> {
  const textUnder = async (preset: PresetName) =>
    `${JSON.stringify(fatesOf(await underPreset(preset)).get(key), null, 2)}\n`;
  const patch = structuredPatch(from, to, await textUnder(from), await textUnder(to), '', '', {
    context: 2,
    timeout: 2000,
  });
  const lines = patch?.hunks.flatMap((hunk) => [`@ line ${hunk.newStart}`, ...hunk.lines]) ?? [
    '@ These differ too much to compare.',
  ];
  return lines.length > MAX_DIFF_LINES
    ? [...lines.slice(0, MAX_DIFF_LINES), `@ ${lines.length - MAX_DIFF_LINES} more lines`]
    : lines;
}
