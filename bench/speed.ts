// Toolwright beside its peers. `npm run bench -- speed [SECTION...] [--rounds N] [--profile DIR]`
import { cpus, loadavg } from 'node:os';
import { calls } from './speed/calls.ts';
import { diff } from './speed/diff.ts';
import { exportTimes } from './speed/exports.ts';
import { hosted } from './speed/hosted.ts';
import { inProcess } from './speed/in-process.ts';
import { large } from './speed/large.ts';
import { OPTIONS } from './speed/options.ts';
import { payloads } from './speed/payloads.ts';
import { signInCost } from './speed/sign-in.ts';
import { formats, start } from './speed/start.ts';
import { startUpstream, type Upstream } from './speed/upstream.ts';

const SECTIONS: Record<string, (upstream: Upstream) => Promise<void>> = {
  start,
  calls,
  'sign-in': signInCost,
  hosted,
  large,
  formats,
  payloads,
  exports: exportTimes,
  diff,
  'in-process': inProcess,
};

const unknown = OPTIONS.sections.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  console.error(`There is no section "${unknown}". Choose from: ${Object.keys(SECTIONS).join(', ')}.`);
  process.exit(2);
}

const machine = `${cpus().length} cores, load ${loadavg()[0]?.toFixed(1)}`;
console.log(`Node ${process.version}, ${machine}. Medians of ${OPTIONS.rounds} interleaved rounds.`);
const upstream = await startUpstream();
for (const [name, run] of Object.entries(SECTIONS)) {
  if (OPTIONS.sections.length > 0 && !OPTIONS.sections.includes(name)) continue;
  console.log(`\n## ${name}`);
  await run(upstream).catch((error) => {
    console.error(error);
    process.exitCode = 1;
  });
}
upstream.close();
