import { describe, expect, test } from 'vitest';
import { matchOperations } from './match-operations.ts';
import { nearMatches } from './near-matches.ts';

/** `GET /a x` is the route `GET /a` with the operationId `x`. */
const records = (lines) =>
  lines.map((line) => {
    const [method, path, operationId] = line.split(' ');
    return { key: `${method} ${path}`, operationId, line };
  });

function matched(before, after) {
  const { matches, removed, added } = matchOperations(records(before), records(after));
  return [
    ...matches.map((match) => `${match.before.line} ${match.sameRequest ? '=' : '~'} ${match.after.line}`),
    ...removed.map(({ line }) => `- ${line}`),
    ...added.map(({ line }) => `+ ${line}`),
  ];
}

describe('matching operations', () => {
  test.each([
    ['a new id on the same route', ['GET /a x'], ['GET /a y'], ['GET /a x = GET /a y']],
    ['a renamed placeholder', ['GET /{a} x'], ['GET /{b} x'], ['GET /{a} x = GET /{b} x']],
    ['a renamed placeholder without ids', ['GET /{a}'], ['GET /{b}'], ['GET /{a} = GET /{b}']],
    ['a new id and a new placeholder', ['GET /{a} x'], ['GET /{b} y'], ['GET /{a} x ~ GET /{b} y']],
    ['an id on another route', ['GET /a x'], ['GET /b x'], ['GET /a x ~ GET /b x']],
    ['an id on another method', ['GET /a x'], ['DELETE /a x'], ['GET /a x ~ DELETE /a x']],
    [
      'an id that leaves its route to another',
      ['GET /a x'],
      ['GET /a old', 'GET /b x'],
      ['GET /a x ~ GET /b x', '+ GET /a old'],
    ],
    [
      'swapped ids',
      ['GET /a x', 'DELETE /a y'],
      ['GET /a y', 'DELETE /a x'],
      ['DELETE /a y ~ GET /a y', 'GET /a x ~ DELETE /a x'],
    ],
    [
      'a repeated id, which follows no route',
      ['GET /a x', 'GET /b x'],
      ['GET /b x', 'GET /c x'],
      ['GET /b x = GET /b x', '- GET /a x', '+ GET /c x'],
    ],
    [
      'routes that differ only in their placeholders',
      ['GET /{a}', 'GET /{b}'],
      ['GET /{c}', 'GET /{d}'],
      ['- GET /{a}', '- GET /{b}', '+ GET /{c}', '+ GET /{d}'],
    ],
    ['a second route of one shape', ['GET /{a}'], ['GET /{b}', 'GET /{a}'], ['GET /{a} = GET /{a}', '+ GET /{b}']],
  ])('%s', (_, before, after, want) => {
    expect(matched(before, after)).toEqual(want);
  });
});

describe('near matches', () => {
  test.each([
    ['GET /v1/pets listV1', 'GET /api/v2/pets petIndex', true],
    ['GET /a fetchPet', 'GET /b getPet', true],
    ['PUT /pets/{id} a', 'PATCH /pets/{petId} b', true],
    ['GET /a listInvoices', 'GET /b listInvoicesV2', true],
    ['POST /a repoGet', 'POST /b repoDelete', false],
    ['GET /pets listPets', 'DELETE /pets listPet', false],
    ['GET /old/summary oldSummary', 'POST /people/erase erasePeople', false],
  ])('%s and %s: %s', (before, after, isNear) => {
    expect(matched([before], [after])).toEqual([`- ${before}`, `+ ${after}`]);
    expect(nearMatches(records([before]), records([after]))).toHaveLength(isNear ? 1 : 0);
  });
});
