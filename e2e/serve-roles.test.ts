import { expect, test } from 'vitest';
import { runCli } from './support/cli.ts';
import { textOf, toolNames } from './support/clients.ts';
import { bearer, client, closing, folder, gateway, notesApi, post } from './support/gateway.ts';
import { startIssuer } from './support/issuer.ts';

const ROLES = [
  { claims: { groups: 'admins' } },
  { claims: { groups: ['readers', 'editors'] }, include: ['tag:notes'], readOnly: true },
  { claims: { 'realm.roles': 'editor', verified: true }, include: ['*Note'], exclude: ['DELETE *'] },
];

async function rolesGateway(disclosures: string[]) {
  const [api, issuer] = [await notesApi(), closing(await startIssuer())];
  const sources = disclosures.map((disclosure) => ({
    document: api.document,
    namespace: disclosure,
    disclosure,
    roles: ROLES,
  }));
  const server = await gateway(sources, issuer.options);
  const as = async (claims) => {
    const headers = bearer(await issuer.sign(claims));
    const user = await client({ url: server.url, headers });
    const search = async (query) => (await post(`${server.url}/search`, headers, { query })).json();
    return { user, search, call: (name, args = {}) => user.callTool({ name, arguments: args }) };
  };
  return { api, as };
}

test('a caller gets what its matching rules grant together', async () => {
  const { as } = await rolesGateway(['all']);
  const listed = async (claims) => (await toolNames((await as(claims)).user)).map((name) => name.slice(4)).sort();
  expect(await listed({ groups: ['admins'] })).toHaveLength(7);
  expect(await listed({ groups: 'readers' })).toEqual(['getNote', 'listNotes']);
  const editor = { groups: ['editors'], realm: { roles: ['editor'] } };
  expect(await listed({ ...editor, verified: true })).toEqual(['createNote', 'getNote', 'listNotes']);
  expect(await listed(editor)).toEqual(['getNote', 'listNotes']);
  expect(await listed({ groups: 'former admins' })).toEqual([]);
});

test('a hidden tool is out of reach by every route', async () => {
  const { api, as } = await rolesGateway(['all', 'search', 'code']);
  const { user, call, search } = await as({ groups: ['readers'] });
  const seen = [user.getInstructions(), await user.listTools(), await search('show the account')];
  seen.push(await call('search_tools', { query: 'show the account' }));
  seen.push(await call('run_code', { code: "return [await search('show the account'), Object.keys(tools)];" }));
  seen.push(await call('all_getAcount').catch((error) => error.message));
  seen.push(await call('describe_tool', { name: 'search_getAcount' }));
  expect(JSON.stringify(seen)).not.toMatch(/getAccount|deleteNote|admin/);

  for (const name of ['all_getAccount', 'search_getAccount', 'code_getAccount']) {
    await expect(call(name)).rejects.toMatchObject({ code: -32602 });
    for (const route of ['describe_tool', 'call_read_tool', 'call_write_tool']) {
      expect((await call(route, { name })).isError, `${route} ${name}`).toBe(true);
    }
    for (const code of [`return tools.${name}({});`, `return describe('${name}');`]) {
      expect((await call('run_code', { code })).isError, code).toBe(true);
    }
  }
  expect(api.seen).toEqual([]);
  expect(textOf(await call('run_code', { code: "return tools.code_getNote({ id: 'n7' });" }))).toContain(
    'From the API',
  );
  expect(JSON.stringify(await (await as({ groups: 'admins' })).search('show the account'))).toContain('getAccount');
});

test('a caller with no matching rule gets nothing', async () => {
  const { user, call, search } = await (await rolesGateway(['all', 'search', 'code'])).as({ groups: ['guests'] });
  expect(await toolNames(user)).toEqual([]);
  expect(JSON.stringify([user.getServerVersion(), user.getInstructions()])).not.toContain('Notes');
  expect(await search('notes')).toEqual({ tools: [] });
  for (const name of ['all_listNotes', 'search_tools', 'run_code']) {
    await expect(call(name)).rejects.toMatchObject({ code: -32602 });
  }
});

test('roles that could not be enforced stop the start', async () => {
  const guarded = { document: 'api.json', namespace: 'a', roles: ROLES };
  const files = folder({ 'api.json': (await notesApi()).document });
  const refusal = async (sources, flags) => {
    files.write('toolwright.yaml', { version: 1, sources });
    const { code, stderr } = await runCli(['serve', '--config', files.file('toolwright.yaml'), ...flags]);
    expect(code).toBe(1);
    return stderr;
  };
  const http = ['--http', '--port', '0'];
  expect(await refusal([guarded], [])).toContain('need --http');
  expect(await refusal([guarded], http)).toContain('need --jwks-url');
  expect(await refusal([guarded, { document: 'api.json', namespace: 'b' }], http)).toContain('b has no `roles`');
});

test('an exclude that misses the tool it means is an error with its line, and an idle one a warning', async () => {
  const files = folder({ 'api.json': (await notesApi()).document });
  const check = (pattern) => {
    const rule = `      - claims: {}\n        exclude: ["${pattern}"]\n`;
    files.write('a.yaml', `version: 1\nsources:\n  - document: api.json\n    namespace: n\n    roles:\n${rule}`);
    return runCli(['check', '--config', files.file('a.yaml')]);
  };
  for (const pattern of ['n_deleteNote', 'delete *', 're:^n_delete', 're:(']) {
    const { code, stdout } = await check(pattern);
    expect([code, stdout], pattern).toEqual([1, expect.stringContaining('line 7: sources.0.roles.0.exclude.0')]);
  }
  expect(await check('TRACE *')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('`TRACE *` in `roles.0.exclude` matches nothing'),
  });
});

test('a push lifts no restriction by leaving it out, even after a delete', async () => {
  const [{ document }, issuer] = [await notesApi(), closing(await startIssuer())];
  const sources = [{ document, namespace: 'n', include: ['*Note'], roles: ROLES }];
  const server = await gateway(sources, issuer.options, { TOOLWRIGHT_ADMIN_TOKEN: 'admin-token' });
  const admin = async (method, body?) => {
    const init = { method, headers: bearer('admin-token'), body: JSON.stringify(body) };
    return (await fetch(server.at('/admin/sources/n'), init)).status;
  };
  expect(await admin('PUT', { document, settings: { readOnly: true } })).toBe(200);
  const user = await client({ url: server.url, headers: bearer(await issuer.sign({ groups: 'admins' })) });
  expect(await toolNames(user)).toEqual(['n_getNote']);
  expect(await admin('DELETE')).toBe(204);
  expect(await admin('PUT', { document })).toBe(422);
  expect(await admin('PUT', { document, roles: ROLES })).toBe(201);
});
