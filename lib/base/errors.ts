/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The command was called wrongly: exit 2. Any other error is exit 1. */
export class UsageError extends Error {
  override name = 'UsageError';
}
