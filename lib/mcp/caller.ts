import type { CallFacts } from '../call/call-tool.ts';
import type { CallContext, Outcome } from '../call/outcome.ts';
import type { Transport } from '../call/transport.ts';
import type { Allows } from '../discovery/meta-call.ts';
import type { Catalog, Tool } from '../mapping/catalog.ts';
import type { Person, SignInOffer } from './person.ts';
import type { StartedCall } from './progress.ts';

/** Who is asking. */
export interface Caller extends Pick<CallContext, 'credentials'> {
  /** For the log and the rate limit: the person and the client that a token names, and where the request came from. */
  identity?: { subject?: string; client?: string; address?: string };
  /** Asked when there are no `credentials`. Those of an HTTP request differ by source. */
  credentialsFor?: (catalog: Catalog) => CallContext['credentials'];
  /** Whether it may see the whole requests of its calls, which hold the source's `headers` and `fixed` values. */
  seesRequests?: boolean;
  /** In place of the sources' own. */
  transport?: Transport;
  /** The caller's own headers that go to this API. */
  forward?: (catalog: Catalog) => Record<string, string> | undefined;
  /** Which tools exist for this caller. Lists are kept per function, so reuse it between requests. */
  allows?: Allows;
  /** The names of its HTTP request's headers in lower case, where those cost less than iterating `Headers`. */
  headerNames?: string[];
  /**
   * Answers the questions of `confirm` in place of an MCP client, as a terminal does. Undefined dismisses a question,
   * and `signal` withdraws it.
   */
  confirm?: (message: string, signal?: AbortSignal) => boolean | Promise<boolean | undefined>;
  /** Asked after a 401, a 403 or a refusal, if the client can open a URL. Once the person has signed in, the call is made again. */
  signIn?: (tool: Tool, outcome: Outcome) => Promise<SignInOffer | undefined>;
  /** Told of each call as it starts and of its questions, by an HTTP server that writes the event stream itself. */
  onCall?: (call: StartedCall) => void;
}

export interface CallOptions extends Pick<CallContext, 'signal' | 'traceHeaders'> {
  onOutcome?: (tool: Tool, outcome: Outcome, facts: CallFacts) => void;
  /** Asked at the start, and before each operation after the first. A text is the reason not to go on. */
  bar?: () => string | undefined;
  person?: Person;
  /** As the client gives it. */
  clientName?: string;
  /** Of the HTTP request. */
  headers?: Headers;
}

const CREDENTIAL_PREFIX = 'toolwright-credential-';

/** The API credentials in a request's headers, as one text. */
function offeredCredentials(headers: Headers | undefined, names?: string[]): string {
  let offered = '';
  for (const name of names ?? headers?.keys() ?? []) {
    const value = name.startsWith(CREDENTIAL_PREFIX) && headers?.get(name);
    if (value) offered += `${name}: ${value}\n`;
  }
  return offered;
}

/**
 * Tells callers apart for a limit: by subject, else by their own API credentials, else by address. It can hold a
 * secret, so it is never logged, and is hashed where it is kept.
 */
export function callerKey(identity: Caller['identity'], headers?: Headers, headerNames?: string[]): string {
  if (identity?.subject) return `subject ${identity.subject}`;
  return offeredCredentials(headers, headerNames) || `address ${identity?.address ?? ''}`;
}

/** Who may answer a question. The address is no part of it, since a hosted client's requests come from many. */
export function principalOf({ identity }: Caller, headers?: Headers): string {
  if (identity?.subject) return `subject ${identity.subject}`;
  return `${offeredCredentials(headers)}authorization: ${headers?.get('authorization') ?? ''}`;
}
