import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { ClientTarget } from '../../../lib/export/targets.ts';
import { reread } from '../state/reread.ts';

export const CLIENTS: Record<ClientTarget, { label: string }> = {
  'claude-code': { label: 'Claude Code' },
  'claude-desktop': { label: 'Claude Desktop' },
  cursor: { label: 'Cursor' },
  vscode: { label: 'VS Code' },
  codex: { label: 'Codex' },
  gemini: { label: 'Gemini CLI' },
  windsurf: { label: 'Windsurf' },
};

/** People keep to one client, so the dialog opens on the last one. */
export const useClient = create<{ client: ClientTarget }>()(
  persist(() => ({ client: 'claude-code' as ClientTarget }), { name: 'toolwright-client', version: 1 }),
);

/** Where each API's bundle is on this machine, by project. */
export const useServerPaths = create<{ paths: Record<string, string> }>()(
  persist(() => ({ paths: {} }), { name: 'toolwright-server-paths', version: 1 }),
);

export function rememberPath(project: string, path: string): void {
  // Another tab may have stored a path since.
  void reread(useServerPaths);
  useServerPaths.setState(({ paths }) => ({ paths: { ...paths, [project]: path } }));
}
