import { request } from 'undici';
import { objectOf } from '../../lib/base/json.ts';
import { DOCUMENTS } from '../documents.ts';
import { ours } from './contenders.ts';
import { GITHUB_CALL, PETSTORE_CALL, readJson, scratchFolder } from './inputs.ts';
import { alone, figureOf, interleave, median, type Sample, timed } from './measure.ts';
import { during, freePort, launch, listening } from './processes.ts';
import { report } from './report.ts';
import { callTool, overHttp, toolAbout } from './session.ts';
import type { Upstream } from './upstream.ts';

const CALLS = 500;
const APIS = {
  Petstore: { document: DOCUMENTS.petstore, ...PETSTORE_CALL },
  GitHub: { document: DOCUMENTS.github, ...GITHUB_CALL },
};

type Endpoint = { name: string; path: string; tool: string; args: Record<string, string | number> };

export async function hosted(upstream: Upstream): Promise<void> {
  const data = scratchFolder();
  const endpoints: Endpoint[] = [];
  await withPlayground(data, upstream, async (origin) => {
    for (const [name, { document, about, args }] of Object.entries(APIS)) {
      const path = await createEndpoint(origin, name, document, upstream);
      endpoints.push({ name, path, args, tool: await overHttp(origin + path, (session) => toolAbout(session, about)) });
    }
    const runs = endpoints.map((endpoint) => [endpoint.name, () => addedLatency(origin, endpoint, upstream)]);
    const results = await interleave(Object.fromEntries(runs));
    for (const { name } of endpoints) {
      report(`Warm endpoint, added to a call at p50: ${name}`, figureOf(results, name, 'ms'), 'ms', { atMost: 5 });
    }
  });
  for (const { name, path, tool, args } of endpoints) {
    const firstCall = (origin: string) => timed(() => overHttp(origin + path, (it) => callTool(it, tool, args)));
    const { ms } = await alone(async () => ({ ms: await withPlayground(data, upstream, firstCall) }));
    report(`First call after a restart: ${name}`, ms, 'ms');
  }
}

async function withPlayground<T>(data: string, upstream: Upstream, use: (origin: string) => Promise<T>): Promise<T> {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const flags = ['--host', '127.0.0.1', '--port', String(port), '--allow-host', new URL(upstream.url).host];
  const server = launch(ours(['playground', '--api-only', ...flags]), {
    TOOLWRIGHT_DATA_DIR: data,
    TOOLWRIGHT_MAX_CALLS_PER_MINUTE: '1000000',
  });
  return during(server, async () => {
    await listening(port, server);
    await (await request(`${origin}/api/health`)).body.dump();
    return use(origin);
  });
}

async function createEndpoint(origin: string, name: string, document: string, upstream: Upstream): Promise<string> {
  const settings = { baseUrl: upstream.url, disclosure: 'all' };
  const body = JSON.stringify({ document: readJson(document), settings, upstream: 'live' });
  const started = performance.now();
  const headers = { 'content-type': 'application/json' };
  const response = await request(`${origin}/api/endpoints`, { method: 'POST', headers, body });
  const answer = objectOf(await response.body.json());
  if (response.statusCode !== 201) throw new Error(`No endpoint was made: ${answer.detail}`);
  report(`Creating an endpoint (one run): ${name}`, performance.now() - started, 'ms');
  return new URL(String(answer.url)).pathname;
}

/** One call at a time, in turn with a request straight to the upstream. */
function addedLatency(origin: string, { path, tool, args }: Endpoint, upstream: Upstream): Promise<Sample> {
  return overHttp(origin + path, async (session) => {
    const [through, direct]: [number[], number[]] = [[], []];
    for (let call = 0; call < CALLS; call++) {
      through.push(await timed(() => callTool(session, tool, args)));
      direct.push(await timed(async () => (await request(upstream.url)).body.text()));
    }
    return { ms: median(through) - median(direct) };
  });
}
