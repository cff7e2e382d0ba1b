import type { Dialect, RawBuilder } from 'kysely';
import type { Upstream } from '../api-types.ts';
import type { Lane } from '../workers/protocol.ts';

/** Times are milliseconds since 1970. `size` is what a row counts against the storage limit. */
export interface Tables {
  endpoints: {
    id: string;
    token_hash: string;
    revision: string;
    upstream: Upstream;
    /** A JSON list. */
    origins: string;
    lane: Lane;
    used_at: number;
    size: number;
    /** Null once the endpoint has expired: the row stays, so that its URL can say so. */
    content: Uint8Array | null;
    /** SignInTerms as JSON, if callers sign in. */
    sign_in: string | null;
    /** The owner's OAuth clients by scheme, encrypted. */
    oauth_clients: string | null;
  };
  shares: { id: string; token_hash: string; created_at: number; size: number; content: Uint8Array };
  counters: { key: string; used: number; ends_at: number };
  /** What an endpoint's authorization server keeps, such as its callers' grants. */
  records: { endpoint_id: string; key: string; value: string; size: number; expires_at: number | null };
  locks: { key: string; holder: string; expires_at: number };
}

/** All that differs between SQLite and PostgreSQL. */
export interface Engine {
  dialect: Dialect;
  bytesType: 'blob' | 'bytea';
  /** The first statement of a transaction that must run alone, across every replica. */
  lock: RawBuilder<unknown>;
}
