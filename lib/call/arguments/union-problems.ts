import { choiceText, type Problem } from './problem.ts';

const MAX_OPTIONS = 200;

/** The problem that shows a branch to be meant for other values: the wrong type, or the wrong discriminator. */
function mismatchOf(problems: Problem[], depth: number): Problem | undefined {
  return problems.find(({ path, kind }) =>
    path.length === depth ? kind !== 'other' : path.length === depth + 1 && kind === 'choice',
  );
}

/** Why a value fits no branch: the problems of the branch that it was most likely meant for, or else the options. */
export function explainUnion(failures: Problem[][], depth: number): Problem[] {
  const plausible = failures.filter((problems) => !mismatchOf(problems, depth));
  if (plausible.length > 0) return plausible.reduce((best, next) => (next.length < best.length ? next : best));
  const mismatches = failures.flatMap((problems) => mismatchOf(problems, depth) ?? []);
  const deepest = mismatches.find(({ path }) => path.length > depth) ?? mismatches[0];
  if (!deepest) return [];
  const alike = mismatches.filter(({ path }) => path.at(-1) === deepest.path.at(-1)).slice(0, MAX_OPTIONS);
  if (alike.every((problem) => problem.choices)) {
    const choices = [...new Set(alike.flatMap((problem) => problem.choices?.slice(0, MAX_OPTIONS)))];
    return [{ ...deepest, choices, expected: () => choiceText(choices) }];
  }
  const expected = () =>
    [...new Set(alike.slice(0, 8).map((problem) => problem.expected().slice(0, 300)))].join(' or ');
  return [{ ...deepest, choices: undefined, expected }];
}
