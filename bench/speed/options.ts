import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: 'string', default: '5' }, profile: { type: 'string' } },
});

export const OPTIONS = {
  sections: positionals,
  rounds: Number(values.rounds),
  /** A folder for a CPU profile of each Toolwright process. Profiling slows them, so the figures do not count. */
  profile: values.profile,
};

if (!Number.isInteger(OPTIONS.rounds) || OPTIONS.rounds < 1) {
  console.error('--rounds takes a whole number above 0.');
  process.exit(2);
}
