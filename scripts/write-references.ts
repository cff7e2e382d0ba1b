// `npm run docs`
import { writeFileSync } from 'node:fs';
import { references } from './references.ts';

for (const [path, text] of Object.entries(await references())) writeFileSync(path, text);
