import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { textOf } from '../../e2e/support/clients.ts';
import { sendJson, startLoopback } from '../../e2e/support/loopback.ts';
import { toolOf } from '../call/api.fixture.ts';
import { createDirectTransport } from '../network/http-transport.ts';
import { createThreadRunner } from '../sandbox/thread-runner.ts';
import { createGateway } from './gateway.ts';

// The API here keeps its own record. It does the work only before an answer that HTTP lets a server give after the work.
// A `sign-in` is a 303 to a page that asks for credentials, and `cancel` is the caller giving up while the API is silent.
const NEVER_APPLIES = [307, 308, 401, 403, 404, 429, 'sign-in'];
const ALWAYS_APPLIES = [200, 201, 303];
const MAY_APPLY = [301, 302, 500, 503, 504, 'reset', 'cut', 'silence', 'cancel'];

const step = fc.record({
  answer: fc.oneof(
    { arbitrary: fc.constantFrom(...NEVER_APPLIES, ...ALWAYS_APPLIES, ...MAY_APPLY), weight: 3 },
    { arbitrary: fc.constantFrom(401, 302, 303, 307), weight: 2 },
  ),
  applies: fc.boolean(),
  location: fc.constantFrom('same', 'same', 'moved', 'moved', 'elsewhere', 'closed'),
});
const story = fc.record({
  method: fc.constantFrom('post', 'put', 'patch', 'delete', 'get', 'get'),
  annotations: fc.boolean(),
  preset: fc.constantFrom('default', 'arion', 'scalar'),
  steps: fc.array(step, { minLength: 1, maxLength: 4 }),
  hasCachedToken: fc.constantFrom(true, true, false),
  issuer: fc.constantFrom('up', 'up', 'up', 'refusing', 'reset'),
});

/** `writesAt` holds the addresses at which a GET is the write: its own, and those to which the API has moved it. */
function stateOf(id: string, steps = [], issuer = 'up') {
  const writesAt = new Set([`${api.origin}/things/${id}`]);
  return { id, steps: [...steps], issuer, applied: 0, answers: [], writesAt, cancelling: new AbortController() };
}

let state;
let getWrites = false;

function answerApi({ method, url, headers }, response) {
  // A request can arrive after its call has timed out.
  if (!url.endsWith(state.id)) return response.destroy();
  if (url.startsWith('/sign-in')) return sendJson(response, {}, 401);
  const { answer, applies, location } = state.steps.shift() ?? { answer: 200 };
  const isWrite = getWrites ? state.writesAt.has(`http://${headers.host}${url}`) : method !== 'GET';
  if (isWrite) {
    state.answers.push(answer);
    if (ALWAYS_APPLIES.includes(answer) || ((applies || answer === 'cut') && MAY_APPLY.includes(answer)))
      state.applied++;
  }
  if (answer === 'reset') return response.socket.resetAndDestroy();
  if (answer === 'cut') return response.writeHead(200, { 'content-length': 9 }).write('{', () => response.destroy());
  if (answer === 'silence') return;
  if (answer === 'cancel') return state.cancelling.abort();
  if (answer === 'sign-in') return sendJson(response, {}, 303, { location: `/sign-in/${state.id}` });
  const targets = { same: '/things', moved: '/moved', elsewhere: elsewhere.origin, closed: closed.origin };
  const target = new URL(`${targets[location]}/${state.id}`, `http://${headers.host}`).href;
  if (isWrite && (answer === 307 || answer === 308)) state.writesAt.add(target);
  sendJson(response, { answer }, answer, answer >= 300 && answer < 400 ? { location: target } : {});
}

const api = await startLoopback(answerApi);
const elsewhere = await startLoopback(answerApi);
const issuer = await startLoopback((_, response) => {
  if (state.issuer === 'reset') return response.destroy();
  sendJson(response, state.issuer === 'up' ? { access_token: `token-${issuer.seen.length}` } : {});
});
const closed = await startLoopback();
closed.close();
afterAll(() => {
  for (const server of [api, elsewhere, issuer]) server.close();
});

const flows = { clientCredentials: { tokenUrl: issuer.origin, scopes: {} } };
const root = { components: { securitySchemes: { oauth: { type: 'oauth2', flows } } }, security: [{ oauth: [] }] };
const runCode = createThreadRunner();
const direct = createDirectTransport();

/** A silent server is ended by the call's own timer, which is long only where no step waits for it. */
async function callWrite({ method, preset, annotations, steps, hasCachedToken, issuer }, disclosure, name, args) {
  const id = crypto.randomUUID();
  const timeout = steps.some(({ answer }) => answer === 'silence') ? 0.25 : 30;
  const gatewayOf = async (settings) => {
    const { catalog } = await toolOf(
      { method, path: `/things/${id}`, 'x-mcp': { readOnlyHint: false }, root, settings },
      api.origin,
    );
    return { catalog, gateway: createGateway([{ catalog, transport: direct }], { runCode }) };
  };
  const client = { clientId: id, clientSecret: 'client-secret-1' };
  const caller = { credentials: (_, part) => client[part] };
  getWrites = method === 'get';
  state = stateOf(id);
  if (hasCachedToken) await (await gatewayOf({})).gateway.call('act', {}, caller);
  state = stateOf(id, steps, issuer);
  const { catalog, gateway } = await gatewayOf({ preset, annotations, disclosure, timeout, retries: 2 });
  const result = await gateway.call(name ?? catalog.tools[0].name, args(catalog.tools[0].name), caller, {
    signal: state.cancelling.signal,
  });
  return { result, text: textOf(result), isTimed: timeout < 1, ...state };
}

/** `succeeded` and `text` are what a model has to go by. */
function expectTrueAccount({ applied, answers, text, isTimed }, succeeded: boolean, write: string) {
  expect(applied, 'times applied').toBeLessThanOrEqual(1);
  expect([307, 308, 401], 'what allowed a second send').toEqual(expect.arrayContaining(answers.slice(0, -1)));
  const warns = text.includes('may have happened');
  const doubts = text.includes('may have led to a sign-in');
  if (text.includes('do not repeat')) expect(applied, `applied, given: ${text}`).toBe(1);
  if (!warns && !doubts) expect(applied, `applied, given: ${text}`).toBe(succeeded ? 1 : 0);
  if (text.includes('Nothing was sent')) expect(answers).toEqual([]);
  expect([succeeded, warns, text.includes('Nothing was sent')]).toEqual(
    ['done', 'unknown', 'not_sent'].map((status) => write === status),
  );
  // "Unknown" is always true, so it must not be said where the API was plain. On a busy machine, time may run out first.
  if (!(isTimed && text.includes('timed out'))) expect(warns).toBe(MAY_APPLY.includes(answers.at(-1)));
}

test('a listed tool sends a write at most once, and its account of it is true', async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(story, async (given) => {
      const call = await callWrite(given, 'all', undefined, () => ({}));
      const write = call.result._meta?.['toolwright/write'];
      expectTrueAccount(call, !call.result.isError, write);
      seen.add(write);
    }),
    { seed: 13, numRuns: 400 },
  );
  expect(seen).toEqual(new Set(['not_sent', 'done', 'refused', 'unknown']));
}, 120_000);

test('so does a script, even one that swallows the error', async () => {
  const script = (name) => ({ code: `return await tools['${name}']().then(() => 'done', (error) => error.write)` });
  await fc.assert(
    fc.asyncProperty(story, async (given) => {
      const call = await callWrite(given, 'code', 'run_code', script);
      // A cancelled script returns nothing, and its calls are listed.
      const write = /^"(\w+)"$/m.exec(call.text)?.[1] ?? /, write (\w+)/.exec(call.text)?.[1];
      if (call.cancelling.signal.aborted) return void expect([call.applied <= 1, write]).toEqual([true, 'unknown']);
      expectTrueAccount(call, write === 'done', write);
    }),
    { seed: 13, numRuns: 60 },
  );
}, 120_000);

test.each([true, false])('with annotations %s, call_read_tool refuses a GET that writes', async (annotations) => {
  const settings = { annotations, disclosure: 'search' };
  const { catalog } = await toolOf({ 'x-mcp': { readOnlyHint: false }, settings }, closed.origin);
  const result = await createGateway([{ catalog, transport: direct }]).call('call_read_tool', { name: 'act' });
  expect(textOf(result)).toContain('Use call_write_tool');
});
