import { memoize } from '../../base/once.ts';
import { environmentCredentials } from '../../call/credential-names.ts';
import type { CredentialLookup, RefreshGrant } from '../../call/outcome.ts';

/** The environment's credentials, with the successors of its refresh tokens kept on disk. It holds no `login`. */
export function serverCredentials(): CredentialLookup {
  // Each read of `process.env` is a call into the system.
  return Object.assign(environmentCredentials({ ...process.env }), { refreshed });
}

/** One for each grant in the process, however many reloads make a new lookup. */
const credentialFor = memoize(async (grant) =>
  (await import('./rotated-tokens.ts')).rotatingCredential(JSON.parse(grant)),
);

function refreshed(grant: RefreshGrant): ReturnType<NonNullable<CredentialLookup['refreshed']>> {
  const credential = credentialFor(JSON.stringify(grant));
  return { read: async (transport) => (await credential).read(transport) };
}
