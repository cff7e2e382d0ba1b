import { parse as parseToml } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { AWKWARD_DOCUMENT, AWKWARD_SETTINGS, exported, PETS, runWithStandIn } from '../export.fixture.ts';
import { CLIENT_TARGETS } from '../targets.ts';

const KEY = 'TOOLWRIGHT_CREDENTIAL_APIKEY';
const OWN_KEY = 'TOOLWRIGHT_CREDENTIAL_PET_SHOP_APIKEY';
const HEADER = 'Toolwright-Credential-apiKey';
const NETWORK =
  'NODE_EXTRA_CA_CERTS HTTPS_PROXY https_proxy HTTP_PROXY http_proxy ALL_PROXY all_proxy NO_PROXY no_proxy'.split(' ');
const url = 'https://example.com/mcp/abc';
const stdio = { command: 'node', args: ['/srv/pets/server.mjs'] };
const input = '${input:pet-shop-toolwright_credential_apikey}';

function client(target, connection, document = PETS, settings = {}) {
  const result = exported(target, document, settings, { connection });
  const [{ path, content }] = result.files as any;
  const config: any = path.endsWith('.toml') ? parseToml(content) : JSON.parse(content);
  const [[name, entry]] = Object.entries<any>(
    config[{ vscode: 'servers', codex: 'mcp_servers' }[target] ?? 'mcpServers'],
  );
  return { ...result, config, name, entry };
}

describe('client configs', () => {
  it.each([
    [
      'claude-desktop',
      {
        command: 'npx',
        args: ['-y', 'mcp-remote', url, '--header', `${HEADER}:\${${KEY}}`],
        env: { [KEY]: `<${KEY}>` },
      },
      { ...stdio, env: { [KEY]: `<${KEY}>` } },
    ],
    [
      'claude-code',
      { type: 'http', url, headers: { [HEADER]: `\${${OWN_KEY}:-}` } },
      { type: 'stdio', ...stdio, env: { [KEY]: `\${${OWN_KEY}:-}` } },
    ],
    [
      'cursor',
      { url, headers: { [HEADER]: `\${env:${OWN_KEY}}` } },
      { ...stdio, env: { [KEY]: `\${env:${OWN_KEY}}` } },
    ],
    ['vscode', { type: 'http', url, headers: { [HEADER]: input } }, { type: 'stdio', ...stdio, env: { [KEY]: input } }],
    ['codex', { url, env_http_headers: { [HEADER]: OWN_KEY } }, { ...stdio, env_vars: [KEY, ...NETWORK] }],
    [
      'gemini',
      { httpUrl: url, headers: { [HEADER]: `\${${OWN_KEY}}` } },
      {
        ...stdio,
        env: { [KEY]: `\${${OWN_KEY}}`, ...Object.fromEntries(NETWORK.map((name) => [name, `\${${name}:-}`])) },
      },
    ],
    [
      'windsurf',
      { url, headers: { [HEADER]: `\${env:${OWN_KEY}}` } },
      { ...stdio, env: { [KEY]: `\${env:${OWN_KEY}}` } },
    ],
  ])('%s has its own syntax', (target, remote, local) => {
    expect(client(target, { kind: 'endpoint', url }).entry).toEqual(remote);
    expect(client(target, { kind: 'bundle', serverPath: '/srv/pets/server.mjs' }).entry).toEqual(local);
    expect(JSON.stringify(client(target, { kind: 'endpoint', url, isSample: true }).config)).not.toMatch(/credential/i);
  });

  it.each([
    ['claude-desktop', { args: expect.arrayContaining(['Authorization:${TOKEN}']), env: { TOKEN: 'Bearer <TOKEN>' } }],
    ['claude-code', { headers: { Authorization: 'Bearer ${TOKEN:-}' } }],
    ['cursor', { headers: { Authorization: 'Bearer ${env:TOKEN}' } }],
    ['vscode', { headers: { Authorization: 'Bearer ${input:pet-shop-token}' } }],
    ['codex', { bearer_token_env_var: 'TOKEN', env_http_headers: { [HEADER]: OWN_KEY } }],
    ['gemini', { headers: { Authorization: 'Bearer ${TOKEN}' } }],
    ['windsurf', { headers: { Authorization: 'Bearer ${env:TOKEN}' } }],
  ])("%s sends the server's token from a variable", (target, entry) => {
    expect(client(target, { kind: 'endpoint', url, tokenVariable: 'TOKEN' }).entry).toMatchObject(entry);
  });

  it.each(['', 'a1b2c3d4', 'A}"', '$TOKEN'])("refuses '%s' as the name of a variable", (tokenVariable) => {
    expect(() => client('cursor', { kind: 'endpoint', url, tokenVariable })).toThrow('and not the token');
  });

  it.each(CLIENT_TARGETS)('%s gets awkward settings whole, with nothing in them to expand', (target) => {
    const connection = { kind: 'serve', documentUrl: 'https://example.com/$HOME/${x}/`y`.json' };
    const { name, entry } = client(target, connection, AWKWARD_DOCUMENT, AWKWARD_SETTINGS);
    expect(name).toMatch(/^[a-z0-9-]{1,12}$/);
    expect(entry.args.join(' ')).not.toMatch(/[$`\n]/);
    expect(decodeURIComponent(entry.args[1])).toBe(connection.documentUrl);
    expect(JSON.parse(entry.args.at(-1))).toEqual(AWKWARD_SETTINGS);
  });

  it('gives Claude Code a shell line that passes the entry as it is', () => {
    const serverPath = '/it\'s "here"/$(touch ran)/`touch ran`\n/server.mjs';
    const { command, name, entry } = client('claude-code', { kind: 'bundle', serverPath }, AWKWARD_DOCUMENT);
    const { args, ran } = runWithStandIn('claude', command);
    expect(entry.args).toEqual([serverPath]);
    expect([args, ran]).toEqual([['mcp', 'add-json', '--scope', 'project', name, JSON.stringify(entry)], false]);
  });

  it('has install links that hold the same entry', () => {
    const connection = { kind: 'bundle', serverPath: '/José & co/☕+?#/server.mjs' };
    const cursor = client('cursor', connection);
    const query = new URL(cursor.installLink).searchParams;
    expect([query.get('name'), JSON.parse(Buffer.from(query.get('config'), 'base64').toString())]).toEqual([
      'pet-shop',
      cursor.entry,
    ]);
    const code = client('vscode', connection);
    expect(JSON.parse(decodeURIComponent(new URL(code.installLink).search.slice(1)))).toEqual({
      name: 'pet-shop',
      ...code.entry,
      inputs: code.config.inputs,
    });
    expect(code.config.inputs).toMatchObject([{ password: true }]);
  });

  it.each([
    ['/srv/pets/', '/srv/pets/server.mjs', 0],
    [' "C:\\My files\\pets" ', 'C:\\My files\\pets\\server.mjs', 0],
    ['${workspaceFolder}/server.mjs', '${workspaceFolder}/server.mjs', 0],
    ["'/My files/server.mjs' ", '/My files/server.mjs', 0],
    ['/My\\ files/pets\\ \\(1\\)/server.mjs', '/My files/pets (1)/server.mjs', 0],
    ["'/O'\\''Neil/my pets'", "/O'Neil/my pets/server.mjs", 0],
    ["/O'Neil/dog's toys", "/O'Neil/dog's toys/server.mjs", 0],
    ['/srv/"My files"/server.mjs', '/srv/My files/server.mjs', 0],
    ['“/My files/server.mjs”', '/My files/server.mjs', 0],
    ["& 'C:\\O''Neil\\(1)\\server.mjs'", "C:\\O'Neil\\(1)\\server.mjs", 0],
    ['"\\\\nas\\My files"', '\\\\nas\\My files\\server.mjs', 0],
    ['file:///My%20files/server.mjs', '/My files/server.mjs', 0],
    ['file:///C:/My%20files/', 'C:/My files/server.mjs', 0],
    ['~/pets/server.mjs', '~/pets/server.mjs', 1],
  ])('takes the path %s as people type it', (serverPath, file, warningCount) => {
    const { entry, warnings } = client('cursor', { kind: 'bundle', serverPath });
    expect([entry.args, warnings.length]).toEqual([[file], warningCount]);
  });

  it('says what the client would refuse, until the settings fit it', () => {
    const connection = { kind: 'endpoint', url };
    const long = { operations: { listPets: { name: 'a'.repeat(60) } } };
    expect(client('cursor', connection, PETS, long).warnings).toEqual([expect.stringContaining('`client: cursor`')]);
    expect(client('cursor', connection, PETS, { ...long, client: 'cursor' }).warnings).toEqual([]);
  });

  it.each([
    ["GitHub's official OpenAPI spec", 'github'],
    ['Swagger Café v3 REST API', 'cafe'],
    ['宠物', 'api'],
  ])('calls the server of %s %s', (title, name) => {
    expect(client('cursor', { kind: 'endpoint', url }, { ...PETS, info: { title } }).name).toBe(name);
  });

  it.each(CLIENT_TARGETS)('gives %s no credential for a server that signs people in, and says how to', (target) => {
    const { entry, steps } = client(target, { kind: 'endpoint', url, signIn: true });
    expect(JSON.stringify(entry)).toContain(url);
    expect(JSON.stringify(entry)).not.toMatch(/credential|header/i);
    expect(steps.slice(1)).toEqual([expect.stringMatching(/sign (you )?in/)]);
  });

  it('reaches localhost from Claude Desktop over stdio, and says why', () => {
    const { entry, warnings } = client('claude-desktop', { kind: 'endpoint', url: 'http://localhost:3000/mcp/abc' });
    expect(entry.command).toBe('npx');
    expect(warnings).toEqual([expect.stringContaining('cannot reach localhost')]);
  });

  it.each(['https://me:pw@example.com/mcp', 'https://example.com/mcp?key=1', 'example.com'])(
    'refuses the URL %s',
    (bad) => {
      expect(() => client('cursor', { kind: 'endpoint', url: bad })).toThrow('http or https URL');
    },
  );
});
