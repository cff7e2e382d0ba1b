import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { readPreparedList, servePrepared } from '../server/prepared-start.ts';
import { fail, runCommand } from './run-command.ts';

// An exported bundle's `server.mjs`: `serve`, with its config and `.env` found beside it from any directory.

const PROGRAM = 'node server.mjs';

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));

async function main(args: string[]): Promise<void> {
  if (existsSync(beside('.env'))) (await import('../node/env-file.ts')).loadEnvFile(beside('.env'), process.env);
  const config = beside('toolwright.yaml');
  const prepared = args.length === 0 && readPreparedList(beside);
  if (prepared)
    return servePrepared(prepared, async (log) => (await import('./serve-command.ts')).openConfig(config, log));

  if (args[0] === 'lock') {
    const { command: lock } = await import('./lock-command.ts');
    const run: typeof lock.run = ({ positionals, flags }) => lock.run({ positionals, flags: { config, ...flags } });
    return runCommand(`${PROGRAM} lock`, { ...lock, usage: '[--force]', examples: [''], run }, args.slice(1));
  }

  const { command: serve } = await import('./serve-command.ts');
  await runCommand(
    PROGRAM,
    {
      ...serve,
      usage: '[--http] [options]',
      summary:
        'Serves the toolwright.yaml beside this file over MCP, with credentials from the .env beside it. `lock` accepts a change to it.',
      examples: ['', '--http --port 8080', '--sample'],
      run: ({ positionals, flags }) =>
        serve.run({ positionals, flags: { config: positionals.length === 0 ? config : undefined, ...flags } }),
    },
    args,
  );
}

main(process.argv.slice(2)).catch((error) => fail(PROGRAM, error));
