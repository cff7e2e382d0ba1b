import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { migrateDrafts } from './migration.ts';

const RELEASED = JSON.parse(readFileSync('e2e/page/fixtures/browser-v1.json', 'utf8')).indexedDB.records;

async function migrate(stored, known = []) {
  const table = structuredClone(stored);
  const apis = await migrateDrafts(known, {
    keys: async () => Object.keys(table),
    get: async (key) => table[key],
    put: (key, value) => Object.assign(table, { [key]: value }),
    delete: (key) => delete table[key],
  });
  const outline = apis.map(({ id, versions }) => `${id}: ${versions.map((version) => version.id).join(' ')}`);
  return { apis, table, outline };
}

const draft = (id, choices) => ({
  [`draft:${id}`]: { id, name: `${id}.yaml`, revision: `r${id}`, text: [`text ${id}`] },
  ...(choices && { [`choices:${id}`]: choices }),
});
const recent = (...ids) => ids.map((id, place) => ({ id, name: id, savedAt: 100 - place }));

test("released drafts keep their texts, settings, view, revision and their endpoints' project", async () => {
  const { apis, table, outline } = await migrate(RELEASED);
  expect(outline).toEqual(['1-1-3: 1-1-1', '2-2-4: 2-2-2']);
  expect(apis[0]).toMatchObject({
    selected: 'POST /cups',
    tab: 'try',
    versions: [{ title: 'Café', savedAt: 1798884000000 }],
  });
  expect(table['version:1-1-1']).toEqual({
    draft: { id: '1-1-1', name: 'cafe.yaml', revision: '1-1-2' },
    project: '1-1-3',
    settings: { namespace: 'cafe', exclude: ['DELETE /cups'] },
    overlays: [],
  });
  for (const key of ['draft:1-1-1', 'draft:2-2-2']) expect(table[key]).toEqual(RELEASED[key]);
});

test('a second run, as by a second tab, changes nothing', async () => {
  const first = await migrate(RELEASED);
  expect(await migrate(first.table, first.apis)).toEqual(first);
});

test("a project's drafts become versions, each with its own settings, and one that never loaded is not the current one", async () => {
  const { outline, table } = await migrate({
    recent: recent('broken', 'new', 'old'),
    ...draft('old', { project: 'p', settings: { namespace: 'old' } }),
    ...draft('new', { project: 'p', settings: { namespace: 'new' } }),
    ...draft('broken', { project: 'p', settings: { namespace: 'edited' }, inherits: true }),
  });
  expect(outline).toEqual(['p: new old broken']);
  expect(table['version:old'].settings).toEqual({ namespace: 'old' });
});

test('a draft that never loaded does not keep the settings and endpoints that it borrowed from another', async () => {
  const choices = { project: 'p', settings: { baseUrl: 'https://shop.example' } };
  const { outline, table } = await migrate({
    recent: recent('broken', 'shop'),
    ...draft('shop', choices),
    ...draft('broken', { ...choices, inherits: true }),
  });
  expect(outline).toEqual(['p: shop', 'broken: broken']);
  expect(table['version:broken']).toEqual(expect.objectContaining({ settings: {}, arrival: {} }));
});

test('a save that was interrupted before its settings or the list is kept too', async () => {
  const { outline } = await migrate({
    recent: recent('gone'),
    ...draft('a'),
    ...draft('b', { project: 'p', settings: {} }),
  });
  expect(outline.sort()).toEqual(['a: a', 'p: b']);
});

test('what a tab with the old page saves afterwards goes beside the migrated version', async () => {
  const first = await migrate({ recent: recent('a'), ...draft('a', { project: 'p', settings: { namespace: 'one' } }) });
  const later = { ...first.table, recent: recent('a'), 'choices:a': { project: 'p', settings: { namespace: 'two' } } };
  const { outline, table } = await migrate(later, first.apis);
  expect(outline).toEqual(['p: a-100 a']);
  expect([table['version:a'], table['version:a-100']].map(({ settings }) => settings.namespace)).toEqual([
    'one',
    'two',
  ]);
  expect(table['draft:a-100'].text).toEqual(['text a']);
});
