import { expect, test } from 'vitest';
import { createCatalog } from '../mapping/create-catalog.ts';
import { documentOf, PETS } from './export.fixture.ts';
import { lostRestrictions } from './lost-restrictions.ts';

const lost = (before, after, document = PETS) => lostRestrictions(before, createCatalog(document, after)).join('\n');
const ofCreate = (chosen) => ({ operations: { createPet: chosen } });

test.each([
  [{ readOnly: true }, {}, /createPet would be served.*`readOnly`/],
  [{ exclude: ['tag:admin'] }, { exclude: ['createPet'] }, /deleteUser would be served.*`tag:admin`/],
  [{ include: ['listPets'] }, { include: ['tag:pets'] }, /createPet would be served.*`include`/],
  [{ fixed: { id: '7' } }, {}, /`id` in `fixed` would no longer hold for deleteUser/],
  [ofCreate({ omit: ['body.name'] }), ofCreate({ name: 'add' }), /`body.name` in `omit`/],
  [{ exclude: ['userDelete'] }, {}, /`userDelete` in `exclude` would be dropped/],
  [{ exclude: ['PUT *'] }, {}, /`PUT \*` in `exclude` would be dropped/],
])('%j is lost by %j', (before, after, message) => {
  expect(lost(before, after)).toMatch(message);
});

test.each([
  [{}, { readOnly: true }],
  [{ exclude: ['PUT *', 'deleteUser'] }, { exclude: ['tag:admin', 'PUT *'] }],
  [{ readOnly: true }, { include: ['listPets'] }],
  [{ include: ['tag:pets'] }, { include: ['listPets'], namespace: 'shop' }],
  [{ fixed: { id: '7' } }, { fixed: { id: '8' } }],
  [{ fixed: { id: '7' } }, { exclude: ['deleteUser'] }],
  [ofCreate({ fixed: { 'body.name': 'a' } }), { omit: ['body'] }],
  [{ exclude: ['userDelete'] }, { exclude: ['deleteUser'] }],
])('%j is kept by %j', (before, after) => {
  expect(lost(before, after)).toBe('');
});

test('`readOnly` is a restriction even while the document has no write', () => {
  expect(lost({ readOnly: true }, {}, documentOf({ '/a': { get: {} } }))).toContain('`readOnly` would be dropped');
});
