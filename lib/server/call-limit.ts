import { counted } from '../base/wording.ts';
import type { RecordingOptions } from '../mcp/call-records.ts';
import { createRateLimit } from '../network/rate-limit.ts';

/** A thousand a second, kept up for a minute. */
const DEFAULT_CALLS_A_MINUTE = 60_000;
const MAX_PLAIN_KEY_CHARS = 100;

/** Keys are kept for long, so one that holds a credential or is long is hashed. */
function keptForm(key: string): string {
  if (key.length <= MAX_PLAIN_KEY_CHARS && !key.includes('\n')) return key;
  // Loaded here, since a server on stdio has no such key.
  return process.getBuiltinModule('node:crypto').hash('sha256', key, 'base64');
}

/** The `rateLimit` option. Each process counts for itself. */
export function limitCalls(perMinute = DEFAULT_CALLS_A_MINUTE): RecordingOptions['limit'] {
  if (perMinute === 0) return undefined;
  const take = createRateLimit(perMinute, 60_000);
  return (key) => {
    const seconds = take(keptForm(key));
    if (seconds === 0) return undefined;
    return `This call was not made: a caller may make ${counted(perMinute, 'call')} a minute (the server's \`rateLimit\`). Try again in ${seconds} s.`;
  };
}
