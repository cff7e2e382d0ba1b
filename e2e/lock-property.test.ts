import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { createCatalog, previewCatalog } from '../lib/mapping/create-catalog.ts';
import { parseLock } from '../lib/mapping/lock/lock-file.ts';
import { lockText } from '../lib/mapping/lock/lock-text.ts';
import { recordSource } from '../lib/mapping/lock/record.ts';
import { createLock } from '../lib/mapping/lock/waiting.ts';
import { changingApi, newlyServed, observeCatalog, versionsOf } from './support/changing-api.fixture.ts';
import { startLoopback } from './support/loopback.ts';

const api = await startLoopback();
afterAll(() => api.close());

const served = (catalog) => observeCatalog(catalog, api);

/** By way of the file's text. */
async function lockOf(catalog) {
  const [record] = await parseLock(lockText([{ document: 'api.json', ...recordSource(catalog) }]));
  return createLock(record);
}

test('after any change to a document, a lock serves nothing new until it is accepted', async () => {
  let openedWithoutLock = 0;
  const property = fc.asyncProperty(changingApi, async ({ settings, changes }) => {
    const { before, after, untouched } = versionsOf(changes, api.origin);
    const first = createCatalog(before, settings);
    const was = await served(first);
    const now = await served(createCatalog(after, settings, undefined, await lockOf(first)));
    expect(newlyServed(was, now)).toEqual([]);

    // What no change touched keeps serving, under its name.
    const unlocked = previewCatalog(after, settings);
    const kept = first.tools.filter(({ operation }) => untouched.includes(operation.key));
    for (const { name } of kept) expect(now.tools[name]).toEqual(was.tools[name]);

    const open = await served(unlocked);
    expect(await served(previewCatalog(after, settings, await lockOf(unlocked)))).toEqual(open);
    if (newlyServed(was, open).length > 0) openedWithoutLock++;
  });
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 120);
  await fc.assert(property, { seed: Number(process.env.PROPERTY_SEED ?? 17), numRuns });
  // Otherwise the changes are too mild, or the judge is blind.
  expect(openedWithoutLock).toBeGreaterThan(numRuns / 3);
});
