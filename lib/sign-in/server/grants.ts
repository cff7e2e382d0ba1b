/** A grant is one person's consent to one client, with their credentials. It is one record, so it ends all at once. */
import { LRUCache } from 'lru-cache';
import { own } from '../../base/json.ts';
import { Refusal, type StoredCredential } from '../../call/outcome.ts';
import { parseSession, type Session, SessionEnded, sessionCredential, sessionText } from '../session.ts';
import type { RecordStore } from '../store/record-store.ts';
import { type Ask, asksOf, isVouched, type Resource } from './resource.ts';
import type { Sealer } from './sealer.ts';

export const GRANT_DAYS = 30;

const VERSION = 1;
/** The oldest end first, so one account cannot fill the store. */
const MAX_GRANTS_OF_SUBJECT = 100;
const MAX_KEPT_CREDENTIALS = 10_000;
/** Some APIs answer 401 for a single operation that a good key may not use. */
const REFUSALS_IN_A_ROW = 3;
const NEXT_CALL = 'At the next call, the client will ask you to sign in again.';

export interface Grant {
  version: typeof VERSION;
  subject?: string;
  /** For the log. */
  clientName: string;
  /** The digest of the Resource's password at the time. */
  password: string;
  /** By an Ask's name. `via` is where it came from, and `session` is as `sessionText` writes it. */
  credentials: Record<string, { via: string; origins: string[]; scopes: string[]; session: string }>;
  /** How many refresh tokens it has had: 0 until its code is used. */
  generation: number;
  rotatedAt: number;
  expiresAt: number;
}

export type Grants = ReturnType<typeof createGrants>;

const viaOf = ({ method, client, signInOrigins }: Ask) =>
  method === 'key' ? method : [method, client.clientId, ...signInOrigins].join(' ');

export function credentialEntry(ask: Ask, session: Session): Grant['credentials'] {
  return { [ask.name]: { via: viaOf(ask), origins: ask.origins, scopes: ask.scopes, session: sessionText(session) } };
}

function isHeld(ask: Ask, { credentials }: Grant): boolean {
  const held = own(credentials, ask.name);
  return (
    held?.via === viaOf(ask) &&
    ask.origins.every((origin) => held.origins.includes(origin)) &&
    (!isVouched(ask) || ask.scopes.every((scope) => held.scopes.includes(scope)))
  );
}

export function createGrants(sealer: Sealer, store: RecordStore) {
  const grantKey = (id: string) => `grant/${sealer.digest(id)}`;
  const subjectKey = (realm: string, subject: string) => `subject/${sealer.digest(JSON.stringify([realm, subject]))}`;
  const kept = new LRUCache<string, ReturnType<typeof keep>>({
    maxSize: MAX_KEPT_CREDENTIALS,
    sizeCalculation: () => 1,
  });

  // A record's key is its audience, so it opens nowhere else.
  const get = async <T>(key: string) => sealer.open<T>('record', key, await store.get(key));
  const set = async (key: string, value: object, expiresAt: number) =>
    store.set(key, await sealer.seal('record', key, value), expiresAt);

  const read = (id: string) => get<Grant>(grantKey(id));
  const write = (id: string, grant: Grant) => set(grantKey(id), grant, grant.expiresAt);
  const locked = <T>(id: string, work: () => Promise<T>) => store.withLock(grantKey(id), work);
  const end = (id: string) => locked(id, () => store.delete(grantKey(id)));
  const passwordOf = ({ password = '' }: Resource) => password && sealer.digest(password);

  async function liveGrantsAt(key: string): Promise<string[]> {
    const live: string[] = [];
    for (const id of (await get<{ grants: string[] }>(key))?.grants ?? []) if (await read(id)) live.push(id);
    return live;
  }

  /** A grant's sessions, as the store that `sessionCredential` renews them in. It writes only under the lock. */
  function sessionsOf(id: string): RecordStore {
    return {
      get: async (name) => (await read(id))?.credentials[name]?.session,
      async set(name, session) {
        const grant = await read(id);
        const held = grant?.credentials[name];
        if (held) await write(id, { ...grant, credentials: { ...grant.credentials, [name]: { ...held, session } } });
      },
      delete: () => store.delete(grantKey(id)),
      withLock: (_, work) => locked(id, work),
    };
  }

  function keep(id: string, { name, client }: Ask, session: Session) {
    const credential = sessionCredential(sessionsOf(id), name, session, {
      advice: NEXT_CALL,
      client,
      onEnded: () => end(id),
    });
    return { credential, client, session, uses: 0, lastRefused: 0, refusals: 0 };
  }

  function keptFor(id: string, grant: Grant, ask: Ask) {
    const held = own(grant.credentials, ask.name);
    if (!held) return undefined;
    const key = `${id} ${ask.name}`;
    const known = kept.get(key);
    if (known?.client === ask.client) return known;
    const made = keep(id, ask, parseSession(held.session));
    kept.set(key, made);
    return made;
  }

  /** What cannot be renewed is over when the API refuses it. Without this, a mistyped key could never be replaced. */
  function endingWhenRefused(id: string, state: ReturnType<typeof keep>): StoredCredential {
    let verdict: 'refused' | 'dead' | undefined;
    return {
      origins: state.credential.origins,
      async read(transport) {
        const last = verdict;
        verdict = undefined;
        if (last === 'refused')
          throw new Refusal('The API refused your key. To enter another, sign in again from the client.');
        if (last === 'dead') {
          await end(id);
          throw new SessionEnded(`The API refused your credential. ${NEXT_CALL}`);
        }
        const use = ++state.uses;
        const forget = () => {
          state.refusals = state.lastRefused === use - 1 ? state.refusals + 1 : 1;
          state.lastRefused = use;
          verdict = state.session.oauth || use === 1 || state.refusals >= REFUSALS_IN_A_ROW ? 'dead' : 'refused';
        };
        return { ...(await state.credential.read(transport)), forget };
      },
    };
  }

  return {
    read,
    write,
    locked,
    end,
    /** For a holder of its lock. */
    remove: (id: string) => store.delete(grantKey(id)),
    blank(resource: Resource, clientName: string, expiresAt: number): Grant {
      const password = passwordOf(resource);
      return { version: VERSION, clientName, password, credentials: {}, generation: 0, rotatedAt: 0, expiresAt };
    },

    /** False once the resource asks for more than the person agreed to, or a token has expired for good. */
    serves(id: string, grant: Grant, resource: Resource): boolean {
      const isGood = (ask: Ask) => {
        const session = isHeld(ask, grant) ? keptFor(id, grant, ask)?.session : undefined;
        return !!session && (!!session.oauth?.renewal || Date.now() < (session.expiresAt ?? Number.POSITIVE_INFINITY));
      };
      return (
        grant.password === passwordOf(resource) &&
        resource.apis.map(asksOf).every((asks) => {
          const needed = asks.filter((ask) => isVouched(ask) || own(grant.credentials, ask.name));
          return asks.length === 0 || (needed.length > 0 && needed.every(isGood));
        })
      );
    },

    /** For one request. */
    credential(id: string, grant: Grant, ask: Ask): StoredCredential | undefined {
      const state = keptFor(id, grant, ask);
      return state && (state.session.oauth?.renewal ? state.credential : endingWhenRefused(id, state));
    },

    /** Lists a grant under its subject, where `revoke` finds it. */
    enrol(realm: string, subject: string, id: string): Promise<void> {
      const key = subjectKey(realm, subject);
      return store.withLock(key, async () => {
        const grants = [...new Set([...(await liveGrantsAt(key)), id])];
        for (const oldest of grants.splice(0, Math.max(0, grants.length - MAX_GRANTS_OF_SUBJECT))) await end(oldest);
        await set(key, { version: VERSION, grants }, Date.now() + (GRANT_DAYS + 1) * 86_400_000);
      });
    },

    /** Ends all grants of a subject, and gives their number. */
    revoke(realm: string, subject: string): Promise<number> {
      const key = subjectKey(realm, subject);
      return store.withLock(key, async () => {
        const grants = await liveGrantsAt(key);
        for (const id of grants) await end(id);
        await store.delete(key);
        return grants.length;
      });
    },
  };
}
