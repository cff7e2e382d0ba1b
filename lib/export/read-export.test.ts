import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { unzip } from '../document/files.ts';
import { parseConfig, settingsOf } from '../settings/config.ts';
import { zipFiles } from './archive.ts';
import { AWKWARD, AWKWARD_DOCUMENT, AWKWARD_SETTINGS, exported, PETS } from './export.fixture.ts';
import { readExport } from './read-export.ts';

const dropped = (files: Record<string, string>) =>
  readExport(new Map(Object.entries(files).map(([path, text]) => [path, new TextEncoder().encode(text)])));

describe('a dropped export', () => {
  it.each(['toolwright.yaml', 'toolwright (1).yaml', 'renamed.yml'])('restores the settings from %s', async (name) => {
    const config = exported('config', AWKWARD_DOCUMENT, AWKWARD_SETTINGS).text['toolwright.yaml'];
    expect(await dropped({ [name]: config })).toEqual({
      settings: AWKWARD_SETTINGS,
      location: 'openapi.yaml',
      notes: [],
    });
  });

  it.each([
    ['bundle', 'my 100% api'],
    ['bundle', undefined],
    ['mcpb', undefined],
  ])('restores the document too from a %s in the folder %s, which then exports the same', async (target, folder) => {
    const { files } = exported(target, AWKWARD_DOCUMENT, AWKWARD_SETTINGS);
    const { settings, document } = await readExport(unzip(zipFiles(files, folder)));
    expect(JSON.parse(document.text).info.title).toBe(AWKWARD);
    expect(exported(target, JSON.parse(document.text), settings).files).toEqual(files);
  });

  it("says that a config's lock is not applied", async () => {
    const files = { 'toolwright.yaml': 'version: 1\nsources: [{ document: a.json }]', 'toolwright.lock': 'version: 1' };
    expect((await dropped(files)).notes).toEqual([expect.stringContaining('does not apply toolwright.lock')]);
  });

  it("bundles a document's other files", async () => {
    const { document } = await dropped({
      'toolwright.yaml': 'version: 1\nsources: [{ document: ./api/main.yaml }]',
      'api/main.yaml': 'openapi: 3.1.0\npaths:\n  /a: { $ref: a.yaml }',
      'api/a.yaml': 'get: { operationId: fromOtherFile }',
    });
    expect(document).toEqual({ name: 'main.yaml', text: expect.stringContaining('fromOtherFile') });
  });

  it('reads a header that looks like a number as it was typed', async () => {
    const config = '\ufeffversion: 1\r\nsources:\r\n  - document: a\r\n    headers: { X-Version: 1.10 }\r\n';
    expect((await dropped({ 'toolwright.yaml': config })).settings).toEqual({ headers: { 'X-Version': '1.10' } });
  });

  it('says what it has no place for', async () => {
    const config = {
      version: 1,
      sources: [{ document: 'a', forwardHeaders: ['x-a'] }, { document: 'b' }],
      server: { port: 1 },
    };
    const { settings, notes } = await dropped({ 'toolwright.yaml': JSON.stringify(config) });
    expect(settings).toEqual({});
    expect(notes).toEqual([
      expect.stringContaining('2 sources'),
      expect.stringContaining('forwardHeaders, server.port'),
    ]);
  });

  it('names a mistyped key', async () => {
    await expect(dropped({ 'toolwright.yaml': 'version: 1\nsources: [{ document: a, exclud: [] }]' })).rejects.toThrow(
      'exclud',
    );
  });

  it('leaves documents alone, broken ones too', async () => {
    expect(await dropped({ 'api.json': JSON.stringify({ ...PETS, sources: [] }) })).toBeUndefined();
    expect(await dropped({ 'api.yaml': 'openapi: 3.1.0\nsources: [' })).toBeUndefined();
  });
});

it('opens a stored config of version 1 whole', async () => {
  const text = readFileSync('lib/export/fixtures/toolwright-v1.yaml', 'utf8');
  const stored = parse(text);
  expect(parseConfig(stored)).toEqual(stored);
  expect((await dropped({ 'toolwright.yaml': text })).settings).toEqual(settingsOf(stored.sources[0]));
});
