import { OPTIONS } from './options.ts';

export const US = 'toolwright';

/** One run's figures, by name. */
export type Sample = Record<string, number>;
/** Each contender's medians, or why it has none. */
export type Results = Record<string, Sample | Error>;

export function median(values: number[]): number {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export async function timed(action: () => unknown): Promise<number> {
  const started = performance.now();
  await action();
  return performance.now() - started;
}

/** Takes turns, starting each round with another contender, so that a busy moment falls on all alike. */
export async function interleave(runs: Record<string, () => Promise<Sample>>): Promise<Results> {
  const entries = Object.entries(runs).map(([name, run]) => ({ name, run, samples: [] as Sample[] }));
  const failures: Record<string, Error> = {};
  for (let round = 0; round < OPTIONS.rounds; round++) {
    const first = round % entries.length;
    for (const { name, run, samples } of [...entries.slice(first), ...entries.slice(0, first)]) {
      if (failures[name]) continue;
      try {
        samples.push(await run());
      } catch (error) {
        failures[name] = error instanceof Error ? error : new Error(String(error));
      }
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, failures[name] ?? mediansOf(samples)]));
}

/** The medians of a run of ours that has no peer. */
export async function alone(run: () => Promise<Sample>): Promise<Sample> {
  const samples: Sample[] = [];
  for (let round = 0; round < OPTIONS.rounds; round++) samples.push(await run());
  return mediansOf(samples);
}

function mediansOf(samples: Sample[]): Sample {
  const names = Object.keys(samples[0] ?? {});
  return Object.fromEntries(names.map((name) => [name, median(samples.map((sample) => sample[name] ?? Number.NaN))]));
}

/** Throws if that contender failed. */
export function figureOf(results: Results, contender: string, figure: string): number {
  const result = results[contender];
  if (result instanceof Error) throw result;
  return result?.[figure] ?? Number.NaN;
}
