import * as z from 'zod';
import { messageOf, UsageError } from '../base/errors.ts';
import { drainAtEnd } from '../server/shutdown.ts';
import { type Command, refuseExtra } from './command.ts';
import { packageRoot } from './package-root.ts';
import { flagsOf, readFlags } from './schema-flags.ts';

/** Under the 30 s that orchestrators usually wait before they kill. */
const DRAIN_MS = 25_000;

const optionsSchema = z
  .object({
    port: z.int().min(0).max(65_535).describe('The port to listen on; 0 takes a free one. Default: PORT, or 3000.'),
    host: z.string().min(1).describe('The address to listen on. Default: 127.0.0.1.'),
    allowHost: z.array(z.string()).describe('A host that endpoints may call although its address is not public.'),
    apiOnly: z.boolean().describe('Serve /api and /mcp without the page.'),
    dev: z.boolean().describe('Compile the page on demand, for work on Toolwright itself.'),
  })
  .partial();
const flags = flagsOf(optionsSchema);

export const command: Command = {
  usage: '[options]',
  summary: 'Serves the playground: the page, hosted MCP endpoints and short links.',
  flags: { Options: { ...flags, allowHost: { description: '', ...flags.allowHost, value: 'HOST[:PORT]' } } },
  examples: ['--port 4000', '--allow-host localhost:8000', '--host 0.0.0.0'],
  async run(invocation) {
    refuseExtra(invocation.positionals);
    const given = { ...invocation.flags, port: invocation.flags.port ?? (process.env.PORT || '3000') };
    const { port = 0, host = '127.0.0.1', allowHost = [], apiOnly, dev } = readFlags(optionsSchema, given);
    if (apiOnly && dev) throw new UsageError('--dev compiles the page, which --api-only leaves out.');
    const { parseAllowedHost } = await import('../network/allowed-hosts.ts');
    try {
      for (const entry of allowHost) parseAllowedHost(entry);
    } catch (error) {
      throw new UsageError(messageOf(error));
    }
    const page = apiOnly ? undefined : { root: packageRoot(), dev: dev === true };
    const { startPlayground } = await import('../hosting/playground.ts');
    const playground = await startPlayground({ host, port, allowHosts: allowHost, page });
    const ending = drainAtEnd(playground, playground.log, DRAIN_MS);
    process.stdout.write(`Toolwright is at ${playground.address}\n`);
    return ending;
  },
};
