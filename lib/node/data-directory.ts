import { homedir } from 'node:os';
import { join } from 'node:path';
import envPaths from 'env-paths';

/** Where Toolwright keeps this user's data. */
export function dataDirectory(env: Record<string, string | undefined>): string {
  return env.TOOLWRIGHT_DATA_DIR || envPaths('toolwright', { suffix: '' }).data;
}

/**
 * The same without `XDG_DATA_HOME`, which many MCP clients keep from their servers. A terminal and a server must find
 * the same sign-ins, and never each spend the same refresh token.
 */
export function credentialsDirectory(env: Record<string, string | undefined>): string {
  if (env.TOOLWRIGHT_DATA_DIR || ['darwin', 'win32'].includes(process.platform)) return dataDirectory(env);
  return join(homedir(), '.local', 'share', 'toolwright');
}
