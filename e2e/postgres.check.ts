import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { runStoreCase, STORE_CASES } from '../lib/hosting/store/store-suite.fixture.ts';
import { bodyOf } from './support/clients.ts';
import { bearer, itemsDocument, listNames, rpc, startPlayground } from './support/playground.ts';
import { startPostgres } from './support/postgres.ts';
import { CLIENTS, startProvider } from './support/provider.ts';
import { callWith, person, signIn } from './support/sign-in.ts';

const postgres = await startPostgres();
after(postgres.remove);

const DOCUMENT = itemsDocument('https://items.invalid');

async function startReplicas(context, env = {}) {
  const DATABASE_URL = await postgres.newDatabase();
  const replicas = await Promise.all([1, 2].map(() => startPlayground({ DATABASE_URL, ...env })));
  context.after(() => Promise.all(replicas.map((replica) => replica.stop())));
  return replicas;
}

for (const [name, run] of Object.entries(STORE_CASES)) {
  test(`PostgreSQL ${name}`, async () =>
    runStoreCase(run, { dataDirectory: '', databaseUrl: await postgres.newDatabase() }));
}

test('a replica sees within a second what another made, replaced or deleted', async (context) => {
  const [one, two] = await startReplicas(context);
  const share = await one.share('\uFEFFtext\u0000\r\n');
  assert.deepEqual((await two.api('GET', `/api/shares/${share.id}`)).body, { document: '\uFEFFtext\u0000\r\n' });

  const { id, token } = await one.endpoint(DOCUMENT, {}, 'sample');
  const elsewhere = `${two.origin}/mcp/${id}`;
  assert.deepEqual(await listNames(elsewhere), ['item_get', 'item_post']);
  const replacement = { document: DOCUMENT, settings: { readOnly: true }, upstream: 'sample' };
  assert.equal((await one.api('PUT', `/api/endpoints/${id}`, replacement, bearer(token))).status, 200);
  await sleep(1000);
  assert.deepEqual(await listNames(elsewhere), ['item_get']);
  assert.equal((await one.api('DELETE', `/api/endpoints/${id}`, undefined, bearer(token))).status, 204);
  await sleep(1000);
  assert.equal((await rpc(elsewhere, 'tools/list')).status, 404);
});

test('replicas share their rate limits', async (context) => {
  const limits = { TOOLWRIGHT_MAX_CALLS_PER_MINUTE: '10', TOOLWRIGHT_MAX_CREATIONS_PER_HOUR: '5' };
  const replicas = await startReplicas(context, limits);
  const { id } = await replicas[0].endpoint(DOCUMENT, {}, 'sample');
  const statusesOf = async (ask) => {
    const answers = await Promise.all(Array.from({ length: 20 }, (_, index) => ask(replicas[index % 2])));
    return answers.map(({ status }) => status).sort();
  };
  const pings = await statusesOf(({ origin }) => rpc(`${origin}/mcp/${id}`, 'ping'));
  assert.deepEqual(pings, [...Array(10).fill(200), ...Array(10).fill(429)]);
  const shares = await statusesOf(({ api }) => api('POST', '/api/shares', { document: 'x' }));
  assert.deepEqual(shares, [...Array(4).fill(201), ...Array(16).fill(429)]);
});

test('people sign in across replicas, which renew a token once between them and both see a sign-out', async (context) => {
  const origin = 'https://tools.example';
  const provider = await startProvider({ accessTokenSeconds: 4 });
  context.after(provider.close);
  const replicas = await startReplicas(context, {
    TOOLWRIGHT_PUBLIC_URL: origin,
    TOOLWRIGHT_SIGN_IN_KEY: '0f'.repeat(32),
    TOOLWRIGHT_ALLOW_HOSTS: '127.0.0.1',
  });
  let turn = 0;
  const nextReplica = (url: unknown) => replicas[turn++ % 2].origin + String(url).slice(origin.length);
  const balanced: typeof fetch = (url, init) => fetch(nextReplica(url), init);

  const { url, signIn: info, asOwner } = await replicas[0].signInEndpoint(provider.document());
  (await provider.oidc.Client.find('web')).redirectUris.push(info.redirectUri);
  await asOwner('PUT', '/oauth-client', { scheme: 'id', ...CLIENTS.web });
  const users = ['alice', 'bob'];
  const tokens: string[] = [];
  for (const user of users) {
    const visit = person({}, (at) => provider.visit(at, { user }), balanced);
    tokens.push((await signIn(url, visit, undefined, balanced)).kept.tokens.access_token);
  }
  const callers = Array.from({ length: 40 }, (_, index) => Math.floor(index / 2) % 2);
  const callAll = () => Promise.all(callers.map((at) => callWith(nextReplica(url), tokens[at], 'listNotes')));

  // The provider ends a grant whose refresh token is used twice.
  for (const _ of [1, 2]) {
    await sleep(4000);
    const answers = await callAll();
    assert.deepEqual(
      answers.map(({ result }) => bodyOf(result).user),
      callers.map((at) => users[at]),
    );
  }
  const renewals = provider.tokenRequests.filter(({ grant_type }) => grant_type === 'refresh_token');
  assert.deepEqual(new Set(renewals.map(({ status }) => status)), new Set([200]));
  await asOwner('DELETE', '/sign-ins');
  assert.deepEqual(new Set((await callAll()).map(({ status }) => status)), new Set([401]));
});

test('a database lost during writes gives 503 until it is back, and has lost nothing', async (context) => {
  const [server] = await startReplicas(context, { TOOLWRIGHT_MAX_CREATIONS_PER_HOUR: '1000000' });
  const { url } = await server.endpoint(DOCUMENT, {}, 'sample');
  const acknowledged = [(await server.share('text')).id];
  const writers = Array.from({ length: 8 }, async () => {
    for (;;) {
      const { status, body } = await server.api('POST', '/api/shares', { document: 'text' });
      if (status !== 201) return body.code;
      acknowledged.push(body.id);
    }
  });
  await sleep(300);
  postgres.crash();
  assert.deepEqual(await Promise.all(writers), Array(8).fill('unavailable'));
  assert.equal((await server.api('GET', '/api/health')).status, 503);
  assert.match((await rpc(url, 'tools/list')).body.detail, /database cannot be reached/);
  assert.match(await (await fetch(server.origin)).text(), /no page/);

  postgres.start();
  await sleep(1000);
  assert.deepEqual(await listNames(url), ['item_get', 'item_post']);
  for (const id of acknowledged) assert.equal((await server.api('GET', `/api/shares/${id}`)).status, 200);
  assert.doesNotMatch(server.stderr(), /a-database-password/);
});
