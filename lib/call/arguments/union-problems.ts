import { listText, type Problem, pathText } from './problem.ts';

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
  const expected = () => {
    const alike = mismatches.filter(({ path }) => pathText(path) === pathText(deepest.path));
    const options = [...new Set(alike.slice(0, 100).map((problem) => problem.expected().slice(0, 500)))];
    return options.length > 3 ? `one of ${listText(options)}` : options.join(' or ');
  };
  return [{ ...deepest, expected }];
}
