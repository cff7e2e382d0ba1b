// Search must keep finding what the model-labelled queries of bench/queries ask for, in real APIs' documents.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { before, it } from 'node:test';
import { catalogsOf } from '../bench/context/catalog.ts';
import { GROUPS, modelLabelledSets } from '../bench/context/query-sets.ts';
import { ranksOf, recallOf } from '../bench/context/recall.ts';
import { pathIn, unpack } from './support/npm-files.ts';

/** About two queries under the figures of docs/performance.md. */
const FLOORS = {
  'held-out': { first: 0.52, 'recall@5': 0.84 },
  tuning: { first: 0.46, 'recall@5': 0.81 },
  'second-held-out': { first: 0.68, 'recall@5': 0.87 },
  'second-tuning': { first: 0.53, 'recall@5': 0.81 },
  tasks: { first: 0.92, 'recall@5': 0.92 },
};
/** Their answers are in fields and descriptions, and a niche operation shares more words with each. */
const FIRST = [
  'assign issue to a user',
  'rename repository',
  'approve pull request',
  'download repository as zip',
  'Assign an issue to a user and add the bug label',
];

const { dependencies } = JSON.parse(readFileSync('bench/package.json', 'utf8'));

/** The files to unpack, by package. */
const needed = new Map<string, string[]>();

function locate(path: string): string {
  const name = Object.keys(dependencies).find((each) => path.startsWith(`${each}/`));
  const [spec, file] = [`${name}@${dependencies[name]}`, path.slice(name.length + 1)];
  needed.set(spec, [...(needed.get(spec) ?? []), file]);
  return pathIn(spec, file);
}

const sets = Object.fromEntries(GROUPS.map((group) => [group, modelLabelledSets(group, locate)]));
const ranks = {};

before(async () => {
  for (const [spec, files] of needed) unpack(spec, files);
  for (const group of GROUPS) ranks[group] = await ranksOf(sets[group]);
});

for (const group of GROUPS) {
  it(`keeps its recall on the ${group} queries`, (test) => {
    const figures = recallOf(ranks[group]);
    test.diagnostic(JSON.stringify(figures));
    for (const [name, floor] of Object.entries(FLOORS[group])) {
      assert.ok(figures[name] >= floor, `${name} is ${figures[name].toFixed(3)}, under ${floor}.`);
    }
  });
}

it('has labels that are all operations of their documents', async () => {
  for (const { document, queries } of Object.values(sets).flat()) {
    const keys = new Set((await catalogsOf(document))().tools.map(({ operation }) => operation.key));
    const unknown = queries.flatMap(({ steps }) => steps.flat()).filter((key) => !keys.has(key));
    assert.deepEqual(unknown, []);
  }
});

for (const query of FIRST) {
  it(`answers "${query}" first`, () => {
    const [, places] = [...ranks.tasks].find(([key]) => key.endsWith(`: ${query}`));
    assert.ok(Math.max(...places) <= places.length, `Its steps are at ${places}.`);
  });
}
