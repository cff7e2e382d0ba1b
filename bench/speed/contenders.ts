import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { CLI, installed } from '../documents.ts';
import { scratchFolder } from './inputs.ts';
import { interleave, type Results, type Sample, US } from './measure.ts';
import { OPTIONS } from './options.ts';
import { finish } from './processes.ts';

/** Node's arguments for a script of ours. */
export function ours(args: string[], script = CLI): string[] {
  return [...(OPTIONS.profile ? ['--cpu-prof', '--cpu-prof-dir', OPTIONS.profile] : []), script, ...args];
}

/** The peers list every operation, so we do too. */
export function everyTool(baseUrl: string): string[] {
  return ['--base-url', baseUrl, '--disclosure', 'all', '--deprecated', 'keep'];
}

export function ivotoby(document: string, baseUrl: string): string[] {
  return [installed('@ivotoby/openapi-mcp-server/bin/mcp-server.js'), '-s', document, '-u', baseUrl];
}

/** Generating and compiling are not timed. esbuild compiles, since the server for GitHub fails `tsc`. */
async function generated(document: string, baseUrl: string): Promise<string[]> {
  const folder = scratchFolder();
  const generator = installed('openapi-mcp-generator/bin/openapi-mcp-generator.js');
  await finish([generator, '-i', document, '-o', folder, '-b', baseUrl, '--force']);
  const { code } = await transform(readFileSync(join(folder, 'src/index.ts'), 'utf8'), { loader: 'ts' });
  writeFileSync(join(folder, 'server.mjs'), code);
  return [join(folder, 'server.mjs')];
}

/** Node's arguments for each stdio server, or why there is none. */
export type Contenders = Record<string, string[] | Error>;

/** The generator's server never reads its document, so it is left out where reading is what is measured. */
export function readers(document: string, baseUrl: string): Contenders {
  return { [US]: ours(['serve', document, ...everyTool(baseUrl)]), ivotoby: ivotoby(document, baseUrl) };
}

export async function contenders(document: string, baseUrl: string): Promise<Contenders> {
  return {
    ...readers(document, baseUrl),
    generator: await generated(document, baseUrl).catch((error: Error) => error),
  };
}

export function race(servers: Contenders, run: (args: string[]) => Promise<Sample>): Promise<Results> {
  const runs = Object.entries(servers).map(([name, args]) => {
    return [name, () => (args instanceof Error ? Promise.reject(args) : run(args))];
  });
  return interleave(Object.fromEntries(runs));
}
