import type { Callable } from '../worker/tool-detail.ts';

/** Stand-ins, so that a sample request shows where each credential goes. A real one is never needed for a sample. */
export function sampleCredentials({ credentials }: Callable): Record<string, string> {
  // Fill only a scheme's first credential, the secret itself. The others would start a token request.
  const firsts = credentials.filter((slot, index) => slot.scheme !== credentials[index - 1]?.scheme);
  return Object.fromEntries(firsts.map(({ header }) => [header, 'stand-in-id:stand-in-secret']));
}
