import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect, ERAS, type Era, textOf } from '../../e2e/support/clients.ts';
import { APPROVE, reposDocument } from '../../e2e/support/repos-api.ts';
import type { Transport } from '../call/transport.ts';
import { createCatalog } from '../mapping/create-catalog.ts';
import { createThreadRunner } from '../sandbox/thread-runner.ts';
import { createFetchHandler } from './fetch-handler.ts';
import { type Caller, createGateway } from './gateway.ts';
import { streamWhenSlow } from './progress.ts';

const threads = createThreadRunner();
/** Holds a script's requests until it is idle, so that moving the clock does not count as its computing. */
const runCode = (onMessage) => {
  const held = [];
  return threads((message) => {
    if (message.type === 'request') return void held.push(message);
    if (message.type === 'idle') for (const each of [message, ...held.splice(0)]) onMessage(each);
    else onMessage(message);
  });
};
const DELETE = { name: 'delete_repo', arguments: { name: 'docs' } };
const script = (code: string) => ({ name: 'run_code', arguments: { code } });
const PATIENT = { timeout: 3_600_000 };

afterEach(() => void vi.useRealTimers());

/** A server in this process, so that its clock can be moved. */
function serve(settings: object, caller: Caller = {}, document: any = reposDocument('https://api.test')) {
  const api = { status: 200, sent: [] as string[] };
  const transport: Transport = async ({ method, url }) => {
    api.sent.push(`${method} ${new URL(url).pathname}`);
    return { status: api.status, headers: {}, body: new Uint8Array() };
  };
  const gateway = createGateway([{ catalog: createCatalog(document, settings), transport }], { runCode });
  const handler = createFetchHandler();
  const fetch = (url, init) => {
    const request = new Request(url, init);
    return streamWhenSlow(request, (onCall) => handler.fetch(request, gateway, { ...caller, onCall }));
  };
  async function client(era: Era, answer) {
    const connected = await connect({ url: 'http://localhost/mcp', fetch }, era, undefined, answer);
    onTestFinished(() => connected.close());
    const options = era === 'legacy' ? [undefined, PATIENT] : [PATIENT];
    return (call: object, more = {}) =>
      connected.callTool(call, ...options.map((each) => each && { ...each, ...more }));
  }
  return { api, gateway, client };
}

const useClock = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });

describe.each(ERAS)('with a %s client', (era) => {
  test("the person's time counts against neither a call's timeout nor a script's", async () => {
    const { api, client } = serve({ confirm: 'writes', disclosure: 'code', timeout: 5 });
    const call = await client(era, () => vi.advanceTimersByTimeAsync(290_000).then(() => APPROVE));
    useClock();
    const result = await call(script("for (const name of 'ab') await tools.delete_repo({ name }); return 'both'"));
    expect([textOf(result), api.sent]).toEqual([
      expect.stringContaining('both'),
      ['DELETE /repos/a', 'DELETE /repos/b'],
    ]);
  });

  test('a yes that comes too late sends nothing, and the model learns what the script had done', async () => {
    const { api, client } = serve({ confirm: 'destructive', disclosure: 'code' });
    const call = await client(era, () => vi.advanceTimersByTimeAsync(301_000).then(() => APPROVE));
    useClock();
    const comment = "await tools.create_comment({ name: 'a', body: {} });";
    const result = await call(script(`${comment} await tools.delete_repo({ name: 'a' }).catch(() => {}); ${comment}`));
    expect(textOf(result)).toMatch(/no answer.*1\. create_comment: HTTP 200\n2\. delete_repo: not approved, not sent/s);
    expect(api.sent).toEqual(['POST /repos/a/comments']);
  });

  test('a script that ends while its question is open sends nothing, whatever the answer', async () => {
    const { api, client } = serve({ confirm: 'writes', disclosure: 'code' });
    const call = await client(era, () => new Promise((resolve) => setTimeout(resolve, 500, APPROVE)));
    const result = await call(script("tools.delete_repo({ name: 'a' }); await search('repo'); throw new Error('no')"));
    expect(textOf(result)).toContain('delete_repo: not approved, not sent');
    expect(api.sent).toEqual([]);
  });

  test('a call that is cancelled while its question is open sends nothing', async () => {
    const { api, client } = serve({ confirm: 'writes' });
    const controller = new AbortController();
    const call = await client(era, () => {
      controller.abort();
      return APPROVE;
    });
    await expect(call(DELETE, { signal: controller.signal })).rejects.toThrow();
    await call({ name: 'get_version' });
    expect(api.sent).toEqual(['GET /version']);
  });

  test("a caller's oldest question makes room for its 33rd", async () => {
    const { api, client } = serve({ confirm: 'writes' }, { identity: { subject: era } });
    const answers: ((answer: object) => void)[] = [];
    const call = await client(era, () => new Promise((resolve) => answers.push(resolve)));
    const results = Promise.all(Array.from({ length: 33 }, () => call(DELETE)));
    await vi.waitFor(() => expect(answers.length).toBeGreaterThanOrEqual(32));
    await vi.waitFor(() => {
      for (const answer of answers) answer(APPROVE);
      expect(api.sent).toHaveLength(32);
    });
    expect((await results).filter(({ isError }) => isError).map(textOf)).toEqual([
      expect.stringContaining('no answer'),
    ]);
  });

  test('a denied call is made again after a sign-in, which the calls of a script share', async () => {
    const offer = { url: 'http://127.0.0.1:1/sign-in', message: 'Sign in.', finished: Promise.resolve(true) };
    const { api, client } = serve({ disclosure: 'code' }, { signIn: async () => offer });
    const urls: string[] = [];
    let [action, status] = ['accept', 200];
    const call = await client(era, ({ url }) => {
      urls.push(url);
      api.status = status;
      return { action };
    });
    const both = script("await Promise.all([...'ab'].map((name) => tools.get_repo({ name }))); return 'read'");
    api.status = 401;
    expect([textOf(await call(both)), urls]).toEqual([expect.stringContaining('read'), [offer.url]]);

    api.status = status = 401;
    expect(textOf(await call(both))).toContain('HTTP 401');
    action = 'decline';
    await call(both);
    await call(both);
    expect(urls).toHaveLength(3);
  });
});

test('a write that is not asked about cannot stand in for one that is', async () => {
  const document: any = reposDocument('https://api.test');
  document.paths['/repos/all/comments'] = { post: { operationId: 'purge_comments' } };
  const { api, gateway } = serve({ confirm: 'destructive' }, {}, document);
  for (const args of [
    { name: 'all', body: {} },
    { name: 'docs', body: { _method: 'DELETE' } },
  ]) {
    expect(textOf(await gateway.call('create_comment', args))).toContain('another operation');
  }
  expect(api.sent).toEqual([]);
});
