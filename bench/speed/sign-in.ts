import { person, signIn } from '../../e2e/support/sign-in.ts';
import { ours } from './contenders.ts';
import { scratchFile, scratchFolder } from './inputs.ts';
import { figureOf, interleave, median, type Sample, timed } from './measure.ts';
import { during, freePort, launch, listening } from './processes.ts';
import { list, report } from './report.ts';
import { callTool, overHttp, type Session } from './session.ts';
import type { Upstream } from './upstream.ts';

const WARM_UP_CALLS = 2000;
const TIMED_CALLS = 3000;
const API_KEY = 'a-key-for-the-benchmark';

function documentFor(url: string): string {
  const document = {
    openapi: '3.1.0',
    info: { title: 'Orders', version: '1' },
    servers: [{ url }],
    security: [{ key: [] }],
    paths: { '/order': { get: { operationId: 'getOrder', responses: { 200: { description: 'An order' } } } } },
    components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'x-key' } } },
  };
  return scratchFile('openapi.json', JSON.stringify(document));
}

/** One call at a time, to a server that has the key itself or to one that got it from a sign-in. */
async function latency(document: string, signsIn: boolean): Promise<Sample> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/mcp`;
  const server = launch(
    ours(['serve', document, '--http', '--port', String(port), ...(signsIn ? ['--sign-in'] : [])]),
    {
      TOOLWRIGHT_CREDENTIAL_KEY: API_KEY,
      TOOLWRIGHT_SIGN_IN_KEY: '5'.repeat(64),
      TOOLWRIGHT_DATA_DIR: scratchFolder(),
    },
  );
  async function measure(session: Session): Promise<Sample> {
    const call = () => callTool(session, 'getOrder', {});
    for (let count = 0; count < WARM_UP_CALLS; count++) await call();
    const [times, cpuBefore]: [number[], number] = [[], server.cpuMs()];
    while (times.length < TIMED_CALLS) times.push(await timed(call));
    return { ms: median(times), 'CPU ms': (server.cpuMs() - cpuBefore) / TIMED_CALLS };
  }
  return during(server, async () => {
    await listening(port, server);
    const app = signsIn ? await signIn(url, person({ '/key': API_KEY })) : undefined;
    return overHttp(url, measure, app?.kept.tokens.access_token);
  });
}

export async function signInCost({ url }: Upstream): Promise<void> {
  const document = documentFor(url);
  const results = await interleave({
    open: () => latency(document, false),
    'signed in': () => latency(document, true),
  });
  for (const figure of ['ms', 'CPU ms']) {
    const added = figureOf(results, 'signed in', figure) - figureOf(results, 'open', figure);
    report('Sign-in adds to a call', added, figure, { atMost: 1 });
    list(results, figure);
  }
}
