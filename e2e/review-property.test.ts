import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { accepting, catalogOf, move, withhold } from '../app/_playground/changes/withhold.ts';
import { compareCatalogs } from '../lib/changes/compare.ts';
import { canMoveSetting } from '../lib/changes/edit-settings.ts';
import { previewCatalog } from '../lib/mapping/create-catalog.ts';
import { changingApi, newlyServed, observeCatalog, versionsOf } from './support/changing-api.fixture.ts';
import { startLoopback } from './support/loopback.ts';

const api = await startLoopback();
afterAll(() => api.close());

const numRuns = Number(process.env.PROPERTY_RUNS ?? 60);
const seed = Number(process.env.PROPERTY_SEED ?? 17);
const served = (document, settings) => observeCatalog(previewCatalog(document, settings), api);

test('after any change to a document, the page serves nothing new until it is accepted', async () => {
  let openedWithoutReview = 0;
  const property = fc.asyncProperty(changingApi, fc.nat(3), async ({ settings, changes }, pause) => {
    const { before, after, untouched } = versionsOf(changes, api.origin);
    const was = await served(before, settings);
    const direct = withhold({ document: before, settings }, { document: after, settings });
    const now = await served(after, direct.settings);
    expect(newlyServed(was, now)).toEqual([]);
    const kept = previewCatalog(before, settings).tools.filter(({ operation }) => untouched.includes(operation.key));
    for (const { name } of kept) expect(now.tools[name]).toEqual(was.tools[name]);

    // Accepting all gives what the old settings would have served.
    const open = await served(after, settings);
    const accepted = accepting({ document: after, settings: direct.settings }, Object.keys(direct.waiting));
    expect(await served(after, accepted)).toEqual(open);
    if (newlyServed(was, open).length > 0) openedWithoutReview++;

    // The same holds when some of the changes came in a version that nobody reviewed.
    const between = versionsOf(changes.slice(0, pause), api.origin).after;
    const first = withhold({ document: before, settings }, { document: between, settings });
    const second = withhold(
      { ...first, document: between },
      { ...first, document: after },
      { ...first, reviewed: { document: before, settings } },
    );
    expect(newlyServed(was, await served(after, second.settings))).toEqual([]);
    const withAll = accepting({ ...second, document: after }, Object.keys(second.waiting));
    expect(await served(after, withAll)).toEqual(open);
    const stale = (chosen) =>
      previewCatalog(after, chosen)
        .unmatched()
        .map(({ entry }) => entry);
    expect(stale(settings)).toEqual(expect.arrayContaining(stale(second.settings)));
  });
  await fc.assert(property, { seed, numRuns });
  // Otherwise the changes are too mild, or the judge is blind.
  expect(openedWithoutReview).toBeGreaterThan(numRuns / 3);
});

test('moving every stale setting makes no request that was not made before', async () => {
  let broughtBack = 0;
  const property = fc.asyncProperty(changingApi, async ({ settings, changes }) => {
    const { before, after: document } = versionsOf(changes, api.origin);
    const reviewed = { document: before, settings };
    const withheld = withhold(reviewed, { document, settings });
    const { staleSettings } = compareCatalogs(catalogOf(reviewed), catalogOf({ document, settings }));
    let moved = withheld;
    for (const stale of staleSettings.filter((each) => canMoveSetting(settings, each)))
      moved = move(reviewed, { document, settings: moved.settings }, moved, stale);
    if (moved === withheld) return;

    // A move may bring a tool back under a new name, and with a renamed argument.
    const requests = async (...version): Promise<any[]> =>
      JSON.parse(JSON.stringify(Object.values((await served(...version)).tools)).replaceAll('Next', ''));
    const [was, held] = [await requests(before, settings), await requests(document, withheld.settings)];
    const chosen = ({ values }) => Object.keys(values).filter((key) => values[key] === 'chosen');
    for (const request of await requests(document, moved.settings)) {
      if (held.some(({ route }) => route === request.route)) continue;
      const earlier = was.find(({ route }) => route === request.route);
      expect(request).toMatchObject(earlier);
      expect(chosen(request)).toEqual(chosen(earlier));
      broughtBack++;
    }
  });
  await fc.assert(property, { seed, numRuns: numRuns * 2 });
  expect(broughtBack).toBeGreaterThan(numRuns / 12);
});
