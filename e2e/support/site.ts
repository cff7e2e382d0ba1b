import { folderWith, startCli } from './cli.ts';

/** `toolwright playground` with its page, on a free port. `address` holds the launch token. */
export async function startSite(variables: Record<string, string> = {}) {
  const folder = folderWith();
  const env = { TOOLWRIGHT_DATA_DIR: folder.path, NEXT_TELEMETRY_DISABLED: '1', ...variables };
  const started = startCli(['playground', '--port', '0'], { env });
  const [, address = ''] = await started.waitFor(/Toolwright is at (\S+)\n/);
  return { address, origin: new URL(address).origin, stop: () => started.stop().finally(folder.remove) };
}

export type Site = Awaited<ReturnType<typeof startSite>>;
