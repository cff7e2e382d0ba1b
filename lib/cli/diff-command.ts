import { UsageError } from '../base/errors.ts';
import { unicodeEscape } from '../base/text.ts';
import { compareCatalogs } from '../changes/compare.ts';
import { worstFirst } from '../changes/marks.ts';
import { staleActions } from '../changes/stale-actions.ts';
import { comparisonText } from '../changes/text.ts';
import { conceal } from '../network/conceal.ts';
import { refuseSharedDocumentHeader } from '../node/document-header.ts';
import { previewSource, type SourceSetup } from '../node/load-source.ts';
import { type Command, type Invocation, refuseExtra } from './command.ts';
import { print, printable } from './run-command.ts';
import { readSetup, refuseConfigAsDocument, SOURCE_FLAGS } from './setup.ts';
import { startTokenThread } from './token-thread.ts';

/** It rises when a field of the JSON goes or changes its meaning. */
const JSON_VERSION = 1;

export const command: Command = {
  usage: 'OLD NEW [--json] [options]',
  summary: 'Shows what changes for the tools between two versions of a document, under the same settings.',
  flags: {
    Options: {
      json: { description: 'Print { version, before, after, tools, leftOut, staleSettings, widerAccess } as JSON.' },
      all: { description: 'Print every change, not only the first of each kind.' },
      source: { value: 'NAMESPACE', description: "Whose settings apply, among a config's several sources." },
    },
    ...SOURCE_FLAGS,
    Input: {
      ...SOURCE_FLAGS.Input,
      config: {
        value: 'FILE',
        description: 'A toolwright.yaml with the settings. Its document is OLD, unless two are given.',
      },
    },
  },
  examples: [
    'old.yaml new.yaml',
    'new.yaml --config toolwright.yaml',
    'old.json https://api.example.com/openapi.json --json',
  ],
  async run(invocation) {
    const [old, next] = await readVersions(invocation);
    const counterFor = startTokenThread();
    const [before, after] = await Promise.all([previewSource(old), previewSource(next)]);
    const stale = staleActions(before.loaded, after.loaded);
    const comparison = compareCatalogs(before.catalog, after.catalog, await counterFor(after.catalog, before.catalog));
    comparison.staleSettings = worstFirst([...comparison.staleSettings, ...stale], ({ message }) => message);
    const { json, all } = invocation.flags;
    if (json) print(conceal(printableJson({ version: JSON_VERSION, ...comparison })));
    else print(printable(comparisonText(comparison, { all: all === true, more: ' (--all shows them).' })));
    return 0;
  },
};

/** JSON.stringify leaves some characters as they are that a terminal obeys. */
function printableJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\p{Bidi_Control}]/gu, unicodeEscape);
}

async function readVersions(invocation: Invocation): Promise<[SourceSetup, SourceSetup]> {
  const { positionals, flags } = invocation;
  refuseExtra(positionals.slice(2));
  if (positionals.length < (flags.config ? 1 : 2)) {
    throw new UsageError('Give two documents, OLD and NEW, or NEW with --config FILE.');
  }
  positionals.forEach(refuseConfigAsDocument);
  const source = chooseSource((await readSetup(invocation, [])).sources, flags.source);
  const [old = '', next = ''] = [source.config.document, ...positionals].slice(-2);
  if (old === '-' && next === '-') throw new UsageError('Only one of the documents can come from stdin.');
  const version = (document: string): SourceSetup => {
    // A config's `root` is for its own document.
    const root = document === source.config.document || flags.root ? source.config.root : undefined;
    return { ...source, config: { ...source.config, document, root } };
  };
  const versions: [SourceSetup, SourceSetup] = [version(old), version(next)];
  const configs = [source, ...versions].map(({ config }) => config);
  refuseSharedDocumentHeader(configs, 'Download one of the documents, and name the file.');
  return versions;
}

function chooseSource(sources: SourceSetup[], namespace: unknown): SourceSetup {
  const [chosen, another] = sources.filter(({ config }) => namespace === undefined || config.namespace === namespace);
  if (chosen && !another) return chosen;
  const names = sources.flatMap(({ config }) => config.namespace ?? []);
  throw new UsageError(
    names.length > 0
      ? `Choose one source with --source: ${names.join(', ')}.`
      : '--source names a source of a config by its `namespace`, and none has one.',
  );
}
