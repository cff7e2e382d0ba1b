// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configs name their variables so.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readExport } from '../lib/export/read-export.ts';
import { commandOf, runCli, startCli } from './support/cli.ts';
import { client, closing, folder, http } from './support/gateway.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const DOCUMENT = {
  openapi: '3.1.0',
  servers: [{ url: '.' }],
  paths: { '/x': { get: { operationId: 't' } } },
  components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
};
const ANY_SECRET = /hunter2|private-part/;

async function setUp(source: object, server?: object) {
  const api = closing(
    await startLoopback(({ url }, response) =>
      url.includes('/api.json')
        ? sendJson(response, DOCUMENT)
        : sendJson(response, { echo: /bot[^/]*/.exec(url)?.[0] }, 404),
    ),
  );
  const files = folder({
    'api.json': DOCUMENT,
    'toolwright.yaml': { version: 1, sources: [{ document: 'api.json', ...source }], server },
  });
  const env = { API: api.origin, BOT_TOKEN: '12:hunter2hunter2', PART: 'private-part' };
  const run = ([command, ...args]: string[], more = {}) =>
    runCli([command, '--config', 'toolwright.yaml', ...args], { cwd: files.path, env: { ...env, ...more } });
  return { api, files, env, run };
}

const SOURCE = { document: '${API}/${PART}/api.json?v=${PART}', baseUrl: '${API}/bot${BOT_TOKEN}/${PART}?v=${PART}' };

test('variables are read, and no message repeats what they put in a path or a query', async () => {
  const { api, run } = await setUp(SOURCE);
  const call = await run(['call', 't', '--log-level', 'debug']);
  expect(api.seen.map(({ url }) => url)).toEqual([
    '/private-part/api.json?v=private-part',
    '/bot12:hunter2hunter2/private-part/x?v=private-part',
  ]);
  const [check, json, dry] = await Promise.all(
    [['check'], ['check', '--json'], ['call', 't', '--dry-run']].map((args) => run(args)),
  );
  expect(check.stdout).toContain(`Requests go to ${api.origin}/bot\${BOT_TOKEN}/\${PART}.`);
  expect(dry.stdout).toContain(`GET ${api.origin}/bot\${BOT_TOKEN}/\${PART}/x?v=\${PART}\n`);
  api.close();
  expect((await run(['check'])).stdout).toMatch(/^ +http\S+: The request to/m);
  const failures = [await run(['tools']), await run(['tools'], { API: 'http://bad host' })];
  expect(failures.map(({ code }) => code)).toEqual([1, 1]);
  for (const { stdout, stderr } of [call, check, json, dry, ...failures])
    expect(stdout + stderr).not.toMatch(ANY_SECRET);
});

test('a URL in a variable may end with a slash', async () => {
  const { api, run } = await setUp({ document: '${API}/api.json', baseUrl: '${API}/v1' });
  await run(['call', 't'], { API: `${api.origin}/` });
  expect(api.seen.map(({ url }) => url)).toEqual(['/api.json', '/v1/x']);
});

test('`server` takes numbers, switches and lists from the environment', async () => {
  const { files } = await setUp({}, { http: '${HTTP}', port: '${PORT}', allowedHosts: ['${HOST}'] });
  const server = startCli(['serve', '--config', files.file('toolwright.yaml')], {
    env: { HTTP: 'true', PORT: '0', HOST: 'a.test' },
  });
  closing({ close: server.stop });
  expect((await server.waitFor(/"listening","url":"[^"]+:(\d+)/))[1]).not.toBe('8080');
});

test.each([
  ['${NOPE}/v1', /toolwright.yaml, line 6: sources.0.baseUrl: The environment variable NOPE is not set/],
  ['${EMPTY}', /EMPTY is not set/],
  ['${constructor}', /constructor is not set/],
  ['${API:-http://a.test}', /no default/],
  ['https://a.test/${API', /Write a variable as/],
  ['${BOT_TOKEN}', /Expected an absolute http/],
])('%s stops the load', async (baseUrl, message) => {
  const { code, stderr } = await (await setUp({ baseUrl })).run(['tools'], { EMPTY: '' });
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(ANY_SECRET);
});

test('a bundle keeps the variables and not their values, and reads them from its .env', async () => {
  const { api, files, env, run } = await setUp({ baseUrl: SOURCE.baseUrl });
  for (const _ of [1, 2]) expect((await run(['export', '--target', 'bundle', '--out', 'out', '--force'])).code).toBe(0);
  const read = (name: string) => readFileSync(files.file(`out/${name}`), 'utf8');
  for (const name of readdirSync(files.file('out')))
    expect(read(name)).not.toMatch(new RegExp(`${ANY_SECRET.source}|${api.host}`));
  expect(read('.env.example')).toMatch(/^API=$.*^BOT_TOKEN=$.*^PART=$/ms);
  const pointing = ['export', 'api.json', '--target', 'cursor', '--out', '.', '--server-path', 'out'];
  expect((await runCli(pointing, { cwd: files.path })).code).toBe(0);

  files.write(
    'out/.env',
    Object.entries(env)
      .map((entry) => entry.join('='))
      .join('\n'),
  );
  const result = await (await client(commandOf([], { script: files.file('out/server.mjs') }))).callTool({
    name: 't',
    arguments: {},
  });
  expect(api.last().url).toBe('/bot12:hunter2hunter2/private-part/x?v=private-part');
  expect(JSON.stringify(result)).not.toMatch(ANY_SECRET);
});

test('a config keeps them too, and what cannot is refused', async () => {
  const { files, run } = await setUp(SOURCE);
  const exportTo = (target: string) => run(['export', '--target', target, '--out', target]);
  await exportTo('config');
  const written = readFileSync(files.file('config/toolwright.yaml'), 'utf8');
  for (const template of Object.values(SOURCE)) expect(written).toContain(template);
  for (const target of ['mcpb', 'arion', 'oas2mcp', 'cursor', 'bundle']) {
    expect((await exportTo(target)).stderr).toMatch(target === 'bundle' ? "holds a variable's value" : 'cannot do');
    expect(existsSync(files.file(target))).toBe(false);
  }
});

test('settings from elsewhere never read the environment, even once they are in a config', async () => {
  const { api, files, env } = await setUp({});
  const [baseUrl, launch] = [`${api.origin}/\${PART}`, { cwd: files.path, env }];
  await runCli(['export', 'api.json', '--base-url', baseUrl, '--target', 'config', '--out', 'out'], launch);
  await runCli(['call', '--config', 'out/toolwright.yaml', 't'], launch);
  expect(api.last().url).toBe('/$%7BPART%7D/x');
  const dropped = await readExport(new Map([['toolwright.yaml', readFileSync(files.file('out/toolwright.yaml'))]]));
  expect(dropped).toMatchObject({ settings: { baseUrl }, notes: [] });
});

test('the page leaves out what reads the environment, and says so', async () => {
  const { files } = await setUp({ ...SOURCE, readOnly: true, pinnedCertificate: 'a.pem' }, { port: '${PORT}' });
  const dropped = await readExport(new Map([['toolwright.yaml', readFileSync(files.file('toolwright.yaml'))]]));
  expect(dropped?.settings).toEqual({ readOnly: true });
  expect(dropped?.notes.join('\n')).toMatch(
    /`baseUrl` is left out: it reads API, BOT_TOKEN, PART.*\n.*pinnedCertificate, server.port/,
  );
});

test.each(['private-part+a==', 'private-part é/"', 'private-part&b=private-part', '%41private-part%'])(
  'a query shows no value such as %s, however a call encodes it',
  async (PART) => {
    const { run } = await setUp({ baseUrl: '${API}?v=${PART}' });
    const { stdout } = await run(['call', 't', '--dry-run'], { PART });
    expect(stdout).toContain('/x?v=${PART}\n');
  },
);

test('a variable need not be set where a flag replaces its key, or the command does not read it', async () => {
  const { api, files, run } = await setUp({ baseUrl: '${NOPE}' }, { port: '${NOPE}', allowedHosts: ['a', '${NOPE}'] });
  const flags = ['--base-url', api.origin];
  await run(['call', 't', ...flags]);
  expect(api.seen).toHaveLength(1);
  expect((await run(['export', '--target', 'config', '--out', 'out', ...flags])).stderr).toContain('server.port');
  expect((await run(['check', ...flags])).stderr).toMatch(/server.port: The environment variable NOPE/);
  const serve = ['serve', '--config', files.file('toolwright.yaml'), ...flags];
  expect((await runCli([...serve, '--http', '--port', '0'])).stderr).toMatch(/^[^\n]*allowedHosts.1: The env[^\n]*\n$/);
  await http([...serve, '--allowed-hosts', 'a']);
});

test("a client's config passes on what its bundle reads, and misses none of the operator's keys", async () => {
  const source = { document: 'https://a.invalid/api.json', baseUrl: '${API}', clientCertificate: 'me.pem' };
  const { files, run } = await setUp({}, { port: 8080 });
  files.write('out/toolwright.yaml', { version: 1, sources: [source], server: { logLevel: '${LEVEL}' } });
  const { stderr } = await run(['export', '--target', 'codex', '--out', '.', '--server-path', 'out']);
  expect(stderr).not.toContain('warning');
  expect(readFileSync(files.file('.codex/config.toml'), 'utf8')).toContain(
    '"API", "LEVEL", "TOOLWRIGHT_DOCUMENT_HEADER", "TOOLWRIGHT_CLIENT_KEY_PASSPHRASE"',
  );
});
