import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { notesDocument } from './behaviour/notes-api.ts';
import { commandOf, RUNTIME } from './support/cli.ts';
import { textOf } from './support/clients.ts';
import { client, folder } from './support/gateway.ts';

describe('server.mjs', () => {
  const text = readFileSync(RUNTIME, 'utf8');

  test('is plain code with its names, and only the WebAssembly is packed', () => {
    expect(text.includes('// lib/cli/runtime-main.ts\n') && text.includes('function createCatalog(')).toBe(true);
    const long = text.split('\n').filter((line) => line.length > 10_000);
    expect(long.map((line) => line.includes('inflateRawSync'))).toEqual([true]);
    expect(text.match(/["'](node:)?vm["']|eval: true/g)).toBeNull();
    expect(text.includes(process.cwd())).toBe(false);
  });

  test('runs code mode from any folder, with eval turned off', async () => {
    const { file } = folder({
      'openapi.json': notesDocument('https://notes.invalid'),
      'toolwright.yaml': 'version: 1\nsources:\n  - document: openapi.json\n    disclosure: code\n',
      'server #1.mjs': text,
    });
    const env = { NODE_OPTIONS: '--disallow-code-generation-from-strings' };
    const user = await client(commandOf(['--sample'], { script: file('server #1.mjs'), env }));
    const code = `enum Kind { Note = 'n1' }
      class Box<T> { constructor(public value: T) {} }
      return typeof new Box(await tools.getNote({ id: Kind.Note })).value?.text as string;`;
    expect(textOf(await user.callTool({ name: 'run_code', arguments: { code } }))).toContain('string');
  });
});

// For the page's bundle, which has no such list, Biome refuses an import of a devDependency.
test.each(['dist', 'public/runtime'])('`npm audit --omit=dev` covers every package bundled in %s', (directory) => {
  const locked = Object.entries<any>(JSON.parse(readFileSync('package-lock.json', 'utf8')).packages);
  const audited = locked.flatMap(([path, { dev, version }]) =>
    dev ? [] : `${path.split('node_modules/').at(-1)} ${version}`,
  );
  const licences = readFileSync(join(directory, 'THIRD-PARTY-LICENSES.txt'), 'utf8');
  const bundled = licences.match(/(?<=^-{80}\n)\S+ \d\S+/gm);
  expect(bundled.length).toBeGreaterThan(20);
  expect(bundled.filter((each) => !audited.includes(each))).toEqual([]);
});
