import { describe, expect, test } from 'vitest';
import { MAX_DOCUMENT_BYTES } from './limits.ts';
import { loadDocument, loadValue } from './load.ts';

test.each([
  ['openapi: 3.0', '3.0', '3.0.0'],
  ['{"openapi": 3.0}', '3.0', '3.0.0'],
  ['openapi: 3.1', '3.1', '3.1.0'],
  ['openapi: 3.2.0', '3.2.0', '3.2.0'],
  ['swagger: "3.0.1"', '3.0.1', '3.0.1'],
  ['swagger: 2.0', '2.0', '3.0.4'],
  ['openapi: 2', '2.0', '3.0.4'],
])('%s is version %s', async (text, declaredVersion, openapi) => {
  const loaded = await loadDocument(text);
  expect(loaded).toMatchObject({ declaredVersion, document: { openapi }, diagnostics: [] });
  expect(loaded.document).not.toHaveProperty('swagger');
});

test.each([
  ['{"info": {"_postman_id": "1"}, "item": []}', 'a Postman collection'],
  ['\n<!DOCTYPE html><html>a: b: c', 'an HTML page'],
  ['<?xml version="1.0"?><definitions/>', 'XML'],
  ['asyncapi: 3.0.0', 'an AsyncAPI document'],
  ['#%RAML 1.0\ntitle: a', 'RAML'],
  ['{"swaggerVersion": "1.2"}', 'Swagger 1'],
  ['openapi: 4.0.0', 'Version "4.0.0" is not supported'],
  [' \n# nothing', 'empty'],
  ['paths: {}', 'no version'],
  ['https://example.com/openapi.json', 'This is a URL'],
  ['[1]', 'no "openapi" or "swagger" field'],
  ['o\0p\0', 'UTF-16 without a byte-order mark'],
])('%j is named', async (text, name) => {
  await expect(loadDocument(text)).rejects.toMatchObject({
    name: 'DocumentError',
    message: expect.stringContaining(name),
  });
});

test('a document past the size limit is refused', async () => {
  await expect(loadDocument(new Uint8Array(MAX_DOCUMENT_BYTES + 1))).rejects.toThrow('100 MB');
});

test('a value that contains itself is refused', async () => {
  const value: any = { openapi: '3.1.0' };
  value.paths = value;
  await expect(loadValue(value)).rejects.toMatchObject({ code: 'too-deep' });
});

test('loading does not change the value it is given', async () => {
  const value = {
    swagger: '2.0',
    paths: { '/a': { post: { parameters: [{ in: 'body', name: 'b', schema: { $ref: '#/definitions/A' } }] } } },
    definitions: { A: { $id: 'a', 'x-nullable': true } },
  };
  const before = structuredClone(value);
  await loadValue(value);
  expect(value).toEqual(before);
});

test('x-ms-paths are paths, even for a route that is already there', async () => {
  const { document, diagnostics } = await loadDocument(
    'openapi: 3.0.0\npaths: {/a: {get: {}}}\nx-ms-paths: {"/a?op=b": {get: {}}, /a: {put: {}}}',
  );
  expect(Object.keys(document.paths)).toEqual(['/a', '/a?op=b', '/a#x-ms-paths']);
  expect(diagnostics).toMatchObject([{ code: 'vendor-paths' }]);
});

describe('from a URL', () => {
  const location = new URL('https://user:secret@docs.example:8443/specs/api.json?token=1');

  test.each([
    [undefined, 'https://docs.example:8443'],
    [{ url: '/v1' }, 'https://docs.example:8443/v1'],
    [{ url: '../{v}' }, 'https://docs.example:8443/{v}'],
    [{ url: '' }, 'https://docs.example:8443/specs/api.json'],
    [{ url: '//{region}.example' }, 'https://{region}.example'],
    [{ url: '{base}/a', variables: { base: { default: '/v1' } } }, 'https://docs.example:8443{base}/a'],
    [{ url: '{base}/a', variables: { base: { default: 'http://b.example' } } }, '{base}/a'],
    [{ url: 'http://b.example' }, 'http://b.example'],
  ])('the server %j is %s', async (server, url) => {
    const { document } = await loadValue({ openapi: '3.1.0', servers: server && [server] }, { location });
    expect(document.servers).toMatchObject([{ url }]);
  });

  test('the servers of paths and operations are absolute too', async () => {
    const owner = (url) => ({ servers: [{ url }] });
    const paths = (url) => ({ '/a': { ...owner(url), query: owner(url), additionalOperations: { COPY: owner(url) } } });
    const { document } = await loadValue({ openapi: '3.2.0', paths: paths('/b') }, { location });
    expect(document.paths).toMatchObject(paths('https://docs.example:8443/b'));
  });
});

test("a server that lacks its scheme is not taken for a folder beside the document's URL", async () => {
  const servers = [{ url: 'api.example.com/v1' }, { url: 'v1.0' }];
  const location = new URL('https://docs.example.com/openapi.json');
  const { document } = await loadValue({ openapi: '3.1.0', servers }, { location });
  expect(document.servers).toMatchObject([servers[0], { url: 'https://docs.example.com/v1.0' }]);
});

test('a Swagger body keeps a type that is written on the parameter', async () => {
  const parameters = [{ name: 'ids', in: 'body', type: 'array', items: { type: 'integer' } }];
  const { document }: any = await loadValue({ swagger: '2.0', paths: { '/a': { post: { parameters } } } });
  const { schema } = document.paths['/a'].post.requestBody.content['application/json'];
  expect(schema).toEqual({ type: 'array', items: { type: 'integer' } });
});
