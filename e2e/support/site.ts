import { folderWith, startCli } from './cli.ts';

/** `toolwright playground` with its page, on a free port. `address` holds the launch token. */
export async function startSite(variables: Record<string, string> = {}) {
  const folder = folderWith();
  const env = { TOOLWRIGHT_DATA_DIR: folder.path, NEXT_TELEMETRY_DISABLED: '1', ...variables };
  const start = (port: string, more = {}) => startCli(['playground', '--port', port], { env: { ...env, ...more } });
  const ready = /Toolwright is at (\S+)\n/;
  let started = start('0');
  const [, address = ''] = await started.waitFor(ready);
  const { origin, port } = new URL(address);

  async function kill(): Promise<void> {
    started.child.kill('SIGKILL');
    await started.exited;
  }
  /** After `kill`: the same address and data. */
  async function restart(more: Record<string, string> = {}): Promise<void> {
    started = start(port, more);
    await started.waitFor(ready);
  }
  return { address, origin, kill, restart, stop: () => started.stop().finally(folder.remove) };
}

export type Site = Awaited<ReturnType<typeof startSite>>;
