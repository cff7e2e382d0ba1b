/** Shows the scheme only for plain http, so that a person sees when a credential would go unencrypted. */
export function hostsOf(origins: readonly string[]): string {
  return origins.map((origin) => origin.replace(/^https:\/\//, '')).join(', ') || 'no server';
}
