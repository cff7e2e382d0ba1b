import envPaths from 'env-paths';

/** Where Toolwright keeps this user's data. */
export function dataDirectory(env: Record<string, string | undefined>): string {
  return env.TOOLWRIGHT_DATA_DIR || envPaths('toolwright', { suffix: '' }).data;
}
