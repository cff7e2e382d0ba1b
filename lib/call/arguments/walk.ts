import type { Schema } from '../../schema/keywords.ts';
import type { Path, Problem } from './problem.ts';

export const MAX_STEPS = 1_000_000;
const MAX_PROBLEMS = 20;

export interface ConformOptions {
  resolve(reference: string): unknown;
  /** Turn JSON text into what the schema asks for. */
  repair?: boolean;
  /** Take a file object wherever the schema has a file or a string. */
  files?: boolean;
  /** Judge as a client's validator does: `oneOf` is exclusive, and this says what a string's pattern or format wants. */
  strictText?: (text: string, schema: Schema) => string | undefined;
  /** Shared between walks that must be bounded together. */
  budget?: { steps: number };
  /** The walk ends once it has found this many. */
  maxProblems?: number;
}

export interface Walk extends ConformOptions {
  repair: boolean;
  budget: { steps: number };
  maxProblems: number;
  path: Path;
  depth: number;
  /** The references being followed, each with the length of the path at which it was entered. */
  entered: string[];
  problems: Problem[];
  /** The length of the path at which a branch is being tried, or -1. */
  branchAt: number;
  /** Within `not` or `if`, where passing can lead to a rejection. */
  inCondition: boolean;
  /** Whether the value passed only because something was not checked. */
  unsure: boolean;
}

export function startWalk(options: ConformOptions, path: Path): Walk {
  return {
    resolve: options.resolve,
    repair: options.repair ?? false,
    files: options.files,
    strictText: options.strictText,
    budget: options.budget ?? { steps: MAX_STEPS },
    maxProblems: options.maxProblems ?? MAX_PROBLEMS,
    path,
    depth: 0,
    entered: [],
    problems: [],
    branchAt: -1,
    inCondition: false,
    unsure: false,
  };
}

/** A walk from the same place, whose problems are its own. */
export function trialOf(walk: Walk, repair: boolean, maxProblems: number): Walk {
  const trial = startWalk(walk, walk.path);
  trial.repair = repair;
  trial.maxProblems = maxProblems;
  trial.depth = walk.depth;
  trial.entered = walk.entered;
  trial.branchAt = walk.path.length;
  trial.inCondition = walk.inCondition;
  return trial;
}

export function isDone(walk: Walk): boolean {
  return walk.problems.length >= walk.maxProblems;
}

export function report(walk: Walk, kind: Problem['kind'], expected: () => string, found?: unknown, key?: string): void {
  if (isDone(walk)) return;
  walk.problems.push({ path: key === undefined ? [...walk.path] : [...walk.path, key], kind, expected, found });
}
