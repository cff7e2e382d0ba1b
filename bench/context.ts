// What each mode costs in tokens, how well search ranks beside a stemmed BM25, and how fast it is on the largest APIs.
// Usage: npm run bench -- context [FOLDER], where FOLDER holds RestBench's openapi.json and queries.json.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GROUPS, modelLabelledSets, restBenchSet } from './context/query-sets.ts';
import { reportRecall } from './context/recall.ts';
import { timings } from './context/timings.ts';
import { tokens } from './context/tokens.ts';

const folder = process.argv[2] ?? join(import.meta.dirname, '../../shared/data/restbench-spotify');

console.log('Timings, over stdio');
await timings();
console.log('\nTokens (o200k)');
await tokens();
console.log('\nRecall on model-labelled queries');
for (const group of GROUPS) await reportRecall(group, modelLabelledSets(group));
console.log('\nRecall on RestBench');
if (existsSync(join(folder, 'queries.json'))) await reportRecall('RestBench', [restBenchSet(folder)], 0.75);
else {
  console.error(`There is no queries.json in ${folder}. Name the folder: npm run bench -- context FOLDER`);
  process.exitCode = 1;
}
