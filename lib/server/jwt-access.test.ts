import { SignJWT } from 'jose';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createKey } from '../../e2e/support/issuer.ts';
import { sendJson, startLoopback } from '../../e2e/support/loopback.ts';
import { createLog } from '../network/log.ts';
import { createJwtAccess } from './jwt-access.ts';

test('a token with no `kid` is tried against each key, and finds a new one', async () => {
  const [first, second, third] = await Promise.all([1, 2, 3].map(createKey));
  const keys = [first.jwk, second.jwk];
  const issuer = await startLoopback((_, response) => sendJson(response, { keys }));
  onTestFinished(issuer.close);
  const access = createJwtAccess({ jwksUrl: issuer.origin, issuer: 'i', audience: 'a' }, createLog());
  const verify = async ({ privateKey }, claims = {}) => {
    const token = new SignJWT({ iss: 'i', aud: 'a', sub: 'me', ...claims }).setExpirationTime('1m');
    return access.verify(await token.setProtectedHeader({ alg: 'ES256' }).sign(privateKey), issuer.origin);
  };
  for (const key of [first, second]) expect(await verify(key)).toMatchObject({ sub: 'me' });
  await expect(verify(second, { aud: 'b' })).rejects.toThrow(/Invalid token.*"aud"/);
  await expect(verify(third)).rejects.toThrow(/Invalid token: signature/);

  keys.push(third.jwk);
  await vi.waitFor(() => verify(third), 4000);
  expect(issuer.seen.length).toBeLessThan(5);
});
