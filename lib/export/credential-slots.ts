import { oneLine } from '../base/wording.ts';
import {
  credentialFormat,
  credentialHeader,
  credentialParts,
  credentialPlace,
  credentialVariable,
  safestFirst,
  schemeDescription,
} from '../call/credential-names.ts';
import type { CredentialPart } from '../call/outcome.ts';
import { type Catalog, loginOf, type SecurityScheme } from '../mapping/catalog.ts';
import { serverName } from './server-name.ts';

/** Where one secret goes. Exports hold these names and never a value. */
export interface CredentialSlot {
  variable: string;
  header: string;
  /** Where a client finds it. All of a client's servers share one environment, so this names the API too. */
  clientVariable: string;
  /** What to enter, in our words alone. */
  kind: string;
  /** The scheme's name in the document, on one line. */
  scheme: string;
  /** Where it is sent, as in "Sent ...". */
  place: string;
  /** What the document says of the scheme, on one line. Only a scheme's first slot has it. */
  about: string;
}

/** Many documents leave their schemes out, GitHub's among them. */
export const NO_CREDENTIALS =
  'The document declares no credential. If the API needs one, name its kind in the `auth` setting.';

const PART_KINDS: Record<Exclude<CredentialPart, 'value'>, string> = {
  clientId: 'OAuth client id',
  clientSecret: 'OAuth client secret',
  privateKey: 'OAuth client private key',
  refreshToken: 'OAuth refresh token',
  username: 'User name',
  password: 'Password',
};

export function credentialSlots(catalog: Catalog): CredentialSlot[] {
  const slots = safestFirst(catalog.schemes(), (scheme) => [scheme]).flatMap((scheme) =>
    credentialParts(scheme).map((part) => ({
      variable: credentialVariable(scheme.name, part, catalog.settings.namespace),
      clientVariable: credentialVariable(scheme.name, part, catalog.settings.namespace ?? serverName(catalog)),
      // With the namespace, it means this API on a server with several too.
      header: credentialHeader(scheme.name, part, catalog.settings.namespace),
      kind: credentialKind(scheme, part),
      scheme: oneLine(scheme.name, 80),
      place:
        part === 'value' ? credentialPlace(scheme) : `in the request for a ${loginOf(scheme) ? 'session' : 'token'}`,
      about: part === 'value' ? schemeDescription(scheme) : '',
    })),
  );
  return [...new Map(slots.map((slot) => [slot.variable, slot])).values()];
}

function credentialKind(scheme: SecurityScheme, part: CredentialPart): string {
  if (part !== 'value') return PART_KINDS[part];
  switch (scheme.type) {
    case 'apiKey':
      return scheme.login ? 'Session cookies, as name=value; name=value' : 'API key';
    case 'http':
      return scheme.scheme === 'basic' ? `Login, as ${credentialFormat(scheme)}` : 'Token';
    case 'oauth':
      return 'OAuth access token';
    case 'aws':
      return `AWS keys, as ${credentialFormat(scheme)}`;
  }
}
