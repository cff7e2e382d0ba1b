import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Command } from './command.ts';
import { runCommand } from './run-command.ts';
import { readPreparedList } from './serve/prepared-sources.ts';
import { command as serve, servePrepared } from './serve-command.ts';

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** An exported bundle's `server.mjs`: `serve`, with its config and `.env` found beside it from any directory. */
const command: Command = {
  ...serve,
  usage: '[--http] [options]',
  summary: 'Serves the toolwright.yaml beside this file over MCP, with credentials from the .env beside it.',
  examples: ['', '--http --port 8080', '--sample'],
  async run({ positionals, flags }) {
    if (existsSync(beside('.env'))) (await import('./env-file.ts')).loadEnvFile(beside('.env'), process.env);
    const config = positionals.length === 0 ? beside('toolwright.yaml') : undefined;
    const invocation = { positionals, flags: { config, ...flags } };
    const prepared = config && Object.keys(flags).length === 0 && readPreparedList(beside);
    return prepared ? servePrepared(invocation, prepared) : serve.run(invocation);
  },
};

void runCommand('node server.mjs', command, process.argv.slice(2));
