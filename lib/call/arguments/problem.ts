import { closestName } from '../../base/closest-name.ts';
import { digitsOf, isExact, printExact } from '../../base/exact-json.ts';
import { isObject, listOf } from '../../base/json.ts';
import type { Schema } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';

export type Path = (string | number)[];

export interface Problem {
  path: Path;
  /** `type` and `choice` mean that the schema is meant for another kind of value. */
  kind: 'type' | 'choice' | 'other';
  /** Lazy, since most problems belong to a branch of a union that is then passed over. */
  expected: () => string;
  /** The values that a `choice` allows. */
  choices?: unknown[];
  /** What came instead, when that is worth saying. */
  found?: unknown;
}

const LISTED = 20;

export function pathText(path: Path): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${key.slice(0, 80)}`))
    .join('');
}

function listText(names: string[]): string {
  const rest = names.length - LISTED;
  return names.slice(0, LISTED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export function valueText(value: unknown): string {
  if (Array.isArray(value)) return 'an array';
  if (isObject(value)) return 'an object';
  if (isExact(value)) return digitsOf(value).replace(/^(.{60}).+/, '$1…');
  return printExact(typeof value === 'string' && value.length > 60 ? `${value.slice(0, 60)}…` : value);
}

export function typeText(types: string[]): string {
  return types.map((type) => (type === 'null' ? type : `${/^[aeiou]/.test(type) ? 'an' : 'a'} ${type}`)).join(' or ');
}

export function choiceText(choices: unknown[]): string {
  return `${choices.length > 1 ? 'one of ' : ''}${listText(choices.map(valueText))}`;
}

/** What a missing value should be, in a few words. */
export function schemaText(schema: Schema): string {
  if (Array.isArray(schema.enum)) return choiceText(schema.enum);
  const required = listOf(schema.required).map(String);
  return (typeText(typesOf(schema)) || 'a value') + (required.length ? ` with ${listText(required)}` : '');
}

export function unknownNameText(name: string, known: string[], noun: string): string {
  if (known.length === 0) return `no such ${noun}; there are none`;
  const meant = closestName(name, known);
  return `no such ${noun}${meant ? ` (did you mean \`${meant}\`?)` : ''}; expected ${listText(known)}`;
}

export function problemText({ path, expected, kind, found }: Problem): string {
  const text = `${kind === 'other' ? '' : 'expected '}${expected()}`;
  const place = path.length ? `\`${pathText(path)}\`: ` : '';
  return `${place}${text}${found === undefined ? '' : `, got ${valueText(found)}`}.`;
}

/** How many branches of a union, and values of each, a message is made from. */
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
