import { isClientTarget, TARGETS } from '../../lib/export/targets.ts';
import { ours } from './contenders.ts';
import { COMPARED, scratchFolder } from './inputs.ts';
import { interleave } from './measure.ts';
import { finish } from './processes.ts';
import { list } from './report.ts';
import type { Upstream } from './upstream.ts';

/** The whole command, from start to files on disk. */
export async function exportTimes({ url }: Upstream): Promise<void> {
  for (const target of TARGETS) {
    const flags = ['--target', target, ...(isClientTarget(target) ? ['--url', `${url}/mcp`] : [])];
    const runs = Object.entries(COMPARED).map(([name, document]) => {
      return [name, () => finish(ours(['export', document, ...flags, '--out', scratchFolder()]))];
    });
    const results = await interleave(Object.fromEntries(runs));
    console.log(`Export: ${target}`);
    list(results, 'ms');
    if (Object.values(results).some((result) => result instanceof Error)) process.exitCode = 1;
  }
}
