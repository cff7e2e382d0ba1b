import { expect, test } from 'vitest';
import { inPath, query } from '../document/document.fixture.ts';
import { catalogOf } from '../mapping/catalog.fixture.ts';
import { settingsOf } from '../settings/config.ts';
import { widerAccess } from './wider-access.ts';

function source({ placeholder = 'id', argument = 'tenant', ...chosen }: any): any {
  const paths = {
    '/notes': { get: { operationId: 'list', parameters: [query('tenant'), query('debug')] } },
    [`/notes/{${placeholder}}`]: {
      delete: { operationId: 'drop', parameters: [inPath(placeholder), query(argument)] },
    },
  };
  const config = { document: 'a', ...chosen };
  return { config, loaded: {}, catalog: catalogOf(paths, settingsOf(config)) };
}

const changes = (before, after) => widerAccess([source(before)], [source(after)]);
const staff = (more = {}) => ({ roles: [{ claims: { group: 'staff' }, ...more }] });
const fixed = { tenant: 'acme' };

test.each([
  [{ readOnly: true }, {}, ['`readOnly` is lifted', 'new tools: drop']],
  [{ confirm: 'writes' }, { confirm: 'destructive' }, ['`confirm` is lowered to destructive']],
  [{ confirm: 'writes' }, {}, ['`confirm` is lowered to none']],
  [{ fixed }, {}, ['`tenant` in `fixed` no longer holds for list, drop']],
  [{ fixed }, { fixed: { tenant: 'ac' } }, ['`tenant` in `fixed` changed for list, drop']],
  [{ fixed }, { fixed, argument: 'org' }, ['`tenant` in `fixed` no longer holds for drop']],
  [{ operations: { list: { omit: ['debug'] } } }, {}, ['`debug` in `omit` no longer holds for list']],
  [{ headers: { 'X-Tenant': 'a' } }, {}, ['`X-Tenant` in `headers` changed or is gone']],
  [{ baseUrl: 'https://sandbox.example.com' }, {}, ['new origins: https://api.example.com']],
  [{ baseUrl: 'https://api.example.com/sandbox' }, {}, ["the server's URL changed for list, drop"]],
  [
    { baseUrl: 'https://a.example?test=1' },
    { baseUrl: 'https://a.example' },
    ["the server's URL changed for list, drop"],
  ],
  [{}, { multiSegment: ['id'] }, ['`id` is new in `multiSegment`']],
  [staff(), {}, ['`roles` are gone']],
  [staff({ readOnly: true }), staff(), ['`roles.0` grants more: drop']],
  [staff(), staff({ claims: { group: ['staff', 'guests'] } }), ['`roles.0` grants more: list, drop']],
  [staff(), staff({ claims: {} }), ['`roles.0` grants more: list, drop']],
])('from %j to %j is wider', (before, after, want) => {
  expect(changes(before, after)).toEqual(want.map((change) => `a: ${change}`));
});

test.each([
  [{}, { readOnly: true, fixed, ...staff() }],
  [{ fixed }, { fixed, placeholder: 'noteId', timeout: 5 }],
  [staff(), staff({ claims: { group: 'staff', team: 'a' }, exclude: ['drop'] })],
])('from %j to %j is not', (before, after) => {
  expect(changes(before, after)).toEqual([]);
});
