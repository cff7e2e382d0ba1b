import { realpathSync } from 'node:fs';
import { messageOf, UsageError } from '../base/errors.ts';
import { textOf } from '../base/json.ts';
import { counted } from '../base/wording.ts';
import { compareCatalogs } from '../changes/compare.ts';
import { comparisonText } from '../changes/text.ts';
import { INCLUDED_MARK } from '../document/overlay/overlay.ts';
import { withholdSecrets } from '../export/secrets/withhold.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { previewCatalog } from '../mapping/create-catalog.ts';
import { EXCLUDED_MARK, type LockedSource, recordSource, restrictionName } from '../mapping/lock/record.ts';
import { matchCatalogs } from '../mapping/matching/match-catalogs.ts';
import { exactPattern } from '../mapping/restrictions/patterns.ts';
import { accept, describeChanges } from '../node/accept.ts';
import { type LoadedSource, mapSource, readSource, type SourceSetup } from '../node/load-source.ts';
import { lockOptionsOf } from '../node/lock.ts';
import { replaceFiles } from '../node/replace-files.ts';
import { settingsOf } from '../settings/config.ts';
import { type Bundle, bundleFindings, filesFor, readBundle, waitingLines } from './bundle-folder.ts';
import { type Command, type Invocation, refuseExtra } from './command.ts';
import { print, printable, reportFindings } from './run-command.ts';
import { refuseConfigAsDocument, SOURCE_FLAGS } from './setup.ts';
import { startTokenThread } from './token-thread.ts';

export const command: Command = {
  usage: 'BUNDLE DOCUMENT [--accept] [options]',
  summary:
    "Moves a bundle's folder to a new version of its document, and prints what changes. What is new is withheld.",
  flags: {
    Options: {
      accept: { description: 'Also serve what is new.' },
      force: { description: 'Go on even if a restriction is lost, or the document has none of the tools.' },
      ...(SOURCE_FLAGS.Input?.root && { root: SOURCE_FLAGS.Input.root }),
    },
  },
  examples: ['pets openapi.yaml', 'pets https://api.example.com/openapi.json --accept'],
  run: (invocation) =>
    run(invocation).catch((error) => {
      throw error instanceof UsageError
        ? error
        : new Error(`Nothing was changed. ${messageOf(error)}`, { cause: error });
    }),
};

async function run({ positionals: [folder, document, ...rest], flags }: Invocation): Promise<number> {
  if (!folder || !document) throw new UsageError("Give BUNDLE, a bundle's folder, and DOCUMENT, the new version.");
  refuseExtra(rest);
  refuseConfigAsDocument(document);
  const force = flags.force === true;
  const counterFor = startTokenThread();
  const bundle = await readBundle(folder);
  const { setup, catalog: before } = bundle;
  const config = { ...setup.config, document, root: textOf(flags.root) };
  const { loaded, notes } = await readVersion({ ...setup, config }, bundle);
  const held = await mapSource({ ...setup, locked: recordOf(bundle) }, loaded, before);

  const keepsAny = matchCatalogs(before, held.catalog).matches.some((match) => match.before.tool);
  if (!keepsAny && before.tools.length > 0 && !force) {
    throw new Error("The document has none of the bundle's tools. If it is the right one, pass --force.");
  }
  const after = ifAccepted(held);
  const comparison = compareCatalogs(before, after, await counterFor(after, before));
  // A bundle does not know the operations that it left out, so it cannot tell which of them are new.
  print(printable(comparisonText({ ...comparison, leftOut: [] }, { more: '.' })));

  const { catalog, record } = flags.accept
    ? await accept(held, force, before)
    : { catalog: held.catalog, record: recordSource(held.catalog, lockOptionsOf(held), held.locked) };
  replaceFiles(await filesFor(bundle, { catalog, record, overlaid: loaded.overlaid, accepts: flags.accept === true }));

  const outcome = flags.accept
    ? section('Accepted', describeChanges(held, record))
    : section('Withheld until you run this again with --accept', waitingLines(catalog));
  const total = `${counted(catalog.tools.length, 'tool')}${bundle.sources.length > 1 ? ' from this document' : ''}`;
  print(printable(['', ...outcome, `${folder} now serves ${total}.`].join('\n')));
  // Without a lock, nothing says what `exclude` matched.
  if (!setup.locked && before.settings.exclude.length > 0) {
    notes.push('This bundle had no record of what it excluded. Check that nothing above was left out on purpose.');
  }
  for (const note of notes) process.stderr.write(`${printable(`warning: ${note}`)}\n`);
  // The comparison and the list above have said these.
  const said = ['waiting', 'stale-restriction', 'unmatched-setting'];
  reportFindings(bundleFindings(held).filter(({ code }) => !said.includes(code)));
  return 0;
}

/** The new version, with the bundle's overlays, its record of what it left out and, like any export, without credentials. */
async function readVersion(setup: SourceSetup, { documentPath, catalog }: Bundle) {
  const loaded = await readSource(setup);
  if (loaded.files.includes(realpathSync(documentPath))) {
    throw new Error(`${documentPath} is the bundle's own document. Keep the new version outside of the bundle.`);
  }
  const { document, notes } = withholdSecrets(loaded.document, {});
  const { [INCLUDED_MARK]: _, ...unmarked } = document;
  return { loaded: { ...loaded, document: { ...unmarked, [EXCLUDED_MARK]: catalog.document[EXCLUDED_MARK] } }, notes };
}

/**
 * What the bundle serves today, which stands in for the lock that an early bundle lacks. An entry that matches nothing
 * yet may have been written for the new version, so it must match there.
 */
function recordOf({ setup, catalog }: Bundle): LockedSource {
  const record = recordSource(catalog, lockOptionsOf(setup), setup.locked);
  const early = catalog.unmatched().filter((entry) => !catalog.lock?.wasReviewed(entry, catalog));
  const names = early.map(({ path, entry }) => restrictionName(path, entry));
  const isReviewed = (name: string) => !names.some((each) => `${name}.`.startsWith(`${each}.`));
  const excluded = [...record.excluded].filter(([entry]) => isReviewed(restrictionName(['exclude', 0], entry)));
  return { ...record, excluded: new Map(excluded), restrictions: record.restrictions.filter(isReviewed) };
}

/** What was excluded on purpose is not shown as a new tool. */
function ifAccepted({ config, catalog }: LoadedSource): Catalog {
  const escaped = catalog.skipped.filter(({ reasons }) => reasons?.some(({ wasExcluded }) => wasExcluded));
  const exclude = [...(config.exclude ?? []), ...escaped.map(({ operation }) => exactPattern(operation))];
  return previewCatalog(catalog.document, { ...settingsOf(config), exclude, unsupported: 'skip' });
}

function section(heading: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [`${heading} (${lines.length})`, ...lines.map((line) => `  ${line}`), ''];
}
