import { signInNeeds } from '../../../lib/call/auth/sign-in-needs.ts';
import { credentialHeader } from '../../../lib/call/credential-names.ts';
import type { OAuthScheme } from '../../../lib/mapping/catalog.ts';
import { session } from '../worker/session.ts';

export interface SignInOffer {
  scheme: OAuthScheme;
  /** The header that carries its token, and those of the fields for its OAuth client. */
  headers: { token: string; clientId: string; clientSecret: string };
  scopes: string[];
  /** The token URL, or else the metadata that names it. */
  providerUrl: string;
}

/** The schemes that a person can sign in to in a browser. */
export function signInOffers(): SignInOffer[] {
  const { catalog } = session();
  return signInNeeds(catalog).schemes.flatMap(({ scheme, scopes }) => {
    if (scheme.type !== 'oauth') return [];
    const providerUrl = scheme.flows?.browser?.tokenUrl ?? scheme.discoveryUrl;
    const [token = '', clientId = '', clientSecret = ''] = (['value', 'clientId', 'clientSecret'] as const).map(
      (part) => credentialHeader(scheme.name, part, catalog.settings.namespace),
    );
    return providerUrl ? { scheme, headers: { token, clientId, clientSecret }, scopes, providerUrl } : [];
  });
}

export function takesCredentials(): boolean {
  return session().catalog.schemes().length > 0;
}
