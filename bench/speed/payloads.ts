import { randomBytes } from 'node:crypto';
import type { JsonObject } from '../../lib/base/json.ts';
import { contenders, everyTool, ours, race } from './contenders.ts';
import { COMPARED, scratchFile } from './inputs.ts';
import { reportGrowth } from './large.ts';
import { alone, interleave, type Sample, timed } from './measure.ts';
import { compare, report } from './report.ts';
import { callTool, overStdio, toolAbout } from './session.ts';
import type { Upstream } from './upstream.ts';

const MB = 1_000_000;
const responses = { 200: { description: 'Done.' } };
const file = { type: 'string', format: 'binary' };
const DOCUMENT = {
  openapi: '3.0.3',
  info: { title: 'Payloads', version: '1' },
  paths: {
    '/items/{bytes}': {
      get: {
        operationId: 'listItems',
        description: 'Lists items.',
        parameters: [{ name: 'bytes', in: 'path', required: true, schema: { type: 'integer' } }],
        responses,
      },
    },
    '/files': {
      post: {
        operationId: 'upload',
        description: 'Uploads a file.',
        requestBody: { content: { 'multipart/form-data': { schema: { type: 'object', properties: { file } } } } },
        responses,
      },
    },
  },
};

/** One call, after a small one has loaded whatever calls need. */
function oneCall(server: string[], about: string, args: JsonObject): Promise<Sample> {
  return overStdio(server, async (session, running) => {
    const name = await toolAbout(session, about);
    await callTool(session, await toolAbout(session, 'Lists items'), { bytes: 100 });
    return { ms: await timed(() => callTool(session, name, args)), MB: running.peakMegabytes() };
  });
}

export async function payloads(upstream: Upstream): Promise<void> {
  const document = scratchFile('openapi.json', JSON.stringify(DOCUMENT));
  const serve = ours(['serve', document, ...everyTool(upstream.url)]);
  const download = (server: string[], bytes: number) => oneCall(server, 'Lists items', { bytes });

  const results = await race(await contenders(document, upstream.url), (server) => download(server, 10 * MB));
  compare('A 10 MB response (we cut it; peers do not)', results, 'ms');
  const sizes = await interleave({ small: () => download(serve, MB), large: () => download(serve, 10 * MB) });
  reportGrowth('A 1 MB to a 10 MB response', sizes);

  for (const bytes of [MB / 10, 5 * MB]) {
    const body = { file: { base64: randomBytes(bytes).toString('base64'), filename: 'data.bin' } };
    const { ms } = await alone(() => oneCall(serve, 'Uploads a file', { body }));
    if (upstream.received() < bytes) throw new Error('The file did not arrive.');
    report(`Uploading ${bytes / MB} MB`, ms, 'ms');
  }
  for (const [name, path] of Object.entries(COMPARED)) await codeMode(name, path, upstream);
}

async function codeMode(name: string, document: string, { url }: Upstream): Promise<void> {
  const { first, next } = await alone(() =>
    overStdio(ours(['serve', document, '--base-url', url, '--disclosure', 'code']), async (session) => {
      const run = () => timed(() => callTool(session, 'run_code', { code: 'return 6 * 7' }, '42'));
      return { first: await run(), next: await run() };
    }),
  );
  report(`Code mode, first script: ${name}`, first, 'ms');
  report(`Code mode, next script: ${name}`, next, 'ms');
}
