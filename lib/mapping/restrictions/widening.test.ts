import { expect, test } from 'vitest';
import { catalogOf } from '../catalog.fixture.ts';
import { widening } from './widening.ts';

const notes = (confirm: any, status = 200, openIdConnectUrl = 'https://id.test/meta') =>
  catalogOf(
    { '/notes': { post: { operationId: 'createNote', responses: { [status]: { description: 'Done' } } } } },
    { confirm },
    { security: [{ id: [] }], components: { securitySchemes: { id: { type: 'openIdConnect', openIdConnectUrl } } } },
  );

test.each([
  [notes('writes'), notes('none'), ['`confirm` is lowered to none']],
  [notes('none'), notes('writes'), []],
  [notes('destructive'), notes('destructive', 201), ['`confirm` no longer asks for createNote']],
  [notes('none'), notes('none', 200, 'https://other.test/meta'), ['a credential or a scope is new for createNote']],
])('asking less, or signing in elsewhere, is wider access (%#)', (before, after, expected) => {
  expect(widening(before, after)).toEqual(expected);
});
