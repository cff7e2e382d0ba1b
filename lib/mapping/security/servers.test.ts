import { describe, expect, it } from 'vitest';
import { loadValue } from '../../document/load.ts';
import { pruneDocument } from '../../export/prune/prune-document.ts';
import { createCatalog } from '../create-catalog.ts';

const baseUrl = 'http://localhost:8000';
const location = new URL('https://files.example.com/specs/openapi.json');
const paths = { '/users': { get: { operationId: 'list', responses: {} } } };
const at = (...urls: string[]) => ({ openapi: '3.0.3', servers: urls.map((url) => ({ url })) });

async function mapped(root: any, settings: any = { baseUrl }, options = {}) {
  const { document } = await loadValue({ info: { title: 'T', version: '1' }, paths, ...root }, options);
  const catalog = createCatalog(document, settings);
  const { url }: any = catalog.tools[0]?.plan().server ?? {};
  return { catalog, url, codes: catalog.earlyDiagnostics.map(({ code }) => code) };
}

describe('a baseUrl with no path', () => {
  const variable = { url: '/{stage}/api', variables: { stage: { default: 'beta' } } };
  it.each([
    [at('/api'), '/api'],
    [at('/api/v2/'), '/api/v2'],
    [at('v1'), '/v1'],
    [at('./api?x=1'), '/api'],
    [at('https://demo.example.com/other', '/api'), '/api'],
    [{ ...at(), servers: [variable] }, '/beta/api'],
    [{ swagger: '2.0', basePath: '/api/v2/' }, '/api/v2'],
    [{ swagger: '2.0', host: 'example.com', basePath: '/api/v1' }, '/api/v1'],
    [{ ...at('/api'), paths: { '/users': { ...paths['/users'], servers: [{ url: '/own' }] } } }, '/own'],
  ])('keeps the path of %j, from a file, a URL and a bundle', async (root, path) => {
    for (const options of [{}, { location }]) {
      const { catalog, url, codes } = await mapped(root, { baseUrl }, options);
      expect([url, codes]).toEqual([baseUrl + path, ['server-path-kept']]);
      const bundled = JSON.stringify(pruneDocument({ catalog, settings: { baseUrl } } as any));
      expect((await mapped(JSON.parse(bundled))).url).toBe(baseUrl + path);
    }
  });

  it.each(['https://example.com/v1', '//example.com/v1', 'example.com/v1', 'https://{host}/v1', '{origin}/v1/'])(
    'says that it drops the path of %s',
    async (server) => {
      const { catalog, url } = await mapped(at(server));
      expect(url).toBe(baseUrl);
      expect(catalog.earlyDiagnostics).toMatchObject([
        { severity: 'warning', code: 'server-path-dropped', message: expect.stringContaining(`${baseUrl}/v1.`) },
      ]);
    },
  );

  it.each([
    [at('/api'), { baseUrl, pathPrefix: '' }, ''],
    [at('https://example.com/v1'), { baseUrl, pathPrefix: '' }, ''],
    [at('/api'), { baseUrl: `${baseUrl}/v9` }, '/v9'],
    [at('/api', baseUrl), { baseUrl }, ''],
    [at('/'), { baseUrl }, ''],
    [at('https://example.com'), { baseUrl }, ''],
    [at('/api'), { baseUrl, operations: { list: { baseUrl } } }, ''],
  ])('has nothing to say of %j under %j', async (root, settings, path) => {
    expect(await mapped(root, settings)).toMatchObject({ url: baseUrl + path, codes: [] });
  });

  it('drops it under the preset of a system that does', async () => {
    const found = await mapped(at('/api'), { baseUrl, preset: 'oas2mcp' });
    expect(found).toMatchObject({ url: baseUrl, codes: ['server-path-dropped'] });
  });

  it('keeps its own host, whatever the path looks like', async () => {
    expect(new URL((await mapped(at('/\\other.example.com/x'))).url).origin).toBe(baseUrl);
  });
});
