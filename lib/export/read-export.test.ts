import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { unzip } from '../document/files.ts';
import { toolNames } from '../mapping/catalog.fixture.ts';
import { previewCatalog } from '../mapping/create-catalog.ts';
import { addPurge, renameTenant, SHOP_SETTINGS, SHOP_TOOLS, shop } from '../mapping/lock/shop.fixture.ts';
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

  it('leaves out what the lock beside it withholds, and does not open if it cannot tell', async () => {
    const next = shop((paths) => [addPurge, renameTenant].map((change) => change(paths)));
    const files = (document = 'shop.json') => ({
      'toolwright.yaml': JSON.stringify({ version: 1, sources: [{ document, ...SHOP_SETTINGS }] }),
      'toolwright.lock': readFileSync('lib/mapping/lock/fixtures/toolwright-v1.lock', 'utf8'),
    });
    const zipped = (all: object) =>
      readExport(unzip(zipFiles(Object.entries(all).map(([path, content]) => ({ path, content })))));
    for (const location of ['shop.json', 'https://docs.example.com/shop.json?v=2']) {
      const { settings, notes } = await zipped({ ...files(location), 'shop.json': JSON.stringify(next) });
      expect(toolNames(previewCatalog(next, settings))).toEqual(SHOP_TOOLS.slice(1));
      expect(notes).toEqual([expect.stringMatching(/has not accepted them: .*listOrders.*purgeOrders/)]);
    }
    await expect(zipped(files())).rejects.toThrow('shop.json, which is not among the files');
    const damaged = { ...files(), 'shop.json': JSON.stringify(next), 'toolwright.lock': '=======' };
    await expect(zipped(damaged)).rejects.toThrow('merge conflict');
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
