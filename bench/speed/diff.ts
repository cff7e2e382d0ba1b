import { readFileSync } from 'node:fs';
import { githubVersions } from '../../e2e/support/npm-files.ts';
import { ours } from './contenders.ts';
import { multiplied, readJson, scratchFile } from './inputs.ts';
import { figureOf, interleave } from './measure.ts';
import { finish } from './processes.ts';
import { report } from './report.ts';

/** With new ids and new routes, no operation is paired and each is searched for a near match. */
function renamed(path: string, routes: 'same' | 'new'): string {
  let text = readFileSync(path, 'utf8').replaceAll('"operationId":"', '"operationId":"next-');
  if (routes === 'new') text = text.replace(/"(\/[^"]*":\{"(?:get|put|post|patch|delete)")/g, '"/next$1');
  return scratchFile('openapi.json', text);
}

/** Ten times GitHub's document passes the size limit, so what a comparison never reads is left out of both sizes. */
function withoutResponses(path: string): string {
  const isUnread = (key: string) => ['responses', 'examples', 'x-webhooks'].includes(key);
  const text = JSON.stringify(readJson(path), (key, value) =>
    isUnread(key) || /^webhook-/.test(key) ? undefined : value,
  );
  return scratchFile('openapi.json', text);
}

/** The whole command, with its token counts. */
export async function diff(): Promise<void> {
  const { older, newer } = githubVersions();
  const run = (before: string, after: string) => () => finish(ours(['diff', before, after, '--json']));
  const real = await interleave({ GitHub: run(older, newer) });
  report("Two versions of GitHub's document", figureOf(real, 'GitHub', 'ms'), 'ms', { atMost: 2000 });

  const [old, next] = [withoutResponses(older), withoutResponses(newer)];
  const cases = {
    'two versions': (times: number) => run(multiplied(old, times), multiplied(next, times)),
    'every id renamed': (times: number) => run(multiplied(old, times), renamed(multiplied(next, times), 'same')),
    'every id and route': (times: number) => run(multiplied(old, times), renamed(multiplied(next, times), 'new')),
  };
  for (const [label, sized] of Object.entries(cases)) {
    const results = await interleave({ once: sized(1), tenfold: sized(10) });
    const growth = figureOf(results, 'tenfold', 'ms') / figureOf(results, 'once', 'ms');
    report(`Ten times the operations, ${label}`, growth, 'x', { atMost: 12 });
  }
}
