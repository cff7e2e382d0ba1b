import { groupBy } from '../base/group-by.ts';
import { own } from '../base/json.ts';
import { firstLines } from '../base/wording.ts';
import { DOCUMENT_REMEDIES } from '../document/remedies.ts';
import { REMEDIES } from '../mapping/diagnostics.ts';
import { conceal } from '../network/conceal.ts';
import { checkSources, type Finding, type Report } from '../server/check-sources.ts';
import { type Command, flagName, refuseExtra } from './command.ts';
import { print, printable } from './run-command.ts';
import { readSetup, SOURCE_FLAGS } from './setup.ts';

export const command: Command = {
  usage: 'DOCUMENT [--json] [--strict] [options]',
  summary: 'Lists skipped operations, diagnostics, and what each client would refuse or cut. Exits 1 on an error.',
  flags: {
    Options: {
      json: { description: 'Print { sources, skipped, diagnostics, clients } as JSON.' },
      strict: { description: 'Exit 1 on a warning too, or on a difference from the lock.' },
    },
    ...SOURCE_FLAGS,
  },
  examples: ['openapi.yaml', 'openapi.yaml --client cursor --disclosure all', '--config toolwright.yaml --strict'],
  async run(invocation) {
    const setup = await readSetup(invocation);
    refuseExtra(setup.rest);
    const report = await checkSources(setup.sources);
    print(invocation.flags.json ? conceal(JSON.stringify(report, null, 2)) : printable(formatReport(report)));
    const failing = invocation.flags.strict ? ['error', 'warning'] : ['error'];
    return report.diagnostics.some(({ severity }) => failing.includes(severity)) ? 1 : 0;
  },
};

const SEVERITIES = ['error', 'warning', 'info'] as const;
/** Errors are all shown; of the rest, this many of each kind. */
const MAX_PER_KIND = 10;

const firstOfKind = (lines: string[]) => firstLines(lines, MAX_PER_KIND, ' (--json has all).');

function formatReport({ sources, skipped, diagnostics, clients }: Report): string {
  const where = ({ document }: { document: string }) => (sources.length > 1 ? `${document}: ` : '');
  const skips = [...groupBy(skipped, ({ cause }) => cause).values()].flatMap((group) =>
    firstOfKind(group.map((entry) => `${where(entry)}${entry.operation}: ${entry.reason}`)),
  );
  const findingsAt = (level: string) => diagnostics.filter(({ severity }) => severity === level);
  const counts = SEVERITIES.map((level) => `${level}: ${findingsAt(level).length}`);
  return [
    ...sources.map(({ document, title, tools, operations, disclosure, servers, tokenUrls, signedIn, login }) =>
      block(`${title} (${document}): ${tools} of ${operations} operations are tools`, [
        disclosure.reason,
        `Requests go to ${servers.join(', ') || 'no server: set --base-url'}.`,
        ...(tokenUrls.length > 0 ? [`OAuth tokens come from ${tokenUrls.join(', ')}.`] : []),
        ...(signedIn ? [signedIn.length > 0 ? `Signed in with ${signedIn.join(', ')}.` : `To sign in: ${login}`] : []),
      ]),
    ),
    block(`Skipped (${skipped.length})`, skips),
    ...SEVERITIES.flatMap((level) => [...groupBy(findingsAt(level), ({ code }) => code).values()].map(formatKind)),
    block(
      'Clients',
      clients.flatMap((client) => formatClient(client, where(client))),
    ),
    counts.join(', '),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function formatKind(findings: Finding[]): string {
  const { severity, code } = findings[0] as Finding;
  const lines = findings.map(({ document, line, column, operation, message }) =>
    [line ? `${document}:${line}:${column}` : document, operation, message].filter(Boolean).join(': '),
  );
  const remedy = own(REMEDIES, code) ?? own(DOCUMENT_REMEDIES, code);
  return block(`${severity} ${code} (${findings.length})`, [
    ...(severity === 'error' ? lines : firstOfKind(lines)),
    ...(remedy ? [`Remedy: ${remedy}`] : []),
  ]);
}

function formatClient({ label, problems }: Report['clients'][number], where: string): string[] {
  if (problems.length === 0) return [`${where}${label}: accepts this list.`];
  return problems.map(({ effect, message, remedy }) => {
    const flags = Object.entries(remedy?.patch ?? {}).map(([key, value]) =>
      typeof value === 'object' ? flagName(key) : `${flagName(key)} ${value}`,
    );
    return `${where}${label}: ${effect}: ${message}${flags.length > 0 ? ` Try ${flags.join(' ')}.` : ''}`;
  });
}

function block(heading: string, lines: string[]): string {
  return lines.length === 0 ? '' : [heading, ...lines].join('\n  ');
}
