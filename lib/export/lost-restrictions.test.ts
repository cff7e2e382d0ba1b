import { expect, test } from 'vitest';
import { documentOf, PETS } from './export.fixture.ts';
import { lostRestrictions } from './lost-restrictions.ts';

const lost = (before, after, document = PETS) => lostRestrictions(before, after, document).join('\n');
const ofCreate = (chosen) => ({ operations: { createPet: chosen } });

test.each([
  [{ readOnly: true }, {}, /createPet would be served.*`readOnly`/],
  [{ confirm: 'destructive' }, {}, /`confirm` is lowered to none/],
  [{ exclude: ['tag:admin'] }, { exclude: ['createPet'] }, /deleteUser would be served.*`tag:admin`/],
  [{ include: ['listPets'] }, { include: ['tag:pets'] }, /createPet would be served.*`include`/],
  [{ fixed: { id: '7' } }, {}, /`id` in `fixed` no longer holds for deleteUser/],
  [ofCreate({ omit: ['body.name'] }), ofCreate({ name: 'add' }), /`body.name` in `omit`/],
  [{ exclude: ['userDelete'] }, {}, /`userDelete` in `exclude` would be dropped/],
  [{ exclude: ['PUT *'] }, {}, /`PUT \*` in `exclude` would be dropped/],
  [{ fixed: { id: '7' } }, { fixed: { id: 'WITHHELD' } }, /`id` in `fixed` changed/],
  [ofCreate({ fixed: { 'body.name': 'a' } }), { omit: ['body'] }, /`body.name` in `fixed` changed/],
  [{ headers: { 'X-Tenant': 'a' } }, {}, /`X-Tenant` in `headers`/],
  [{ headers: { 'X-Auth-Key': 'a' } }, { headers: { 'X-Auth-Key': 'a' } }, /`X-Auth-Key` in `headers`/],
  [{ baseUrl: 'https://pets.example.com/sandbox' }, {}, /server's URL changed/],
  [{ baseUrl: 'https://sandbox.example.com' }, {}, /new origins/],
])('%j is lost by %j', (before, after, message) => {
  expect(lost(before, after)).toMatch(message);
});

test.each([
  [{}, { readOnly: true }],
  [{ confirm: 'destructive' }, { confirm: 'writes' }],
  [{ exclude: ['PUT *', 'deleteUser'] }, { exclude: ['tag:admin', 'PUT *'] }],
  [{}, { baseUrl: 'https://sandbox.example.com', headers: { 'X-Tenant': 'a' } }],
  [{ include: ['tag:pets'] }, { include: ['listPets'], namespace: 'shop' }],
  [{ fixed: { id: '7' } }, { exclude: ['deleteUser'] }],
  [ofCreate({ omit: ['body.name'] }), { omit: ['body'] }],
  [{ exclude: ['userDelete'] }, { exclude: ['deleteUser'] }],
])('%j is kept by %j', (before, after) => {
  expect(lost(before, after)).toBe('');
});

test('`readOnly` is a restriction even while the document has no write', () => {
  expect(lost({ readOnly: true }, {}, documentOf({ '/a': { get: {} } }))).toContain('`readOnly` is lifted');
});
