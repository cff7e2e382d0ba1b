// What real clients send to their model: Claude Code, Codex and Gemini CLI, started from our exported configs.
//
// To add a case, give clients/shop.ts the operation that you need. Then call `converse` with a `bundle` or a `server`
// and the model's steps, and assert on what it returns. A client takes seconds to start and a step takes almost none,
// so add a step to a conversation where you can. To run some cases, after `npm run build:cli`:
//
//   bash e2e/clients/isolated.sh node --import tsx --test --test-name-pattern=codex e2e/clients.check.ts

import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { after, describe, test } from 'node:test';
import { CLIENTS as PROFILES } from '../lib/settings/clients.ts';
import { SERVER } from './clients/model.ts';
import { CLIENTS, type Client, type Conversation, converse, inCodeMode } from './clients/programs.ts';
import { API_KEY, shopDocument, startShop } from './clients/shop.ts';
import { CLI, folderWith, runCli, startHttp } from './support/cli.ts';
import { certificateFor, startProxy, startTls } from './support/tls.ts';

const PROFILE = { 'claude-code': 'claude-code', codex: 'codex', gemini: 'gemini-cli' } as const;
const TOKEN = 'token-of-the-server';

const shop = await startShop();
const folder = folderWith();
after(() => {
  shop.close();
  folder.remove();
});

function fileWith(content: unknown): string {
  const name = `${crypto.randomUUID()}.json`;
  folder.write(name, content);
  return folder.file(name);
}

/** Claude Code's flags for a shell command to answer its questions in place of a person. */
function answeredBy(command: string): string[] {
  return ['--settings', fileWith({ hooks: { Elicitation: [{ hooks: [{ type: 'command', command }] }] } })];
}

/** An exported bundle, which the client starts. */
async function bundle(settings = {}, morePaths = {}): Promise<Conversation> {
  const [document, out] = [fileWith(shopDocument(shop.origin, morePaths)), folder.file(crypto.randomUUID())];
  const options = ['--target', 'bundle', '--out', out, '--settings', JSON.stringify(settings)];
  const { code, stderr } = await runCli(['export', document, ...options]);
  assert.equal(code, 0, stderr);
  // Codex passes a variable to a process under its own name only, so it needs the second.
  const env = { TOOLWRIGHT_CREDENTIAL_SHOP_KEY: API_KEY, TOOLWRIGHT_CREDENTIAL_KEY: API_KEY };
  return { exported: [document, '--server-path', out], env };
}

/** `serve --http` behind a token, as in our Docker image, with a source for each of the settings. */
async function server(t, sources: object[], env = {}): Promise<Conversation & { waitFor(log: RegExp): unknown }> {
  const document = fileWith(shopDocument(shop.origin));
  const config = fileWith({ version: 1, sources: sources.map((settings) => ({ document, ...settings })) });
  const started = await startHttp(['serve', '--config', config], { env: { TOOLWRIGHT_SERVER_TOKEN: TOKEN, ...env } });
  t.after(() => started.child.kill('SIGKILL'));
  const exported = ['--config', config, '--url', started.url, '--token-env', 'SHOP_TOKEN'];
  return { exported, env: { SHOP_TOKEN: TOKEN }, waitFor: started.waitFor };
}

/** Each call, with all that the model must learn from its result. */
const STORY: [tool: string, ...facts: RegExp[]][] = [
  ['list_orders', /"id\\?":2/, /Next page.*page\\*":2/],
  ['start_export', /202 Accepted/, /Location: \/exports\/17/],
  ['get_ledger', /401 Unauthorized/, /It may be wrong, expired/],
  ['list_customers', /30,?000 characters/, /Customer 99\b/, /end of the customers/],
];

/** The first name is the server's, and the others are too long to join it. */
const RESULT_SETTINGS = {
  [SERVER]: {},
  scalarpreset: { preset: 'scalar' },
  structured: { structuredContent: true },
  outputschema: { outputSchema: true },
};

const CUT_BY_CLIENT = /Output has been saved to|\d+ (tokens|chars) truncated/;

/** Takes the results of one telling of the story off the list, and returns what they leave out. */
function untold(results: string[], settings: string): string[] {
  return STORY.flatMap(([tool, ...facts]) => {
    const result = results.shift();
    // An outputSchema demands the whole body as structuredContent. A client that shows that must say what it cut.
    if (settings === 'outputschema' && tool === 'list_customers' && CUT_BY_CLIENT.test(result)) return [];
    return facts
      .filter((fact) => !fact.test(result))
      .map((fact) => `${settings}: ${tool} lacks ${fact}: ${result.slice(0, 500)}`);
  });
}

function storyCases(name: string, run: (conversation: Conversation) => ReturnType<typeof converse>): void {
  test(`${name}: a bundle's instructions, statuses and notes reach the model`, async () => {
    const { opening, results } = await run({ ...(await bundle()), steps: STORY.map(([tool]) => ({ tool })) });
    assert.deepEqual(untold(results, 'default'), []);
    assert.match(opening, /amounts are in cents/);
  });

  test(`${name}: so do those of a server with a token and several sources, under each setting`, async (t) => {
    const namespaces = Object.keys(RESULT_SETTINGS);
    const sources = namespaces.map((namespace) => ({ namespace, ...RESULT_SETTINGS[namespace] }));
    const { exported, env } = await server(t, sources);
    for (const namespace of namespaces) env[`TOOLWRIGHT_CREDENTIAL_${namespace.toUpperCase()}_KEY`] = API_KEY;
    const steps = namespaces.flatMap((namespace) => STORY.map(([tool]) => ({ tool: `${namespace}_${tool}` })));
    const { opening, results } = await run({ exported, env, steps });
    assert.deepEqual(
      namespaces.flatMap((namespace) => untold(results, namespace)),
      [],
    );
    assert.match(opening, /amounts are in cents/);
  });
}

function profileCases(client: Client): void {
  const profile = PROFILES[PROFILE[client]];

  test(`${client}: its profile has its limits`, async () => {
    // A profile leaves room for a server's name of 12 characters.
    const longest = profile.maxNameLength + 12 - SERVER.length;
    const [fits, tooLong] = ['f'.repeat(longest), 't'.repeat(longest + 1)];
    const described = profile.description?.maxLength ?? 10_000;
    const size = { type: 'integer', enum: [1, 2], minimum: 1, default: 1, format: 'int32' };
    const more = {
      '/f': { get: { operationId: fits, description: 'd'.repeat(described) } },
      '/s': { get: { operationId: 'sized', parameters: [{ name: 'size', in: 'query', schema: size }] } },
      '/t': { get: { operationId: tooLong } },
      '/d': { get: { operationId: 'wordy', description: 'd'.repeat(described + 1) } },
    };
    // The scalar preset keeps names and descriptions as they are.
    const settings = { preset: 'scalar', maxResultChars: 50_000 };
    const notes = profile.replacesHyphens ? 'get_notes' : 'get-notes';
    const steps = [{ tool: notes, args: { length: profile.maxResultChars - 200 } }, { tool: 'not_listed' }];
    const { tools, results } = await converse(client, { ...(await bundle(settings, more)), steps });
    const listed = (name: string) => tools.find((tool) => tool.name.endsWith(name));
    assert.equal(listed(fits).description.length >= described, true);
    assert.equal(listed(tooLong), undefined);
    const kept = Object.entries(size).filter(([keyword]) => !profile.lostKeywords?.includes(keyword));
    assert.deepEqual(listed('sized').schema.properties.size, Object.fromEntries(kept));
    assert.equal(listed('wordy').description.includes('d'.repeat(described + 1)), !profile.description);
    assert.ok(
      results[0].includes(`${'word '.repeat((profile.maxResultChars - 200) / 5)}last word`),
      `${results[0].length}: ${results[0].slice(0, 300)}`,
    );
    assert.match(results[1], /No such tool|unsupported call|not found/);
  });

  test(`${client}: fitted to it, pages and Arion's search leave no tool out of reach`, async () => {
    const settings = {
      client: PROFILE[client],
      preset: 'arion',
      unsupported: 'skip',
      pageSize: 1,
      outputSchema: false,
    };
    const steps = [
      { tool: 'search_tools', args: { query: 'notes' } },
      { tool: 'call_read_tool', args: { name: 'list_orders' } },
    ];
    const { results } = await converse(client, { ...(await bundle(settings)), steps });
    assert.match(results[0], profile.replacesHyphens ? /get_notes/ : /get-notes/);
    assert.match(results[1], /"id":2/);
  });

  test(`${client}: a bundle gets the variables that its config names`, async () => {
    const source = { document: fileWith(shopDocument('https://shop.invalid')), baseUrl: `\${SHOP_KEYED_URL}` };
    const [config, out] = [fileWith({ version: 1, sources: [source] }), folder.file(crypto.randomUUID())];
    const env = { SHOP_KEYED_URL: shop.origin };
    await runCli(['export', '--config', config, '--target', 'bundle', '--out', out], { env });
    const conversation = { exported: [source.document, '--server-path', out], env, steps: [{ tool: 'get_ledger' }] };
    assert.match((await converse(client, conversation)).results[0], /401 Unauthorized/);
  });

  test(`${client}: with no credential and nobody to ask, the model learns how to sign in`, async () => {
    const { exported } = await bundle();
    const { results } = await converse(client, { exported, steps: [{ tool: 'list_orders' }] });
    assert.match(results[0], /server\.mjs login/);
  });

  test(`${client}: the server gets the user's proxy, CA and document header`, async (t) => {
    const certificate = await certificateFor('127.0.0.1');
    const [api, proxy] = await Promise.all([startTls(certificate), startProxy()]);
    t.after(() => [api.close(), proxy.close()]);
    api.routes['/openapi.json'] = shopDocument(api.origin);
    const headers: unknown[] = [];
    api.server.on('request', (request) => request.url === '/openapi.json' && headers.push(request.headers['x-reader']));
    const bin = folderWith({ toolwright: `#!/bin/sh\nexec node ${CLI} "$@"\n`, 'ca.pem': certificate.cert });
    t.after(bin.remove);
    chmodSync(bin.file('toolwright'), 0o755);
    const trust = { NODE_EXTRA_CA_CERTS: bin.file('ca.pem') };
    const env = {
      ...trust,
      PATH: `${bin.path}:${process.env.PATH}`,
      // Gemini CLI withholds what looks like a password or a JWT.
      HTTPS_PROXY: `http://me:secret@${proxy.host}`,
      TOOLWRIGHT_DOCUMENT_HEADER: 'X-Reader: eyJa.b.c',
      // For the clients' own requests to the model.
      NO_PROXY: 'localhost',
    };
    const conversation = { exported: [`${api.origin}/openapi.json`], exportEnv: trust, env };
    const { results } = await converse(client, { ...conversation, steps: [{ tool: 'list_orders' }] });
    assert.match(results[0], /"secure":true/);
    assert.equal(headers.at(-1), 'eyJa.b.c');
    assert.ok(proxy.tunnels.includes(api.host));
  });
}

/** Run headless, no client has a person to ask, and none may say yes in their place. */
const UNATTENDED: Record<Client, RegExp> = {
  'claude-code': /nobody was there to ask/,
  codex: /nobody was there to ask|declined/,
  gemini: /does not support MCP elicitation/,
};

/** `sent` gives the methods of this server's requests. */
async function confirming(t, transport: string, more = {}) {
  const marker = crypto.randomUUID();
  const settings = { confirm: 'writes', headers: { 'x-case': marker }, ...more };
  const env = { TOOLWRIGHT_CREDENTIAL_KEY: API_KEY };
  return {
    connection: transport === 'stdio' ? await bundle(settings) : await server(t, [settings], env),
    sent: () => shop.seen.filter(({ headers }) => headers['x-case'] === marker).map(({ method }) => method),
  };
}

function confirmCases(client: Client): void {
  for (const transport of ['stdio', 'HTTP']) {
    test(`${client}: under confirm over ${transport}, a write that nobody approved is not sent`, async (t) => {
      const { connection, sent } = await confirming(t, transport);
      const steps = [{ tool: 'start_export' }, { tool: 'list_orders' }];
      // Leave to run anything is no approval of a request.
      const flags = client === 'codex' && transport === 'stdio' ? ['--sandbox', 'danger-full-access'] : [];
      const { results } = await converse(client, { ...connection, steps, flags });
      assert.deepEqual(sent(), ['GET']);
      assert.match(results[0], UNATTENDED[client]);
      assert.match(results[0], /Nothing was sent/);
    });
  }
}

describe('real clients', { concurrency: true }, () => {
  // These mostly wait, so they run beside the others.
  for (const client of ['claude-code', 'codex'] as const) {
    test(`${client}: a call over HTTP outlasts 60 s, with the server's own credential`, async (t) => {
      const { exported, env } = await server(t, [{ timeout: 120 }], { TOOLWRIGHT_CREDENTIAL_KEY: API_KEY });
      const steps = [{ tool: 'get_report', args: { seconds: 70 } }];
      assert.match((await converse(client, { exported, env, steps })).results[0], /"id":99/);
    });
  }

  describe('two at a time', { concurrency: 2 }, () => {
    for (const client of CLIENTS) {
      storyCases(client, (conversation) => converse(client, conversation));
      profileCases(client);
      confirmCases(client);
    }
    storyCases('codex in code mode', (conversation) => converse('codex', inCodeMode(conversation)));
    storyCases('codex with an unknown model', async (conversation) => {
      const sent = await converse('codex', { ...conversation, hasUnknownModel: true });
      assert.match(sent.results[STORY.length - 1], CUT_BY_CLIENT);
      return sent;
    });

    for (const [client, impatient] of [
      ['claude-code', { env: { MCP_TOOL_TIMEOUT: '3000' } }],
      ['codex', { flags: ['-c', `mcp_servers.${SERVER}.tool_timeout_sec=3`] }],
    ] as [Client, Partial<Conversation>][]) {
      test(`${client}: a call that it gives up is cancelled`, { timeout: 120_000 }, async (t) => {
        const { exported, env, waitFor } = await server(t, [{}], { TOOLWRIGHT_CREDENTIAL_KEY: API_KEY });
        const steps = [
          { tool: 'get_report', args: { seconds: 25 } },
          { tool: 'get_report', args: { seconds: 1 } },
        ];
        await converse(client, { exported, steps, flags: impatient.flags, env: { ...env, ...impatient.env } });
        await waitFor(/"outcome":"cancelled"/);
      });
    }

    test('claude-code: a call goes on once a key is typed on the page that it offers', async () => {
      folder.write(
        'type-key.mjs',
        `import { json } from 'node:stream/consumers';
        const { url } = await json(process.stdin);
        await fetch(url);
        await fetch(url, { method: 'POST', body: new URLSearchParams({ step: 1, key: '${API_KEY}' }) });
        console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'Elicitation', action: 'accept' } }));`,
      );
      const { exported } = await bundle();
      const flags = answeredBy(`node ${folder.file('type-key.mjs')}`);
      const { results } = await converse('claude-code', { exported, flags, steps: [{ tool: 'list_orders' }] });
      assert.match(results[0], /"id":2/);
    });

    for (const transport of ['stdio', 'HTTP']) {
      test(`claude-code: under confirm over ${transport}, a script's writes go once each, as its hook approves them`, async (t) => {
        const { connection, sent } = await confirming(t, transport, { disclosure: 'code' });
        const hookSpecificOutput = { hookEventName: 'Elicitation', action: 'accept', content: { approve: true } };
        const questions = fileWith('');
        const flags = answeredBy(`cat >> ${questions}; cat ${fileWith({ hookSpecificOutput })}`);
        const code = 'await tools.start_export(); await tools.list_orders(); await tools.start_export(); return 6 * 7';
        const steps = [{ tool: 'run_code', args: { code } }];
        const { results } = await converse('claude-code', { ...connection, steps, flags });
        assert.match(results[0], /\b42\b/);
        assert.deepEqual(sent(), ['POST', 'GET', 'POST']);
        assert.equal(readFileSync(questions, 'utf8').split(`POST ${shop.origin}/exports`).length - 1, 2);
      });
    }

    test('claude-code: a raised maxResultChars lifts its limit, in search mode too', async () => {
      const settings = {
        maxResultChars: 200_000,
        disclosure: 'search',
        operations: { list_customers: { pinned: true } },
      };
      const steps = [{ tool: 'list_customers' }, { tool: 'call_read_tool', args: { name: 'list_customers' } }];
      const { results } = await converse('claude-code', { ...(await bundle(settings)), steps });
      for (const result of results) assert.ok(result.length > 120_000, result.slice(0, 300));
    });

    test('codex in code mode: fitted to it, compact tools keep their own notes', async () => {
      const parameters = [
        { name: 'aisle', in: 'query', description: 'Counted from the door.', schema: { type: 'integer' } },
      ];
      const more = Object.fromEntries(
        [1, 2, 3].map((at) => [`/${at}`, { get: { operationId: `shelf${at}`, parameters } }]),
      );
      const steps = [{ tool: 'exec', script: 'text(ALL_TOOLS.filter(({ name }) => /shelf|ledger/.test(name)))' }];
      const conversation = { ...(await bundle({ client: 'codex', detail: 'compact' }, more)), steps };
      const [listing] = (await converse('codex', inCodeMode(conversation))).results;
      assert.equal(listing.match(/amounts are in cents/g).length, 4);
      assert.equal(listing.match(/Counted from the door/g).length, 3);
    });

    test('gemini: its own argument is taken by every tool, and reaches only an API that has it', async (t) => {
      const wait = { wait_for_previous: true };
      const own = {
        operationId: 'queue',
        parameters: [{ name: 'wait_for_previous', in: 'query', schema: { type: 'boolean' } }],
      };
      const api = await startShop();
      t.after(api.close);
      const document = fileWith(shopDocument(api.origin, { '/queue': { get: own } }));
      const sources = Object.entries({
        [SERVER]: {},
        unchecked: { validate: false },
        searched: { disclosure: 'search' },
        scripted: { disclosure: 'code' },
      }).map(([namespace, settings]) => ({ namespace, document, ...settings }));
      const steps = [
        { tool: 'shop_list_orders', args: wait },
        { tool: 'unchecked_list_orders', args: wait },
        { tool: 'search_tools', args: { query: 'orders', ...wait } },
        { tool: 'describe_tool', args: { name: 'searched_list_orders', ...wait } },
        { tool: 'call_read_tool', args: { name: 'searched_list_orders', arguments: wait, ...wait } },
        { tool: 'run_code', args: { code: 'return 1', ...wait } },
        { tool: 'shop_queue', args: wait },
      ];
      const { exported, env } = await server(t, sources);
      const { tools, results } = await converse('gemini', { exported, env, steps });
      assert.ok(tools.every(({ schema }) => schema.properties.wait_for_previous));
      for (const result of results) assert.doesNotMatch(result, /Invalid arguments/);
      assert.deepEqual(
        api.seen.map(({ url }) => url),
        ['/orders', '/orders', '/orders', '/queue?wait_for_previous=true'],
      );
    });
  });
});
