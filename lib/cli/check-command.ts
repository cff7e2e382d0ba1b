import { formatReport } from './check/format-report.ts';
import { checkSources } from './check/report.ts';
import { type Command, refuseExtra } from './command.ts';
import { print, printable } from './run-command.ts';
import { readSetup, SOURCE_FLAGS } from './setup.ts';

export const command: Command = {
  usage: 'DOCUMENT [--json] [options]',
  summary: 'Lists skipped operations, diagnostics, and what each client would refuse or cut. Exits 1 on an error.',
  flags: {
    Options: { json: { description: 'Print { sources, skipped, diagnostics, clients } as JSON.' } },
    ...SOURCE_FLAGS,
  },
  examples: ['openapi.yaml', 'openapi.yaml --client cursor --disclosure all', '--config toolwright.yaml --json'],
  async run(invocation) {
    const setup = await readSetup(invocation);
    refuseExtra(setup.rest);
    const report = await checkSources(setup.sources);
    print(invocation.flags.json ? JSON.stringify(report, null, 2) : printable(formatReport(report)));
    return report.diagnostics.some(({ severity }) => severity === 'error') ? 1 : 0;
  },
};
