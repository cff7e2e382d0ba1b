import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import type { Transport } from '../call/transport.ts';
import { readSession, removeSession, type Session, SessionEnded, saveSession, sessionCredential } from './session.ts';
import { createFileStore } from './store/file-store.ts';
import type { RecordStore } from './store/record-store.ts';

const root = mkdtempSync(join(tmpdir(), 'toolwright-sessions-'));
afterAll(() => rmSync(root, { recursive: true, maxRetries: 3 }));

/** A session that is due, at a provider whose refresh tokens work once. */
async function setUp(changes: Partial<Session> = {}) {
  const place = mkdtempSync(join(root, 'case-'));
  const provider = { issued: 0, requests: 0, failure: undefined as [number, object] | undefined };
  const transport: Transport = async ({ body }) => {
    provider.requests++;
    const isLatest = new URLSearchParams(String(body)).get('refresh_token') === `refresh-${provider.issued}`;
    const issue = (count: number) => ({ access_token: `access-${count}`, refresh_token: `refresh-${count}` });
    const [status, answer] =
      provider.failure ?? (isLatest ? [200, issue(++provider.issued)] : [400, { error: 'invalid_grant' }]);
    return { status, headers: {}, body: Buffer.from(JSON.stringify(answer)) };
  };
  const session: Session = {
    origins: ['https://api.example.com'],
    value: 'access-0',
    expiresAt: 1,
    oauth: {
      provider: { tokenUrl: 'https://id.example.com/token' },
      client: { clientId: 'client' },
      scopes: [],
      renewAt: 0,
      renewal: { by: 'refreshToken', refreshToken: 'refresh-0' },
    },
    ...changes,
  };
  const store = createFileStore(place);
  await saveSession(store, 'key', session);
  const onEnded = vi.fn();
  const open = (over: RecordStore = createFileStore(place)) =>
    sessionCredential(over, 'key', session, { advice: 'Sign in.', onEnded });
  return { provider, transport, store, open, onEnded };
}

test('many calls in many processes spend a refresh token once, and the next one is stored', async () => {
  const { provider, transport, store, open } = await setUp();
  const reads = [open(), open(), open()].flatMap((one) => [one.read(transport), one.read(transport)]);
  for (const read of await Promise.all(reads))
    expect(read).toMatchObject({ value: 'access-1', secrets: ['refresh-1'] });
  expect(provider.requests).toBe(1);
  expect((await readSession(store, 'key'))?.oauth?.renewal).toMatchObject({ refreshToken: 'refresh-1' });
});

test('a fresh token needs neither the store nor the provider, and a late 401 for an old one renews nothing', async () => {
  const { provider, transport, store, open } = await setUp();
  const credential = open(store);
  expect((await credential.read(transport)).forget).toBeUndefined();
  const get = vi.spyOn(store, 'get');
  const [first, slow] = [await credential.read(transport), await credential.read(transport)];
  expect([get.mock.calls.length, provider.requests]).toEqual([0, 1]);
  first.forget?.();
  expect((await credential.read(transport)).value).toBe('access-2');
  slow.forget?.();
  expect((await credential.read(transport)).value).toBe('access-2');
});

test('an outage loses nothing, and a token that is still good serves through it', async () => {
  const expired = await setUp();
  expired.provider.failure = [503, {}];
  const credential = expired.open();
  await expect(credential.read(expired.transport)).rejects.toThrow(/HTTP 503. Try again later.$/);
  expired.provider.failure = undefined;
  expect((await credential.read(expired.transport)).value).toBe('access-1');
  expect(expired.onEnded).not.toHaveBeenCalled();

  const good = await setUp({ expiresAt: Date.now() + 3_600_000 });
  good.provider.failure = [503, {}];
  const served = good.open();
  for (const _ of [1, 2]) expect((await served.read(good.transport)).value).toBe('access-0');
  expect(good.provider.requests).toBe(1);
});

test('a renewal that the store failed to take is not used, and is stored at the next call', async () => {
  const { provider, transport, store, open } = await setUp();
  vi.spyOn(store, 'set').mockRejectedValueOnce(new Error('no space left'));
  const credential = open(store);
  await expect(credential.read(transport)).rejects.toThrow('could not be renewed: no space left');
  expect((await credential.read(transport)).value).toBe('access-1');
  expect([provider.requests, (await readSession(store, 'key'))?.value]).toEqual([1, 'access-1']);
});

test('a dead refresh token, an expiry with none, and a removal each say to sign in again', async () => {
  const [dead, expired, removed] = [await setUp(), await setUp({ oauth: undefined }), await setUp()];
  dead.provider.issued = 5;
  await removeSession(removed.store, 'key');
  for (const { open, transport, onEnded } of [dead, expired, removed]) {
    const error = await open()
      .read(transport)
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SessionEnded);
    expect(error.message).toMatch(/ Sign in\.$/);
    expect(onEnded).toHaveBeenCalledOnce();
  }
  expect([removed.provider.requests, await removed.store.get('key')]).toEqual([0, undefined]);
});

test('a transport that only makes samples renews nothing', async () => {
  const { provider, transport, open } = await setUp();
  await open().read(Object.assign(transport, { offline: true as const }));
  expect(provider.requests).toBe(0);
});
