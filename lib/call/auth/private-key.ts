import { importJWK, importPKCS8 } from 'jose';
import * as oauth from 'oauth4webapi';
import { filterValues, isObject, parseJson, textOf } from '../../base/json.ts';
import { Refusal } from '../outcome.ts';

/** A key rarely says which algorithm it is for, and each kind of key fits only one of these. */
const ALGORITHMS = ['RS256', 'ES256', 'ES384', 'ES512', 'Ed25519'];

/** Signs a client assertion (RFC 7523 section 2.2) with a key in PKCS #8, or with a JWK, which can also name it. */
export async function privateKeyJwt(text: string): Promise<oauth.ClientAuth> {
  const parsed = parseJson(text.trim());
  const jwk = isObject(parsed) ? parsed : undefined;
  // A variable or a header often holds its line breaks as `\n`, and a file may hold a certificate too.
  const pem =
    /-----BEGIN PRIVATE KEY-----[^-]+-----END PRIVATE KEY-----/.exec(text.replace(/\\[rn]/g, '\n'))?.[0] ?? '';
  for (const algorithm of jwk?.alg ? [String(jwk.alg)] : ALGORITHMS) {
    const key = await (jwk ? importJWK(jwk, algorithm) : importPKCS8(pem, algorithm)).catch(() => undefined);
    if (!key || key instanceof Uint8Array || key.type !== 'private') continue;
    // Entra finds the key by its certificate's thumbprint.
    const thumbprints = filterValues(jwk ?? {}, (_, name) => name.startsWith('x5t'));
    return oauth.PrivateKeyJwt(
      { key, kid: textOf(jwk?.kid) },
      { [oauth.modifyAssertion]: (header) => void Object.assign(header, thumbprints) },
    );
  }
  throw new Refusal(
    "The OAuth client's private key cannot be read. Give a private JWK, or the text of a file that starts with BEGIN PRIVATE KEY, which `openssl pkcs8 -topk8 -nocrypt` writes.",
  );
}
