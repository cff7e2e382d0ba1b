/** A bundle on disk, for the commands that renew one in place. */
import { existsSync, readFileSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import { firstLines, oneLine } from '../base/wording.ts';
import type { Diagnostic } from '../document/document.ts';
import { loadFile } from '../document/load-file.ts';
import type { Overlaid } from '../document/overlay/overlay.ts';
import { updatedFiles } from '../export/bundle/update.ts';
import { operatorKeys } from '../export/operator-warnings.ts';
import { withholdSecrets } from '../export/secrets/withhold.ts';
import type { Runtime } from '../export/targets.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { previewCatalog } from '../mapping/create-catalog.ts';
import type { LockFile } from '../mapping/lock/lock-file.ts';
import { lockText } from '../mapping/lock/lock-text.ts';
import { type LockedSource, recordSource } from '../mapping/lock/record.ts';
import { lockAsServed } from '../mapping/lock/waiting.ts';
import { readConfigFile } from '../node/config-file.ts';
import { loadEnvFile } from '../node/env-file.ts';
import { earlyFindings, type LoadedSource, loadSources, type SourceSetup } from '../node/load-source.ts';
import { lockOf, lockOptionsOf, sourceLabel } from '../node/lock.ts';
import { readOverlays } from '../node/read-document.ts';
import type { Replacement } from '../node/replace-files.ts';
import { LOCK_FILE, settingsOf } from '../settings/config.ts';
import { STAND_IN_SUFFIX } from '../settings/variables.ts';
import { packageRoot } from './package-root.ts';
import { readSetup, sourcesOf, underLock } from './setup.ts';

export function readRuntime(): Runtime {
  const folder = join(packageRoot(), 'public', 'runtime');
  return {
    server: readFileSync(join(folder, 'server.mjs')),
    licenses: readFileSync(join(folder, 'THIRD-PARTY-LICENSES.txt'), 'utf8'),
  };
}

export type Bundle = Awaited<ReturnType<typeof readBundle>>;

/** It needs none of the config's variables: a lock holds nothing that they give. */
export async function readBundle(folder: string) {
  const [configPath, documentPath] = [join(folder, 'toolwright.yaml'), resolve(folder, 'openapi.json')];
  const missing = ['server.mjs', 'toolwright.yaml', 'openapi.json'].find((name) => !existsSync(join(folder, name)));
  if (missing) throw new UsageError(`${folder} is not a bundle's folder: it has no ${missing}. Unpack a zip first.`);
  const file = await readConfigFile(configPath);
  const { sources } = await underLock(sourcesOf(file, configPath), configPath);
  const [setup, twin] = sources.filter(({ config }) => config.document === documentPath);
  if (!setup || twin) throw new Error(`Exactly one source of ${configPath} must read openapi.json.`);
  // An action may already be written for the next version, whose load is the one to report its errors.
  const options = { overlays: readOverlays(setup.config.overlays), reportsOverlayErrors: true };
  const { document, overlaid } = await loadFile(readFileSync(documentPath), options).catch((error) => {
    throw new Error(`${documentPath}: ${messageOf(error)}`, { cause: error });
  });
  const catalog = previewCatalog(document, settingsOf(setup.config), lockOf(setup));
  return { folder, configPath, documentPath, file, sources, setup, catalog, overlaid };
}

const MAX_LINES = 20;

/** An export writes a new lock, so over a bundle it must not accept what the bundle's own would withhold. */
export async function refuseUnaccepted(folder: string, source: LoadedSource): Promise<void> {
  const { lock, sources } = await underLock([{ ...source, home: undefined }], join(folder, 'toolwright.yaml'));
  if (!lock) return;
  const { document, settings } = withholdSecrets(source.loaded.document, settingsOf(source.config));
  const lines = waitingLines(previewCatalog(document, settings, sources.map(lockOf)[0]));
  if (lines.length === 0) return;
  throw new Error(
    [
      `Nothing was written: ${join(folder, LOCK_FILE)} has not accepted all that this export would serve.`,
      ...firstLines(lines, MAX_LINES, '.').map((line) => `  ${line}`),
      `To review that, run \`toolwright update ${folder} DOCUMENT\`. To accept it all, delete the lock and export again.`,
    ].join('\n'),
  );
}

export function waitingLines({ skipped }: Catalog): string[] {
  return skipped.flatMap(({ operation: { rawName, key }, reasons }) =>
    reasons
      ? [rawName, key, reasons.map(({ text }) => text).join('; ')].map((text) => oneLine(text, 600)).join('  ')
      : [],
  );
}

/** What a stand-in for a variable's URL causes is untrue of the real one. */
export function bundleFindings(source: LoadedSource): Diagnostic[] {
  return earlyFindings(source).filter(({ message }) => !message.includes(STAND_IN_SUFFIX));
}

/** The records of the sources that an operator has added. Without a lock, they keep what they serve today. */
async function otherRecords({ folder, configPath, sources, setup }: Bundle): Promise<LockFile> {
  const others = sources.filter((source) => source !== setup);
  const labelled = (source: SourceSetup, record: LockedSource) => ({ ...record, ...sourceLabel(source) });
  if (setup.locked || others.length === 0)
    return others.flatMap((each) => (each.locked ? labelled(each, each.locked) : []));
  if (existsSync(join(folder, '.env'))) loadEnvFile(join(folder, '.env'), process.env);
  const expanded = (await readSetup({ positionals: [], flags: { config: configPath } }, [])).sources;
  const loaded = await loadSources(expanded.filter((_, index) => sources[index] !== setup));
  return loaded.map((source) => labelled(source, recordSource(source.catalog, lockOptionsOf(source))));
}

interface Renewal {
  catalog: Catalog;
  record: LockedSource;
  overlaid?: Overlaid;
  accepts: boolean;
}

/** The files that make the bundle serve this Catalog, in the order to write them. */
export async function filesFor(
  bundle: Bundle,
  { catalog, record, overlaid, accepts }: Renewal,
): Promise<Replacement[]> {
  const { folder, file, sources, setup } = bundle;
  const common = { settings: settingsOf(setup.config), templates: file.written().templates };
  // A prepared start reads no server options, and lists one source to everyone.
  const isPlain = sources.length === 1 && operatorKeys(setup.config, file.config.server).length === 0;
  const overlays = (setup.config.overlays ?? []).map((path) => relative(folder, path).replaceAll(sep, '/'));
  const served = previewCatalog(catalog.document, common.settings, lockAsServed(catalog));
  const update = {
    before: { ...common, catalog: bundle.catalog, overlaid: bundle.overlaid },
    after: { ...common, catalog: served, overlaid },
    lock: lockText([{ ...record, ...sourceLabel(setup) }, ...(await otherRecords(bundle))]),
    accepts,
    overlays: isPlain ? overlays : undefined,
    read: (path: string) => (existsSync(join(folder, path)) ? readFileSync(join(folder, path)) : undefined),
  };
  return updatedFiles(update, readRuntime()).map(({ path, content }) => ({ path: join(folder, path), content }));
}
