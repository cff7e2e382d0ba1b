import { DOCUMENTS } from '../documents.ts';
import { ours } from '../speed/contenders.ts';
import { median, timed } from '../speed/measure.ts';
import { report } from '../speed/report.ts';
import { callTool, overStdio } from '../speed/session.ts';

const QUERIES = [
  'list the messages of a user',
  'send an email',
  'create a calendar event',
  'upload a file to a drive',
  'add a member to a group',
  'Who is the manager of Jane Roe?',
  'delete a team channel',
  'reset the password of a user and revoke their sessions',
  'What is in my task list "Errands"?',
  'list managed devices',
  'get the pages of a notebook section',
  'update the title of a planner task',
];

export async function timings(): Promise<void> {
  await searchTimes('Graph', DOCUMENTS.graph, { ms: 2000, megabytes: 500 });
  await searchTimes('Graph beta', DOCUMENTS.graphBeta, { ms: 4000, megabytes: 1500 });
  await overStdio(ours(['serve', DOCUMENTS.petstore, '--sample', '--disclosure', 'code']), async (session) => {
    const run = () => timed(() => callTool(session, 'run_code', { code: 'return 6 * 7' }, '42'));
    report('Code mode: first script', await run(), 'ms');
    report('Code mode: later scripts, median', median([await run(), await run(), await run()]), 'ms');
  });
}

function searchTimes(name: string, document: string, most: { ms: number; megabytes: number }): Promise<void> {
  const started = performance.now();
  return overStdio(ours(['serve', document, '--sample']), async (session, server) => {
    const times: number[] = [];
    for (const query of QUERIES) {
      times.push(await timed(() => callTool(session, 'search_tools', { query }, ' /')));
      if (times.length > 1) continue;
      report(`${name}: start to first search`, performance.now() - started, 'ms', { atMost: most.ms });
    }
    report(`${name}: later searches, median`, median(times.slice(1)), 'ms', { atMost: 20 });
    report(`${name}: later searches, slowest`, Math.max(...times.slice(1)), 'ms');
    report(`${name}: peak memory`, server.peakMegabytes(), 'MB', { atMost: most.megabytes });
  });
}
