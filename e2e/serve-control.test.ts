import { expect, test } from 'vitest';
import { commandOf } from './support/cli.ts';
import { connect, ERAS, textOf } from './support/clients.ts';
import { bearer, client, closing, folder, gateway, logOf } from './support/gateway.ts';
import { startIssuer } from './support/issuer.ts';
import { startLoopback } from './support/loopback.ts';
import { APPROVE, reposDocument } from './support/repos-api.ts';

const env = { TOOLWRIGHT_CREDENTIAL_KEY: 'key-of-the-server', TOOLWRIGHT_METRICS_TOKEN: 'token-of-the-scraper' };
const OWN_KEY = { 'toolwright-credential-key': 'key-of-the-caller' };
const GET = { name: 'get_repo', arguments: { name: 'docs' } };

const repos = async () => reposDocument(closing(await startLoopback()).origin);

test.each(ERAS)('the log says who called with a %s client, and with whose credential', async (era) => {
  const issuer = closing(await startIssuer());
  const options = { ...issuer.options, metrics: true, logPathValues: era === 'modern' };
  const server = await gateway([{ document: await repos(), confirm: 'writes' }], options, env);
  const as = async (claims: object, more = {}) => ({
    url: server.url,
    headers: { ...bearer(await issuer.sign({ ...claims })), ...more },
  });
  const first = closing(await connect(await as({ sub: 'user-1' }), era, undefined, () => APPROVE));
  await first.callTool({ name: 'edit_repo', arguments: { name: 'docs', body: { note: 'private-words' } } });
  await first.callTool({ name: 'get_version' });
  const second = await client(await as({ sub: 'u'.repeat(3000), client_id: 'editor' }, OWN_KEY), era);
  await second.callTool(GET);
  await second.callTool({ name: 'delete_repo', arguments: { name: 'docs' } });
  const metrics = await (await fetch(server.at('/metrics'), { headers: bearer(env.TOOLWRIGHT_METRICS_TOKEN) })).text();
  await server.waitFor(/"unsupported"/);

  const [one, two] = [
    { subject: 'user-1', client: 'toolwright-tests' },
    { subject: `${'u'.repeat(255)}…`, client: 'editor' },
  ];
  const lines = logOf(server, 'call');
  expect(lines).toMatchObject([
    { ...one, method: 'PATCH', route: '/repos/{name}', credential: 'server', confirmation: 'approved', write: 'done' },
    { ...one, method: 'GET', route: '/version', credential: 'none' },
    { ...two, method: 'GET', route: '/repos/{name}', credential: 'caller' },
    { ...two, method: 'DELETE', credential: 'none', confirmation: 'unsupported', outcome: 'refused' },
  ]);
  expect(lines[0].pathValues).toEqual(era === 'modern' ? { name: 'docs' } : undefined);
  expect(server.stderr()).not.toMatch(/key-of-the|private-words/);
  expect(metrics).toContain('toolwright_tool_calls_total{tool="get_repo",outcome="success"} 1');
  expect(metrics).not.toMatch(/user-1|editor|docs/);
});

test('each caller has a rate limit of its own, which a reload does not lift', async () => {
  const issuer = closing(await startIssuer());
  const server = await gateway([{ document: await repos() }], { ...issuer.options, rateLimit: 2 }, env);
  const as = async (claims: object, more = {}) =>
    client({ url: server.url, headers: { ...bearer(await issuer.sign({ ...claims })), ...more } });
  const refusals = async (caller: any) => {
    const results = [await caller.callTool(GET), await caller.callTool(GET), await caller.callTool(GET)];
    return results.filter(({ isError }) => isError).map(textOf);
  };
  const once = [expect.stringMatching(/2 calls a minute.*Try again in \d+ s/)];
  // By subject, by credential and by address.
  for (const caller of [as({ sub: 'a' }), as({ sub: 'b' }), as({}, OWN_KEY), as({})]) {
    expect(await refusals(await caller)).toEqual(once);
  }
  server.files.write('0.json', await repos());
  server.child.kill('SIGHUP');
  await server.waitFor(/"source loaded".*"source loaded"/s);
  const again = await as({ sub: 'a' }, OWN_KEY);
  expect(await refusals(again)).toHaveLength(3);
  await expect(again.callTool({ name: 'made_up' })).rejects.toThrow(/made_up/);
  await server.waitFor(/"unknown_tool"/);
  expect(logOf(server, 'call').slice(-2)).toMatchObject([
    { tool: 'get_repo', outcome: 'rate_limited', subject: 'a' },
    { tool: '', outcome: 'unknown_tool' },
  ]);
});

test("over stdio a script's calls count too, and by default 100 of them pass", async () => {
  const files = folder({ 'api.json': await repos() });
  const code = `let made = 0;
    for (let n = 0; n < 100; n++) await tools.get_version().then(() => made++, () => {});
    return made`;
  async function made(rateLimit?: number) {
    const config = `${rateLimit}.yaml`;
    files.write(config, { version: 1, sources: [{ document: 'api.json', disclosure: 'code' }], server: { rateLimit } });
    const caller = await client(commandOf(['serve', '--config', files.file(config)]));
    return textOf(await caller.callTool({ name: 'run_code', arguments: { code } }));
  }
  expect(await Promise.all([made(), made(5), made(0)])).toEqual(['100', expect.stringMatching(/\b5$/), '100']);
});
