import { expect, test } from 'vitest';
import { object, ref } from '../../document/document.fixture.ts';
import { bodyOf, toolOf } from '../catalog.fixture.ts';

const text = { type: 'string' };
const withContent = (content: any, options?: any) => toolOf({ requestBody: { content } }, options);
const FORM = 'application/x-www-form-urlencoded';

test.each([
  [{ 'application/xml': {}, 'application/json-patch+json': {}, 'application/json': {} }, 'application/json', 'json'],
  [{ 'application/xml': {}, 'application/merge-patch+json': {} }, 'application/merge-patch+json', 'json'],
  [{ '*/*': { schema: object({}) } }, 'application/json', 'json'],
  [{ 'multipart/form-data': {}, [FORM]: {} }, FORM, 'form'],
  [
    { [FORM]: {}, 'multipart/form-data': { schema: object({ f: { type: 'string', format: 'binary' } }) } },
    'multipart/form-data',
    'multipart',
  ],
  [{ '': { schema: object({}) } }, 'application/json', 'json'],
  [{ 'text/csv': {} }, 'text/csv', 'text'],
  [{ 'image/*': {} }, 'image/*', 'binary'],
])('of %j the body is %s', (content, mediaType, kind) => {
  expect(withContent(content).plan.body).toMatchObject({ mediaType, kind });
});

test('XML is a string that names its root and fields', () => {
  const { args, codes } = withContent(
    { 'application/xml': { schema: ref('Pet') } },
    { components: { schemas: { Pet: object({ name: text }) } } },
  );
  expect(args.body).toEqual({
    type: 'string',
    description: 'The application/xml text, with the root element <Pet>. Fields: name.',
  });
  expect(codes).toEqual(['text-body']);
});

test("AWS's query protocol with an XML body says that it may fail", () => {
  const { definition, codes } = withContent({ 'text/xml': {} }, { path: '/#Action=Run' });
  expect(definition.description).toContain('may refuse');
  expect(codes).toContain('aws-query-protocol');
});

test('multipart files are file objects, and any string takes one', () => {
  const binary = { type: 'string', format: 'binary' };
  const { args, plan } = withContent({
    'multipart/form-data': { schema: object({ many: { type: 'array', items: binary }, file: text, note: text }) },
  });
  const { many, file, note } = args.body.properties;
  expect(Object.keys(many.items.properties)).toEqual(['base64', 'text', 'filename', 'contentType']);
  expect(file.anyOf.map((each: any) => each.type)).toEqual(['string', 'object']);
  expect(note).toEqual(text);
  expect(plan.schema.properties.body.properties.note.anyOf).toHaveLength(2);
});

test('an empty, closed body is no argument', () => {
  const empty = object({}, { additionalProperties: false });
  const form = withContent({ [FORM]: { schema: empty } }, { method: 'get' });
  expect([form.args, form.plan.body]).toEqual([{}, undefined]);
  expect(bodyOf(empty).plan.body).toMatchObject({ listed: false, fixedValue: {} });
  expect(bodyOf(object({})).body).toEqual(object({}));
});

test('fixed and omitted fields leave the schema, at any depth and without touching other uses', () => {
  const schemas = { Owner: object({ id: text, name: text }, { required: ['id'] }) };
  const schema = object(
    { owner: ref('Owner'), buyer: ref('Owner'), 'a.b': text, debug: text },
    { required: ['debug'] },
  );
  const { body, plan } = bodyOf(schema, schemas, {
    fixed: { 'body.owner.id': 'x', 'body.a.b': 1 },
    omit: ['body.debug'],
  });
  expect(body).toEqual(object({ owner: object({ name: text }), buyer: schemas.Owner }));
  expect(plan.body).toMatchObject({
    fixedFields: [
      { path: ['owner', 'id'], value: 'x' },
      { path: ['a.b'], value: 1 },
    ],
    omittedFields: [['debug']],
  });
});

test('a token field is withheld only where it repeats the credential', () => {
  const secured = { security: [{ b: [] }], components: { securitySchemes: { b: { type: 'http', scheme: 'bearer' } } } };
  const fields = (description: string) =>
    Object.keys(
      withContent({ [FORM]: { schema: object({ token: { ...text, description }, channel: text }) } }, secured).args.body
        .properties,
    );
  expect(fields('Authentication token.')).toEqual(['channel']);
  expect(fields('The token from the reset email.')).toEqual(['token', 'channel']);
});

test('a multipart body that is declared as a string takes any fields', () => {
  const { args, codes } = withContent({ 'multipart/form-data': { schema: text } });
  expect(args.body).toEqual({ type: 'object', description: 'One field for each part.' });
  expect(codes).toContain('invalid-schema');
});

test("Google's resource under an upload's media type is JSON, and nobody else's is", () => {
  const content = { 'application/octet-stream': { schema: object({ name: text }) } };
  const { args, plan } = withContent(content, { servers: [{ url: 'https://www.googleapis.com/drive/v3' }] });
  expect(plan.body).toMatchObject({ kind: 'json', mediaType: 'application/json' });
  expect(args.body).toEqual(object({ name: text }));
  expect(withContent(content).plan.body.kind).toBe('binary');
});

test.each([
  [{ example: { text: 'hi' } }, 'object'],
  [{ examples: { one: { value: [1] }, two: { value: [] } } }, 'array'],
  [{ examples: { one: { value: {} }, two: { value: 'text' } } }, undefined],
  [{}, undefined],
])('a JSON body with only %j has the type %s', (media, type) => {
  expect(withContent({ 'application/json': media }).args.body.type).toBe(type);
});
