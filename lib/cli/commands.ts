import type { Command } from './command.ts';

/** Each is loaded when it is run, so that `serve` starts with none of the others. */
export const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  playground: () => import('./playground-command.ts'),
  tools: () => import('./tools-command.ts'),
  check: () => import('./check-command.ts'),
  diff: () => import('./diff-command.ts'),
  lock: () => import('./lock-command.ts'),
  update: () => import('./update-command.ts'),
  login: () => import('./login-command.ts'),
  logout: () => import('./logout-command.ts'),
  call: () => import('./call-command.ts'),
  serve: () => import('./serve-command.ts'),
  revoke: () => import('./revoke-command.ts'),
  export: () => import('./export-command.ts'),
};

export async function loadCommands(): Promise<Record<string, Command>> {
  const entries = Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).command]);
  return Object.fromEntries(await Promise.all(entries));
}
