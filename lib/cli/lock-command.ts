import { messageOf, UsageError } from '../base/errors.ts';
import { counted } from '../base/wording.ts';
import { lockText } from '../mapping/lock/lock-text.ts';
import { accept, describeChanges } from '../node/accept.ts';
import { lockPathOf } from '../node/config-file.ts';
import { nameOf } from '../node/credential-bindings.ts';
import { createNodeGateway } from '../node/gateway.ts';
import { loadSources } from '../node/load-source.ts';
import { lockFindings, sourceLabel } from '../node/lock.ts';
import { replaceFiles } from '../node/replace-files.ts';
import { type Command, refuseExtra } from './command.ts';
import { print, printable, reportFindings } from './run-command.ts';
import { readSetup } from './setup.ts';

export const command: Command = {
  usage: '--config FILE [--force]',
  summary:
    'Writes toolwright.lock beside the config, and so accepts the tools as they now are. It prints what changes.',
  flags: {
    Options: {
      config: { value: 'FILE', description: 'The toolwright.yaml.' },
      force: { description: 'Also accept a tool for which a restriction of the settings no longer holds.' },
    },
  },
  examples: ['--config toolwright.yaml'],
  async run({ positionals, flags: { config, force } }) {
    if (typeof config !== 'string') throw new UsageError('Give --config FILE.');
    refuseExtra(positionals);
    const sources = await loadSources((await readSetup({ positionals, flags: { config } }, [])).sources);
    const reviews = await Promise.all(
      sources.map(async (source) => ({ source, ...(await accept(source, force === true)) })),
    ).catch((error) => {
      throw new Error(`Nothing was written. ${messageOf(error)}`, { cause: error });
    });
    // It throws for two sources with one tool name, which no server would start with.
    createNodeGateway(reviews);

    const path = lockPathOf(config);
    replaceFiles([
      { path, content: lockText(reviews.map(({ source, record }) => ({ ...record, ...sourceLabel(source) }))) },
    ]);
    const changes = reviews.flatMap(({ source, record }) => {
      const lines = describeChanges(source, record);
      return sources.length > 1 && lines.length > 0 ? [`${nameOf(source)}:`, ...lines] : lines;
    });
    const tools = counted(reviews.flatMap(({ catalog }) => catalog.tools).length, 'tool');
    print(printable([...changes, `${path} ${changes.length > 0 ? 'now' : 'already'} allows ${tools}.`].join('\n')));
    reportFindings(reviews.flatMap(({ source, catalog }) => lockFindings(source, catalog)));
    return 0;
  },
};
