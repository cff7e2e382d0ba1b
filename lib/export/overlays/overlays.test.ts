import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadDocument, loadValue } from '../../document/load.ts';
import { findOverlays } from '../../document/overlay/find-overlays.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { exported, PETS } from '../export.fixture.ts';
import { decodeLink, encodeLink } from '../link.ts';
import { lostOverlays } from '../lost-restrictions.ts';
import { yamlText } from '../quoting.ts';
import { readExport } from '../read-export.ts';
import { withholdSecretsInText } from '../secrets/withhold.ts';

const overlayOf = (actions: object[], more = {}) => ({
  name: '/home/hush/fix.yaml',
  text: yamlText({ overlay: '1.1.0', ...more, actions }),
});
const ADMIN = "$.paths['/admin/users/{id}'].delete";
const LIST = "$.paths['/pets'].get";
const LIMIT = { target: LIST, update: { parameters: [{ name: 'limit', in: 'query' }] } };

const filesOf = (text: Record<string, any>) =>
  new Map(Object.entries(text).map(([path, content]) => [path, Buffer.from(content)]));
const namesOf = (document, settings = {}) => createCatalog(document, settings).tools.map(({ name }) => name);

async function bundleOf(actions: object[], settings = {}, given = PETS) {
  const { document, overlaid } = await loadValue(given, { overlays: [overlayOf(actions)] });
  const result = exported('bundle', document, settings, { overlaid });
  const reopened = await readExport(filesOf(result.text));
  const load = (text = reopened?.document?.text ?? '') => loadDocument(text, { overlays: reopened?.overlays });
  return { ...result, reopened, load, all: JSON.stringify(result.text) };
}

describe('a bundle', () => {
  test('holds the corrected document, which is not corrected twice, and corrects a new version', async () => {
    const { text, load, reopened } = await bundleOf([LIMIT, { target: ADMIN, remove: true }]);
    expect(text.Dockerfile).toContain('COPY overlays overlays');
    expect(reopened?.overlays?.map(({ name }) => name)).toEqual(['fix.yaml']);
    for (const { document, diagnostics } of [await load(), await load(JSON.stringify(PETS))]) {
      expect(diagnostics).toEqual([]);
      expect(document.paths).toMatchObject({ '/pets': { get: LIMIT.update } });
      expect(namesOf(document)).toEqual(['listPets', 'createPet']);
    }
    await expect(load(JSON.stringify(PETS).replace('/admin/', '/staff/'))).rejects.toThrow('matches nothing');
  });

  test('applies an action that is added to its overlay, and says when one was taken out', async () => {
    const { text } = await bundleOf([LIMIT]);
    const overlays = [overlayOf([{ target: "$.paths['/pets'].post", remove: true }])];
    const { document, diagnostics } = await loadDocument(text['openapi.json'], { overlays });
    expect(namesOf(document)).toEqual(['listPets', 'deleteUser']);
    expect(diagnostics).toMatchObject([{ code: 'overlay-included' }]);
  });

  test('says nothing of withheld operations through its overlay, also when it is narrowed later', async () => {
    const hush = { description: 'hush' };
    const { all, load, warnings } = await bundleOf(
      [
        { target: ADMIN, update: hush, ...hush },
        { target: `${ADMIN}.parameters[0]`, remove: true },
        { target: `${ADMIN}.nothing`, update: hush },
        { target: '$.components.schemas.User', update: hush },
        { target: '$.tags', update: { name: 'hush' } },
        { target: "$.tags[?@.name == 'admin']", update: hush },
        { target: '$.paths.*.*', update: { summary: 'For all' } },
        {
          target: '$',
          ...hush,
          update: {
            paths: {
              '/hush': { get: { operationId: 'hush' } },
              '/pets': { get: LIMIT.update, post: { description: 'only-on-create' } },
            },
            components: { schemas: { Hush: hush } },
          },
        },
      ],
      { include: ['tag:pets'] },
    );
    expect(all).not.toMatch(/hush|admin/i);
    expect(warnings).toContainEqual(expect.stringContaining('7 overlay actions'));
    const next = await load(JSON.stringify(PETS));
    expect(next.document.paths).toMatchObject({ '/pets': { get: { ...LIMIT.update, summary: 'For all' } } });

    const { document, overlaid } = await load();
    const { text } = exported('bundle', document, { include: ['listPets'] }, { overlaid });
    expect(JSON.stringify(text)).not.toContain('only-on-create');
    expect(text['overlays/fix.yaml']).toMatch(/For all.*limit/s);
  });

  test.each([
    [{ target: ADMIN, update: { 'x-internal': true, description: 'hush' } }, {}],
    [{ target: "$.tags[?@.name == 'admin']", update: { 'x-internal': true, description: 'hush' } }, {}],
    [{ target: ADMIN, update: { tags: ['private'], description: 'hush' } }, { exclude: ['tag:private'] }],
  ])('keeps what withholds an operation: %j', async (action, settings) => {
    const { all, load } = await bundleOf([action], settings);
    expect(all).not.toContain('hush');
    expect(namesOf((await load(JSON.stringify(PETS))).document, settings)).toEqual(['listPets', 'createPet']);
  });

  test("takes its author's whole overlay again, applies nothing twice, and exports nothing withheld from it", async () => {
    const hush = { description: 'hush' };
    const actions = [
      { target: '$.paths', update: { '/pets': { get: LIMIT.update }, '/admin/users/{id}': { delete: hush } } },
      { target: `${ADMIN}.parameters[0]`, remove: true },
      { target: "$.paths.*[?@.operationId == 'deleteUser']", update: hush },
    ];
    const settings = { include: ['tag:pets'] };
    const { text } = await bundleOf(actions, settings);
    const { document, overlaid, diagnostics } = await loadDocument(text['openapi.json'], {
      overlays: [overlayOf(actions)],
    });
    expect(diagnostics).toEqual([]);
    expect(document.paths).toMatchObject({ '/pets': { get: LIMIT.update } });
    const again = exported('bundle', document, settings, { overlaid }).text;
    expect(JSON.stringify(again)).not.toContain('hush');
    expect(again['overlays/fix.yaml']).toContain('limit');
  });

  test('does not open without its overlay', async () => {
    const { 'overlays/fix.yaml': _, ...rest } = (await bundleOf([LIMIT])).text;
    await expect(readExport(filesOf(rest))).rejects.toThrow('not among the files: fix.yaml');
  });
});

describe('a credential in an overlay', () => {
  const url = 'https://me:hush@new.example.com/?api_key=hush';
  test.each([
    { target: '$', update: { servers: [{ url }] } },
    { target: '$.servers', update: { url } },
    { target: '$.servers[0].url', update: url },
    { target: '$..url', update: url },
    { target: '$..gone..url', update: url },
    { target: "$..[?@.description == 'gone']", update: { url } },
    { target: "$.paths['/gone'].*", update: { servers: [{ url }] } },
    { target: '$.servers[0]', update: { url }, description: `Use ${url}` },
    { target: "$.paths['/gone'].servers[*]", update: { url } },
    { target: '$.servers[0]', update: { variables: { apiKey: { default: 'hush' } } } },
    { target: '$.components.securitySchemes.*', update: { flows: { password: { tokenUrl: url } } } },
    { target: `$.servers[?@.url == '${url}']`, remove: true },
  ])('is in no bundle, config or link: %j', async (action) => {
    const overlays = [overlayOf([action], { extends: url })];
    const { document, overlaid } = await loadValue(PETS, { overlays });
    for (const target of ['bundle', 'config']) {
      const { text } = exported(target, document, {}, { overlaid });
      expect(text['overlays/fix.yaml']).toContain('target');
      expect(JSON.stringify(text)).not.toContain('hush');
    }
    const shared = await withholdSecretsInText(JSON.stringify(PETS), {}, overlays);
    expect(shared.overlays?.[0].text).not.toContain('hush');
    expect(shared.notes).not.toEqual([]);
  });

  test('is taken out of a broken one, and a clean one is shared as it was written', async () => {
    const clean = { name: 'a', text: `# Why\n${overlayOf([LIMIT]).text}` };
    const { overlays } = await withholdSecretsInText('[', {}, [clean, { name: 'b', text: `actions: [ ${url}` }]);
    expect(overlays).toEqual([clean, { name: 'b', text: 'actions: [ https://new.example.com/' }]);
  });
});

test('an overlay that no longer marks an operation as internal has lost a restriction', async () => {
  const { overlaid } = await loadValue(PETS, { overlays: [overlayOf([LIMIT])] });
  const earlier = overlayOf([LIMIT, { target: ADMIN, update: { 'x-internal': true } }]);
  expect(await lostOverlays([earlier], overlaid?.overlays ?? [])).toEqual([expect.stringContaining(ADMIN)]);
});

test('an operation that an overlay moves leaves no withheld route behind, and one that it removes does', async () => {
  const { document } = await loadValue(PETS, {
    overlays: [
      overlayOf([
        { target: '$.paths', update: { '/animals': {} } },
        { target: "$.paths['/animals']", copy: "$.paths['/pets']" },
        { target: "$.paths['/pets','/admin/users/{id}']", remove: true },
      ]),
    ],
  });
  expect(namesOf(document, { exclude: ['deleteUser', 'tag:admin'] })).toEqual(['listPets', 'createPet']);
  expect(createCatalog(document).skipped).toMatchObject([
    { operation: { key: 'DELETE /admin/users/{id}' }, reason: 'An overlay removes it.' },
  ]);
});

test('a link with overlays has version 2', async () => {
  const link = await decodeLink(readFileSync(new URL('../fixtures/link-v2.txt', import.meta.url), 'utf8').trim());
  expect(link).toMatchObject({
    source: { text: expect.stringContaining('clearCups'), location: 'https://cafe.example/docs/' },
    overlays: [{ name: 'fix.yaml', text: expect.stringContaining('remove: true') }],
  });
  expect(await encodeLink(link as any)).toMatch(/^v2\./);
});

test('of the overlays in a folder, one that extends another document is left out', async () => {
  const [mine, other] = ['./a.yaml', 'b.yaml'].map((name) => overlayOf([LIMIT], { extends: name }).text);
  const document = 'openapi: 3.1.0\nx-example:\n  overlay: 1.0.0\n  actions: []';
  const found = await findOverlays(
    filesOf({ 'a.yaml': document, 'b.yaml': document, 'o/1.yaml': mine, 'o/2.yaml': other }),
  );
  expect([...found.others.keys()]).toEqual(['a.yaml', 'b.yaml']);
  expect(found.overlaysFor('a.yaml')).toEqual({
    overlays: [{ name: '1.yaml', text: mine }],
    notes: ['2.yaml was left out: it extends b.yaml.'],
  });
});
