import { parseEnv } from 'node:util';
import { getMcpConfigForManifest } from '@anthropic-ai/mcpb';
import { Ajv } from 'ajv';
import { unzipSync } from 'fflate';
import { describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { zipFiles } from '../archive.ts';
import {
  AWKWARD,
  AWKWARD_DOCUMENT,
  AWKWARD_SETTINGS,
  documentOf,
  exported,
  PETS,
  RUNTIME,
  runWithStandIn,
} from '../export.fixture.ts';

const awkward = (target) => exported(target, AWKWARD_DOCUMENT, AWKWARD_SETTINGS);

describe('bundle', () => {
  it('is the runtime, untouched, plus data under fixed names', () => {
    const { text } = awkward('bundle');
    expect(Object.keys(text).sort()).toEqual([
      '.dockerignore',
      '.env.example',
      '.gitignore',
      'Dockerfile',
      'README.md',
      'THIRD-PARTY-LICENSES.txt',
      'openapi.json',
      'server.mjs',
      'toolwright.lock',
      'toolwright.schema.json',
      'toolwright.yaml',
    ]);
    expect(text['server.mjs']).toBe(RUNTIME.server);
    expect(text.Dockerfile).toBe(exported('bundle').text.Dockerfile);
    for (const name of ['.gitignore', '.dockerignore']) expect(text[name].split('\n')).toContain('.env');
  });

  it("names this API's credentials, without values", () => {
    const { text } = exported('bundle', PETS, { namespace: 'shop' });
    expect({ ...parseEnv(text['.env.example']) }).toEqual({ TOOLWRIGHT_CREDENTIAL_SHOP_APIKEY: '' });
  });

  it('keeps awkward text as text', () => {
    const { text } = awkward('bundle');
    expect(JSON.parse(text['openapi.json']).info.title).toBe(AWKWARD);
    for (const version of ['1.1', '1.2'] as const) {
      expect(parse(text['toolwright.yaml'], { version }).sources).toEqual([
        { document: 'openapi.json', ...AWKWARD_SETTINGS },
      ]);
    }
    expect(Object.entries(parseEnv(text['.env.example']))).toEqual([
      [expect.stringMatching(/^TOOLWRIGHT_CREDENTIAL_\w+$/), ''],
    ]);
    expect(runWithStandIn('done', '. ./.env.example; ./done', { '.env.example': text['.env.example'] }).ran).toBe(
      false,
    );
    expect(text['README.md']).not.toMatch(/(?<!\\)(<b>|`touch)|^no:/m);
    const commands = text['README.md']
      .match(/^docker .*/gm)
      .map((line) => runWithStandIn('docker', line, { '.env': '' }));
    expect(commands.map(({ args }) => args.find((word) => word.endsWith('-mcp')))).toEqual([
      'a-b-c-touch-mcp',
      'a-b-c-touch-mcp',
    ]);
  });

  it('zips to the same bytes at any time, in any zone and for any order of settings', () => {
    const first = zipFiles(exported('bundle', PETS, { readOnly: true, namespace: 'a' }).files);
    vi.stubEnv('TZ', 'Pacific/Kiritimati');
    vi.setSystemTime('2031-05-05');
    const second = zipFiles(exported('bundle', PETS, { namespace: 'a', readOnly: true }).files);
    vi.useRealTimers();
    vi.unstubAllEnvs();
    expect(Buffer.from(second).equals(first)).toBe(true);
    expect(unzipSync(first)['server.mjs']).toEqual(RUNTIME.server);
  });

  it('warns of a server that could call nothing', () => {
    expect(exported('bundle').warnings).toEqual([]);
    expect(exported('bundle', { ...PETS, servers: [] }).warnings).toEqual([expect.stringContaining('`baseUrl`')]);
    expect(exported('bundle', documentOf({})).warnings).toEqual([expect.stringContaining('no tools')]);
  });
});

describe('mcpb', () => {
  it('asks for credentials as sensitive settings, and passes an unanswered one as empty', async () => {
    const manifest = JSON.parse(awkward('mcpb').text['manifest.json']);
    const [[key, field]] = Object.entries<any>(manifest.user_config);
    expect(field.sensitive).toBe(true);
    const launch = (userConfig) =>
      getMcpConfigForManifest({ manifest, extensionPath: '/x', systemDirs: {}, userConfig, pathSeparator: '/' });
    expect(await launch({ [key]: 'secret' })).toEqual({
      command: 'node',
      args: ['/x/server.mjs'],
      env: { [key.toUpperCase()]: 'secret' },
    });
    expect(Object.values((await launch({})).env)).toEqual(['']);
  });
});

describe('config', () => {
  it('comes with a schema that accepts it and catches a mistyped key', () => {
    const { text } = awkward('config');
    const validate = new Ajv({ strict: false, validateFormats: false }).compile(
      JSON.parse(text['toolwright.schema.json']),
    );
    expect(validate(parse(text['toolwright.yaml']))).toBe(true);
    expect(validate({ version: 1, sources: [{ document: 'a', exclud: [] }] })).toBe(false);
  });

  it("withholds a document's URL that may hold a secret", () => {
    const { text, warnings } = exported(
      'config',
      PETS,
      {},
      { documentLocation: 'https://example.com/spec?key=hunter2' },
    );
    expect(JSON.stringify([text, warnings])).not.toContain('hunter2');
    expect(warnings).toHaveLength(1);
  });
});

describe('tools', () => {
  it('is the list, with awkward text intact', () => {
    const { text } = exported('tools', AWKWARD_DOCUMENT, { ...AWKWARD_SETTINGS, preset: 'oas2mcp' });
    expect(JSON.parse(text['tools.json']).tools).toMatchObject([
      { description: expect.stringContaining('`touch ran` ${HOME} $(touch ran)') },
    ]);
  });
});
