import { createHmac, hkdfSync } from 'node:crypto';
import { EncryptJWT, errors, jwtDecrypt } from 'jose';
import { LRUCache } from 'lru-cache';
import { UsageError } from '../../base/errors.ts';

export const SIGN_IN_KEY = 'TOOLWRIGHT_SIGN_IN_KEY';

const ALGORITHMS = { keyManagementAlgorithms: ['dir'], contentEncryptionAlgorithms: ['A256GCM'] };

/** Each has a key of its own, so that one kind never passes for another. */
type Kind = 'client' | 'consent' | 'flow' | 'code' | 'access' | 'refresh' | 'record' | 'secret';

export type Sealer = ReturnType<typeof createSealer>;

export function readSignInKey(env: Record<string, string | undefined>): Uint8Array {
  const text = env[SIGN_IN_KEY]?.trim() ?? '';
  if (/^[\da-f]{64}$/i.test(text)) return Buffer.from(text, 'hex');
  throw new UsageError(
    `Signing in needs ${SIGN_IN_KEY}: 64 hex digits, the same at each start and on each replica. Make them with \`openssl rand -hex 32\`.`,
  );
}

/** What each call opens again: its access token and its grant. Decrypting takes longer than the rest of a call. */
const opened = new LRUCache<string, { value: unknown; exp?: number }>({
  maxSize: 8 * 1024 * 1024,
  sizeCalculation: (_, key) => key.length,
});

/** Values that only a holder of the key can read or make, as encrypted JWTs. Changing "v1" voids all that are out. */
export function createSealer(key: Uint8Array) {
  const keyFor = (use: string) => new Uint8Array(hkdfSync('sha256', key, '', `toolwright sign-in v1 ${use}`, 32));
  const digestKey = keyFor('digest');
  const digest = (text: string) => createHmac('sha256', digestKey).update(text).digest('hex');
  const keyId = digest('');

  async function decrypt(kind: Kind, audience: string, text: string) {
    try {
      const { payload } = await jwtDecrypt(text, keyFor(kind), { audience, ...ALGORITHMS });
      return { value: payload.value, exp: payload.exp };
    } catch (error) {
      if (error instanceof errors.JOSEError || error instanceof TypeError) return undefined;
      throw error;
    }
  }

  return {
    /** A name for a text that does not give the text away, even a weak password. */
    digest,
    /** `expiresAt` is in milliseconds since 1970. */
    seal(kind: Kind, audience: string, value: unknown, expiresAt?: number): Promise<string> {
      const exp = expiresAt && Math.ceil(expiresAt / 1000);
      const jwt = new EncryptJWT({ value, aud: audience, exp });
      return jwt.setProtectedHeader({ alg: 'dir', enc: 'A256GCM' }).encrypt(keyFor(kind));
    },
    /** Undefined unless this key sealed it as this kind, for this audience, and it has not expired. Do not change it. */
    async open<T>(kind: Kind, audience: string, text: string | null | undefined): Promise<T | undefined> {
      if (!text) return undefined;
      const name = `${keyId} ${kind} ${audience.length} ${audience} ${text}`;
      const known = opened.get(name);
      const found = known ?? (await decrypt(kind, audience, text));
      if (!known && found && (kind === 'access' || kind === 'record')) opened.set(name, found);
      return found && (found.exp ?? Number.POSITIVE_INFINITY) * 1000 > Date.now() ? (found.value as T) : undefined;
    },
  };
}
