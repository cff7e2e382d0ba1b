import type { IncomingMessage } from 'node:http';
import type { Context } from 'hono';
import type { HttpError } from '../../mcp/problem.ts';
import type { Egress } from '../egress.ts';
import type { EndpointDirectory } from '../endpoint-directory.ts';
import type { Limits } from '../limits.ts';
import type { Quotas } from '../quotas.ts';
import type { SignIns } from '../sign-in.ts';
import type { Store } from '../store/store.ts';
import type { Lease } from '../transfer-budget.ts';
import type { Pool } from '../workers/pool.ts';

export interface Services {
  limits: Limits;
  publicUrl?: URL;
  /** Absent on a public server. */
  launchTokenHash?: string;
  store: Store;
  endpoints: EndpointDirectory;
  quotas: Quotas;
  pool: Pool;
  signIns: SignIns;
  egress: Egress;
}

/** What the server keeps for one request. Routes have it as `c.env`. */
export interface RequestState {
  incoming: IncomingMessage;
  /** The address that the request counts against. */
  client: string;
  /** Released when the answer has been sent. */
  lease: Lease;
  /** Runs once the connection has closed and `work` is over. */
  onClose(action: () => void): void;
  /** A call can outlive its connection, and counts against the quotas until it ends. */
  work?: Promise<Response>;
  /** For the log. */
  refusal?: HttpError;
}

export type AppEnv = { Bindings: RequestState };

/** Without a public URL it is the one that the client used, which has passed the Host check. */
export function addressOf(c: Context<AppEnv>, { publicUrl }: Services, path: string): string {
  return new URL(path, publicUrl ?? c.req.url).href;
}
