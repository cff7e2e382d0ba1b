import { DOCUMENTS } from '../documents.ts';
import { everyTool, ours, race } from './contenders.ts';
import { multiplied } from './inputs.ts';
import { alone, figureOf, type Results } from './measure.ts';
import { finish } from './processes.ts';
import { list, report } from './report.ts';
import { callTool, overStdio } from './session.ts';
import { startToList } from './start.ts';
import type { Upstream } from './upstream.ts';

const MEMORY = { atMost: 1500 };

export async function large({ url }: Upstream): Promise<void> {
  const search = await alone(() => {
    const started = performance.now();
    return overStdio(ours(['serve', DOCUMENTS.graphBeta, '--base-url', url]), async (session, server) => {
      await callTool(session, 'search_tools', { query: 'list the messages of a user' }, 'messages');
      return { ms: performance.now() - started, MB: server.peakMegabytes() };
    });
  });
  report('Graph beta: start to first search', search.ms, 'ms', { atMost: 4000 });
  report('Graph beta: memory at first search', search.MB, 'MB', MEMORY);
  // Exit 1 means that the document has faults, which is still a whole check.
  const check = await alone(() => finish(ours(['check', DOCUMENTS.graphBeta, '--deprecated', 'keep']), [0, 1]));
  report('Graph beta: check', check.ms, 'ms', { atMost: 30_000 });
  report('Graph beta: memory of check', check.MB, 'MB', MEMORY);

  const serve = (times: number) => ours(['serve', multiplied(DOCUMENTS.petstore, times), ...everyTool(url)]);
  reportGrowth('2,000 to 20,000 operations', await race({ small: serve(100), large: serve(1000) }, startToList));
}

/** For contenders named `small` and `large`, the second with ten times the input. */
export function reportGrowth(label: string, results: Results): void {
  for (const figure of ['ms', 'MB']) {
    const growth = figureOf(results, 'large', figure) / figureOf(results, 'small', figure);
    report(`${label}, ${figure}`, growth, 'x', { atMost: 12 });
    list(results, figure);
  }
}
