import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { own } from '../base/json.ts';
import { readPreparedList, servePrepared } from '../server/prepared-start.ts';
import type { Command } from './command.ts';
import { fail, runCommand } from './run-command.ts';

// An exported bundle's `server.mjs`: `serve`, with its config and `.env` found beside it from any directory.

const PROGRAM = 'node server.mjs';

/** Beside serving. Each takes the bundle's config without being told. */
const COMMANDS: Record<string, Partial<Command> & { load(): Promise<{ command: Command }> }> = {
  login: { usage: '[options]', examples: ['', '--flow device'], load: () => import('./login-command.ts') },
  logout: { usage: '[options]', examples: [''], load: () => import('./logout-command.ts') },
  revoke: { load: () => import('./revoke-command.ts') },
  lock: { usage: '[--force]', examples: [''], load: () => import('./lock-command.ts') },
};

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));

async function main(args: string[]): Promise<void> {
  if (existsSync(beside('.env'))) (await import('../node/env-file.ts')).loadEnvFile(beside('.env'), process.env);
  const config = beside('toolwright.yaml');
  const prepared = args.length === 0 && readPreparedList(beside);
  if (prepared)
    return servePrepared(prepared, async (log) => (await import('./serve-command.ts')).openConfig(config, log));

  const other = own(COMMANDS, args[0] ?? '');
  if (other) {
    const { command } = await other.load();
    const run: Command['run'] = ({ positionals, flags }) => command.run({ positionals, flags: { config, ...flags } });
    return runCommand(`${PROGRAM} ${args[0]}`, { ...command, ...other, run }, args.slice(1));
  }

  const { command: serve } = await import('./serve-command.ts');
  await runCommand(
    PROGRAM,
    {
      ...serve,
      usage: '[--http] [options]',
      summary:
        'Serves the toolwright.yaml beside this file over MCP, with credentials from the .env beside it or from `login`. `lock` accepts a change to it.',
      examples: ['', '--http --port 8080', '--sample', 'login'],
      run: ({ positionals, flags }) =>
        serve.run({ positionals, flags: { config: positionals.length === 0 ? config : undefined, ...flags } }),
    },
    args,
  );
}

main(process.argv.slice(2)).catch((error) => fail(PROGRAM, error));
