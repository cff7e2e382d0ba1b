import { chooseDisclosures, type Disclosure } from '../discovery/disclosure.ts';
import { createNodeGateway } from '../node/gateway.ts';
import { allFindings, earlyFindings, isProblem, type LoadedSource, loadSources } from '../node/load-source.ts';
import { type Command, refuseExtra } from './command.ts';
import { print, reportFindings } from './run-command.ts';
import { readSetup, SOURCE_FLAGS } from './setup.ts';

export const command: Command = {
  usage: 'DOCUMENT [options]',
  summary: 'Prints {"tools":[...]} as tools/list gives it, unpaged.',
  flags: SOURCE_FLAGS,
  examples: [
    'openapi.yaml',
    "openapi.yaml --include 'GET *' --exclude tag:admin --detail compact",
    '--config toolwright.yaml --disclosure all',
  ],
  async run(invocation) {
    const setup = await readSetup(invocation, []);
    refuseExtra(setup.rest);
    const sources = await loadSources(setup.sources);
    const tools = createNodeGateway(sources).list();
    print(JSON.stringify({ tools }, null, 2));
    const disclosureOf = chooseDisclosures(sources.map(({ catalog }) => catalog));
    for (const source of sources) report(source, disclosureOf(source.catalog));
    return 0;
  },
};

function report(source: LoadedSource, { mode, reason }: Disclosure): void {
  if (mode !== 'all' && source.catalog.settings.disclosure === 'auto') {
    process.stderr.write(`${reason} Pass --disclosure all to list every tool.\n`);
  }
  reportFindings(mode === 'all' ? allFindings(source).filter(isProblem) : earlyFindings(source));
}
