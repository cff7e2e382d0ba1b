import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folderWith, runCli } from './support/cli.ts';

const paths = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`/r${n}`, { get: { summary: 'Reads é' } }]));

test('a large bundle lists its prepared tools until the document or a setting changes', async () => {
  const folder = folderWith({ 'api.json': { openapi: '3.1.0', paths } });
  const cli = async (...args: string[]) => (await runCli(args, { cwd: folder.path })).stdout;
  const change = (name: string, from: string, to: string) =>
    folder.write(name, readFileSync(folder.file(name), 'utf8').replace(from, to));
  const list = (...flags: string[]) => cli('tools', '--config', 'out/toolwright.yaml', ...flags);
  await cli('export', 'api.json', '--target', 'bundle', '--out', 'out');
  expect(await list()).toBe(await cli('tools', 'api.json'));

  change('out/openapi.tools.json', 'Reads', 'Prepared');
  expect(await list()).toContain('Prepared');
  expect(await list('--no-annotations')).not.toContain('Prepared');
  change('out/openapi.json', 'Reads', 'Edited');
  expect(await list()).toMatch(/^(?!.*Prepared).*Edited/s);
  folder.write('out/openapi.tools.json', '{"cut');
  expect(await list()).toContain('Edited');
  folder.remove();
});
