import { expect, test } from 'vitest';
import { inPath } from '../../document/document.fixture.ts';
import { catalogOf, toolOf } from '../catalog.fixture.ts';

const parameters = [inPath('id', { description: 'The id' })];

test.each([
  ['/a/:id/b', '/a/{id}/b', false],
  ['/a/<int:id>', '/a/{id}', false],
  ['/a/{id:[0-9]{3}}.json', '/a/{id}.json', false],
  ['/a/{id?}', '/a/{id}', false],
  ['/a/{id=*}:run', '/a/{id}:run', false],
  ['/a/{*id}', '/a/{id+}', true],
  ['/a/<path:id>', '/a/{id+}', true],
  ['/a/{id=projects/*}:run', '/a/{id+}:run', true],
])('%s is read as %s', (path, template, multiSegment) => {
  const { catalog, args, plan, codes } = toolOf({ parameters }, { path });
  expect(catalog.operations[0]).toMatchObject({ key: `POST ${path}`, path: template });
  expect(Object.keys(args)).toEqual(['id']);
  expect(plan.parameters[0].multiSegment).toBe(multiSegment);
  expect(codes).toContain('path-respelled');
});

test.each(['/a/{id}:id', '/a/{id}/:batch', '/a/{id}?x=1'])('%s stays as it is', (path) => {
  expect(toolOf({ parameters }, { path }).catalog.operations[0].path).toBe(path);
});

test('a gRPC template tells the model the shape of the value', () => {
  expect(toolOf({ parameters }, { path: '/v1/{id=projects/*}' }).args.id.description).toBe(
    'The id. Format: projects/*',
  );
});

test("API Gateway's ANY method is reported", () => {
  const catalog = catalogOf({ '/{proxy+}': { 'x-amazon-apigateway-any-method': {} } });
  expect(catalog.diagnostics().map(({ code }) => code)).toContain('unsupported-operation');
});
