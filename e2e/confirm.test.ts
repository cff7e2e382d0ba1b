import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { commandOf, runCli, startCli } from './support/cli.ts';
import { type Address, type Answerer, connect, ERAS, type Era, textOf } from './support/clients.ts';
import { closing, folder, gateway, logOf, post } from './support/gateway.ts';
import { startLoopback } from './support/loopback.ts';
import { APPROVE, reposDocument } from './support/repos-api.ts';

const KEY = 'the-key-of-the-server';
const env = {
  TOOLWRIGHT_CREDENTIAL_KEY: KEY,
  TOOLWRIGHT_CREDENTIAL_FOUND_KEY: KEY,
  TOOLWRIGHT_CREDENTIAL_CODED_KEY: KEY,
};
const DELETE = { name: 'delete_repo', arguments: { name: 'docs' } };
const script = (code: string) => ({ name: 'run_code', arguments: { code } });

/** The same API three times: listed, behind search and behind scripts. */
async function startApi() {
  const api = closing(await startLoopback());
  const source = { document: reposDocument(api.origin), confirm: 'destructive' };
  const sources = [
    source,
    { ...source, namespace: 'found', disclosure: 'search' },
    { ...source, namespace: 'coded', disclosure: 'code' },
  ];
  /** The requests since it was last asked. */
  const sent = () => api.seen.splice(0).map(({ method, url }) => `${method} ${url}`);
  return { ...api, sources, sent };
}

async function overStdio(sources: { document: object }[]): Promise<Address> {
  const files = folder({ 'api.json': sources[0].document });
  files.write('toolwright.yaml', { version: 1, sources: sources.map((each) => ({ ...each, document: 'api.json' })) });
  return commandOf(['serve', '--config', files.file('toolwright.yaml')], { env });
}

async function asked(address: Address, era: Era, answer?: Answerer) {
  return closing(await connect(address, era, undefined, answer));
}

describe.each(ERAS)('a %s client', (era) => {
  test.each(['stdio', 'HTTP'])('over %s is asked on every path, and only a yes sends', async (transport) => {
    const { sources, sent, origin } = await startApi();
    const address = transport === 'stdio' ? await overStdio(sources) : { url: (await gateway(sources, {}, env)).url };
    const questions: string[] = [];
    const answers: unknown[] = [];
    const client = await asked(address, era, ({ message }) => {
      questions.push(message);
      return answers.shift();
    });

    await client.callTool({ name: 'get_repo', arguments: { name: 'docs' } });
    await client.callTool({ name: 'create_comment', arguments: { name: 'docs', body: { text: 'Hi' } } });
    expect([sent(), questions]).toEqual([['GET /repos/docs', 'POST /repos/docs/comments'], []]);

    for (const call of [
      DELETE,
      { name: 'call_write_tool', arguments: { name: 'found_delete_repo', arguments: { name: 'docs' } } },
      script("return await tools.coded_delete_repo({ name: 'docs' })"),
    ]) {
      answers.push(APPROVE);
      expect((await client.callTool(call)).isError).toBeFalsy();
      expect(sent()).toEqual(['DELETE /repos/docs']);
      for (const [answer, words] of [
        [{ action: 'decline' }, /declined/],
        [{ action: 'accept', content: { approve: false } }, /declined/],
        [{ action: 'cancel' }, /dismissed/],
      ]) {
        answers.push(answer);
        const result = await client.callTool(call);
        expect(result.isError).toBe(true);
        expect(textOf(result)).toMatch(words as RegExp);
        expect(textOf(result)).toContain('Nothing was sent.');
      }
      expect([sent(), answers]).toEqual([[], []]);
    }
    for (const question of questions) expect(question).toContain(`\n    DELETE ${origin}/repos/docs`);
    expect(questions.join()).not.toContain(KEY);

    // Each write goes once and in its place, though the calls overlap and one is declined.
    answers.push(APPROVE, { action: 'decline' }, APPROVE);
    const result = await client.callTool(
      script(`await tools.coded_create_comment({ name: 'a', body: {} });
        const all = ['a', 'b', 'c'].flatMap((name) => [tools.coded_get_repo({ name }), tools.coded_delete_repo({ name })]);
        return (await Promise.allSettled(all)).filter(({ status }) => status === 'rejected').length;`),
    );
    expect(sent()).toEqual([
      'POST /repos/a/comments',
      ...['GET /repos/a', 'DELETE /repos/a', 'GET /repos/b', 'GET /repos/c', 'DELETE /repos/c'],
    ]);
    expect(textOf(result)).toMatch(/Call 5 \(coded_delete_repo\): The user declined/);

    // A dismissal ends a script that would catch the error and ask again.
    answers.push({ action: 'cancel' });
    questions.length = 0;
    const stubborn = await client.callTool(
      script("for (;;) await tools.coded_delete_repo({ name: 'a' }).catch(() => {})"),
    );
    expect([sent(), questions.length]).toEqual([[], 1]);
    expect(textOf(stubborn)).toContain('1. coded_delete_repo: not approved, not sent');

    const mute = await asked(address, era);
    const refusal = await mute.callTool(DELETE);
    expect(textOf(refusal)).toMatch(/`confirm`.*does not support MCP elicitation.*\nNothing was sent/);
    expect(refusal._meta).toMatchObject({ 'toolwright/confirmation': 'unsupported', 'toolwright/write': 'not_sent' });
    expect(sent()).toEqual([]);
  });

  test('that approves after a reload, or while the server stops, sends nothing', async () => {
    const { sources, sent } = await startApi();
    const server = await gateway(sources.slice(0, 1), {}, env);
    let meanwhile = async () => {
      server.files.write('0.json', { ...sources[0].document, info: { title: 'Other', version: '2' } });
      server.child.kill('SIGHUP');
      await server.waitFor(/"source loaded".*"source loaded"/s);
    };
    const client = await asked({ url: server.url }, era, () => meanwhile().then(() => APPROVE));
    expect(textOf(await client.callTool(DELETE))).toMatch(/reloaded.*\nNothing was sent/);

    meanwhile = async () => void (await server.stop());
    await client.callTool(DELETE).catch(() => {});
    expect(await server.exited).toBe(0);
    expect(logOf(server, 'call').map(({ confirmation }) => confirmation)).toEqual(['reloaded', 'disconnected']);
    expect(sent()).toEqual([]);
  });
});

test('a bundle asks, also one that starts from its prepared list', async () => {
  const { sources, sent } = await startApi();
  const { document } = sources[0];
  const more = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`/r${n}`, { get: {} }]));
  const files = folder({ 'api.json': { ...document, paths: { ...document.paths, ...more } } });
  await runCli(['export', 'api.json', '--target', 'bundle', '--out', 'out', '--confirm', 'writes'], {
    cwd: files.path,
  });
  expect(existsSync(files.file('out/openapi.tools.json'))).toBe(true);
  for (const era of ERAS) {
    const answers = [APPROVE, { action: 'decline' }];
    const client = await asked(commandOf([], { script: files.file('out/server.mjs') }), era, () => answers.shift());
    await client.callTool(DELETE);
    await client.callTool(DELETE);
    expect([sent(), answers]).toEqual([['DELETE /repos/docs'], []]);
  }
});

test('a server on stdio whose client leaves with a question open sends nothing, and exits', async () => {
  const { sources, sent } = await startApi();
  const server = startCli(((await overStdio(sources)) as { args: string[] }).args.slice(1), { env });
  const clientInfo = { name: 'raw', version: '1' };
  const hello = { protocolVersion: '2025-06-18', capabilities: { elicitation: {} }, clientInfo };
  const write = (message: object) => server.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  write({ id: 0, method: 'initialize', params: hello });
  await server.waitFor(/serverInfo/);
  write({ id: 1, method: 'tools/call', params: DELETE });
  await server.waitFor(/elicitation\/create/);
  server.child.stdin.end();
  expect(await server.exited).toBe(0);
  expect(server.stdout()).toMatch(/ended before an answer came.*Nothing was sent/);
  expect(logOf(server, 'call')).toMatchObject([{ client: 'raw', confirmation: 'disconnected', write: 'not_sent' }]);
  expect(sent()).toEqual([]);
});

test('`call` without a terminal sends only with --yes, and a dry run asks nothing', async () => {
  const { sources, sent } = await startApi();
  const document = folder({ 'api.json': sources[0].document }).file('api.json');
  const call = (...flags: string[]) =>
    runCli(['call', document, 'delete_repo', '{"name":"docs"}', '--confirm', 'writes', ...flags], {
      env,
      input: 'y\n',
    });
  const [refused, sample, dry] = await Promise.all([call(), call('--sample'), call('--dry-run')]);
  for (const each of [refused, sample])
    expect(each).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  expect([dry.code, dry.stdout, sent()]).toEqual([0, expect.stringMatching(/^DELETE /), []]);
  expect([(await call('--yes')).code, sent()]).toEqual([0, ['DELETE /repos/docs']]);
});

const MODERN_HEADERS = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call' };
const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
};

async function round(url: string, call: { name: string }, requestState?: string, headers = {}) {
  const answer = requestState && { requestState, inputResponses: { question: APPROVE } };
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { ...call, ...answer, _meta: ENVELOPE } };
  return (await (await post(url, { ...MODERN_HEADERS, 'mcp-name': call.name, ...headers }, message)).json()).result;
}

test('a 2026-07-28 approval is for its arguments, caller and replica, once', async () => {
  const { sources, sent } = await startApi();
  const [{ url }, replica] = await Promise.all([0, 1].map(() => gateway(sources.slice(0, 1), {}, env)));
  const { requestState } = await round(url, DELETE);
  const misuses = [
    await round(url, { ...DELETE, arguments: { name: 'other' } } as typeof DELETE, requestState),
    await round(url, DELETE, requestState, { 'toolwright-credential-key': 'of-another' }),
    await round(url, DELETE, crypto.randomUUID()),
    await round(replica.url, DELETE, requestState),
  ];
  expect(sent()).toEqual([]);
  const twice = await Promise.all([round(url, DELETE, requestState), round(url, DELETE, requestState)]);
  expect(sent()).toEqual(['DELETE /repos/docs']);
  for (const result of [...misuses, twice.find(({ isError }) => isError)]) {
    expect(textOf(result)).toMatch(/not open here.*another replica/);
  }
});

test('a 2026-07-28 script stops with its account before the client would give up on it', async () => {
  const { sources, sent } = await startApi();
  const client = await asked(await overStdio(sources), 'modern', () => APPROVE);
  const result = await client.callTool(
    script("for (let n = 1; ; n++) await tools.coded_delete_repo({ name: 'r' + n })"),
  );
  expect(sent()).toHaveLength(10);
  expect(textOf(result)).toMatch(/at most 10 times.*10\. coded_delete_repo: HTTP 200\n11\. .*not approved/s);
});

test("an older client's answer counts only from its session, on its replica, while its stream is open", async () => {
  const { sources, sent } = await startApi();
  const [server, replica] = await Promise.all([0, 1].map(() => gateway(sources.slice(0, 1), {}, env)));
  async function session() {
    const clientInfo = { name: 'raw', version: '1' };
    const params = { protocolVersion: '2025-06-18', capabilities: { elicitation: {} }, clientInfo };
    const { headers } = await post(replica.url, {}, { jsonrpc: '2.0', id: 0, method: 'initialize', params });
    return { 'mcp-session-id': headers.get('mcp-session-id') };
  }
  const [own, other] = [await session(), await session()];
  async function question(signal?: AbortSignal) {
    const response = await post(
      server.url,
      own,
      { jsonrpc: '2.0', id: 1, method: 'tools/call', params: DELETE },
      signal,
    );
    const events = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let text = '';
    while (!text.endsWith('\n\n')) text += (await events.read()).value;
    return JSON.parse(text.split('data: ')[1]).id;
  }
  const answer = async (url: string, headers: object, id: string) =>
    (await post(url, headers, { jsonrpc: '2.0', id, result: APPROVE })).status;

  const id = await question();
  expect(await answer(server.url, other, id)).toBe(400);
  expect(await answer(server.url, { ...own, 'toolwright-credential-key': 'of-another' }, id)).toBe(400);
  expect(await answer(replica.url, own, id)).toBe(400);
  expect(sent()).toEqual([]);
  expect([await answer(server.url, own, id), await answer(server.url, own, id)]).toEqual([202, 400]);
  await server.waitFor(/"confirmation":"approved"/);
  expect(sent()).toEqual(['DELETE /repos/docs']);

  const connection = new AbortController();
  const orphan = await question(connection.signal);
  connection.abort();
  await server.waitFor(/"confirmation":"disconnected"/);
  expect(await answer(server.url, own, orphan)).toBe(400);
  expect(sent()).toEqual([]);
});
