import { DOCUMENTS } from '../documents.ts';
import { contenders, everyTool, ivotoby, ours, race } from './contenders.ts';
import { PETSTORE_CALL } from './inputs.ts';
import { interleave, type Sample, timed, US } from './measure.ts';
import { during, freePort, launch, listening } from './processes.ts';
import { compare } from './report.ts';
import { callTool, overHttp, overStdio, type Session, toolAbout } from './session.ts';
import type { Upstream } from './upstream.ts';

const AT_ONCE = 16;
const WARM_UP_CALLS = 3000;
const TIMED_CALLS = 6000;

async function throughput(session: Session): Promise<Sample> {
  const name = await toolAbout(session, PETSTORE_CALL.about);
  const makeCalls = (count: number) => {
    let left = count;
    const caller = async () => {
      while (left-- > 0) await callTool(session, name, PETSTORE_CALL.args);
    };
    return Promise.all(Array.from({ length: AT_ONCE }, caller));
  };
  await makeCalls(WARM_UP_CALLS);
  return { 'calls/s': (TIMED_CALLS * 1000) / (await timed(() => makeCalls(TIMED_CALLS))) };
}

async function httpThroughput(args: string[]): Promise<Sample> {
  const port = await freePort();
  const server = launch([...args, '--host', '127.0.0.1', '--port', String(port)]);
  return during(server, async () => {
    await listening(port, server);
    return overHttp(`http://127.0.0.1:${port}/mcp`, throughput);
  });
}

export async function calls({ url }: Upstream): Promise<void> {
  const { petstore } = DOCUMENTS;
  const stdio = await race(await contenders(petstore, url), (args) => overStdio(args, throughput));
  compare(`stdio, ${AT_ONCE} at once`, stdio, 'calls/s', { atLeast: 2 });
  // The generator's HTTP server listens on every interface and has no setting for that, so it is not started.
  const http = await interleave({
    [US]: () => httpThroughput(ours(['serve', petstore, ...everyTool(url), '--http'])),
    ivotoby: () => httpThroughput([...ivotoby(petstore, url), '--transport', 'http']),
  });
  compare(`HTTP, ${AT_ONCE} at once`, http, 'calls/s', { atLeast: 1.5 });
}
