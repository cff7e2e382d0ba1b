/** Plain http keeps its scheme: whoever sends a credential there should see it. */
export function hostsOf(origins: readonly string[]): string {
  return origins.map((origin) => origin.replace(/^https:\/\//, '')).join(', ') || 'no server';
}
