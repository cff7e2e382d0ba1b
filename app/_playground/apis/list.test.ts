import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apiWith, changeApi, nameOf, withoutVersions, withVersion } from './list.ts';

const entry = (id) => ({ id, revision: id, title: `Title ${id}`, savedAt: 1 });
const idsOf = (apis) => apis.map(({ id, versions }) => `${id}: ${versions.map((version) => version.id).join(' ')}`);

test('a version that moves leaves the previous one current, and an API keeps its name', () => {
  const two = changeApi(withVersion(withVersion([], 'a', entry('1')), 'a', entry('2')), 'a', { name: 'Mine' });
  expect(idsOf(two)).toEqual(['a: 2 1']);
  const apart = withVersion(two, 'b', entry('2'));
  expect(idsOf(apart)).toEqual(['b: 2', 'a: 1']);
  expect(apart.map(nameOf)).toEqual(['Title 2', 'Mine']);
  expect(idsOf(withVersion(apart, 'a', entry('2')))).toEqual(['a: 2 1']);
});

test('every version is in exactly one API until it is deleted, however many there are', () => {
  const step = fc.record({ api: fc.nat(30).map(String), version: fc.nat(60).map(String), deletes: fc.nat(5) });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 150, size: 'max' }), (steps) => {
      const owners = new Map();
      let apis = [];
      for (const { api, version, deletes } of steps) {
        apis = deletes === 0 ? withoutVersions(apis, [version]) : withVersion(apis, api, entry(version));
        if (deletes === 0) owners.delete(version);
        else owners.set(version, api);
      }
      expect(apis.flatMap(({ versions }) => versions)).toHaveLength(owners.size);
      expect(apis).toHaveLength(new Set(owners.values()).size);
      for (const [version, api] of owners) expect(apiWith(apis, version).id).toBe(api);
    }),
    { seed: 1, numRuns: 50 },
  );
});
