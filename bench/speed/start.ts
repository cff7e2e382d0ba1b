import { join } from 'node:path';
import { stringify } from 'yaml';
import { installed } from '../documents.ts';
import { contenders, everyTool, ours, race, readers } from './contenders.ts';
import { COMPARED, multiplied, readJson, scratchFile, scratchFolder } from './inputs.ts';
import { type Sample, US } from './measure.ts';
import { finish } from './processes.ts';
import { compare, list } from './report.ts';
import { listTools, overStdio } from './session.ts';
import type { Upstream } from './upstream.ts';

/** From starting the process until the last page of tools/list has been parsed. */
export function startToList(args: string[]): Promise<Sample> {
  const started = performance.now();
  return overStdio(args, async (session, server) => {
    const tools = (await listTools(session)).length;
    return { ms: performance.now() - started, MB: server.peakMegabytes(), 'CPU ms': server.cpuMs(), tools };
  });
}

export async function start({ url }: Upstream): Promise<void> {
  for (const [name, document] of Object.entries(COMPARED)) {
    const servers = await contenders(document, url);
    const results = await race(servers, startToList);
    compare(`Start to tool list: ${name}`, results, 'ms', { atMost: name === 'GitHub' ? 0.65 : 0.5 });
    list(results, 'CPU ms');
    list(results, 'tools');
    compare(`Peak memory: ${name}`, results, 'MB', { atMost: 1 });
    if (name !== 'GitHub') continue;
    const out = scratchFolder();
    await finish(ours(['export', document, '--target', 'bundle', '--out', out, ...everyTool(url)]));
    const bundled = await race({ ...servers, [US]: ours([], join(out, 'server.mjs')) }, startToList);
    compare(`Start to tool list: ${name}'s bundle`, bundled, 'ms', { atMost: 0.5 });
    list(bundled, 'CPU ms');
  }
}

export async function formats({ url }: Upstream): Promise<void> {
  const swagger = installed('@readme/oas-examples/2.0/json/petstore.json');
  const asYaml = (path: string) => scratchFile('openapi.yaml', stringify(readJson(path)));
  const documents = {
    ...Object.fromEntries(Object.entries(COMPARED).map(([name, path]) => [`${name} as YAML`, asYaml(path)])),
    'Swagger 2.0 Petstore': swagger,
    'Swagger 2.0 Petstore x100': multiplied(swagger, 100),
  };
  for (const [name, document] of Object.entries(documents)) {
    const results = await race(readers(document, url), startToList);
    compare(`Start to tool list: ${name}`, results, 'ms');
    list(results, 'CPU ms');
    list(results, 'MB');
  }
}
