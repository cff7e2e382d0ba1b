import type { Tool } from '../mapping/catalog.ts';
import type { HttpRequest, HttpResponse, Transport } from './transport.ts';
import type { WriteStatus } from './write-status.ts';

export type CredentialPart =
  'value' | 'clientId' | 'clientSecret' | 'privateKey' | 'refreshToken' | 'username' | 'password';

/** Where tokens come from. It is plain JSON and holds no secret, so it can be stored beside them. */
export interface OAuthProvider {
  tokenUrl: string;
  refreshUrl?: string;
  /** The authorization URL, or the device authorization URL. */
  startUrl?: string;
  revocationUrl?: string;
  /** Known only from discovery, as is `sendsIssuer`: that every callback names it (RFC 9207). */
  issuer?: string;
  sendsIssuer?: boolean;
  /** Which of `openid` and `offline_access` a sign-in has to add to its scopes. */
  protocolScopes?: string[];
  /** For naming the person: which of `profile` and `email` it knows, and where to ask. */
  profileScopes?: string[];
  userInfoUrl?: string;
  /** Set when it says that it does not take a client's secret as Basic. */
  secretInBody?: boolean;
  /** `audience` and `resource`, beside those in the token URL's query. */
  targets?: [name: string, value: string][];
}

/** The application that is registered with a provider. A public one has only an id. */
export interface OAuthClient {
  clientId?: string;
  clientSecret?: string;
  /** For `private_key_jwt`: PKCS #8 in PEM, or a JWK. */
  privateKey?: string;
}

export interface JwtExchange {
  kind: 'token-exchange' | 'jwt-bearer';
  jwt: string;
  /** The JWT's own end, in milliseconds since 1970. */
  expiresAt: number;
  /** Further fields of the token request. */
  parameters?: Record<string, string>;
}

export interface RefreshGrant {
  provider: OAuthProvider;
  client: OAuthClient;
  refreshToken: string;
}

/** What a person's sign-in left for one scheme. */
export interface StoredCredential {
  /** The only origins that may get it. */
  origins: readonly string[];
  /** The key or token, renewed first if it is due. Throws Refusal when the person has to sign in again. */
  read(transport: Transport): Promise<{
    value: string;
    /** Further texts to mask, such as the refresh token. */
    secrets?: string[];
    /** Present when a new value can be had: after it is called, `read` gives another. */
    forget?: () => void;
  }>;
}

export interface CredentialLookup {
  /** Finds one part of one scheme's credential. `namespace` is the source's. */
  (scheme: string, part: CredentialPart, namespace?: string): string | undefined;
  /** Where a person puts that part, such as `the header Toolwright-Credential-key`. */
  hint?: (scheme: string, part: CredentialPart, namespace?: string) => string;
  /** Why what the caller offered cannot be used. No call that takes a credential is then made. */
  problem?: string;
  /** Asked when the lookup itself has nothing for a scheme. */
  stored?: (scheme: string, tool: Tool) => StoredCredential | undefined;
  /** Keeps the tokens that follow from this lookup's refresh token, in place of this process's memory. */
  refreshed?: (grant: RefreshGrant) => Pick<StoredCredential, 'read'>;
  /** How to sign in, as a sentence for a call that lacks a credential. */
  signInAdvice?: (tool: Tool) => string | undefined;
  /** Whose credentials these are, for the log. */
  owner?: 'caller' | 'server';
  /** Who is calling, where that is known. Callers who share an account still get a session each. */
  subject?: string;
  /** The caller's JWT, which the lookup's OAuth client trades for a token. */
  exchange?: JwtExchange;
  /** Headers that say who is calling, in lower case. Throws Refusal when that cannot be said. */
  claimHeaders?: () => Record<string, string>;
  /** Set when a call that lacks its credential is refused, and not sent without. */
  required?: boolean;
}

export interface CallContext {
  transport: Transport;
  credentials?: CredentialLookup;
  /** The only origins that get a credential or a forwarded header; the catalog's own when absent. */
  origins?: readonly string[];
  /** The caller's own headers that the operator chose to pass on. They are treated as credentials. */
  forwardedHeaders?: Record<string, string>;
  /** Further texts to mask, such as a token that is part of the server's URL. */
  secrets?: readonly string[];
  /** Trace context. */
  traceHeaders?: Record<string, string>;
  /** Present when file arguments may be given as `{ path }`. */
  readFile?: (path: string) => Promise<Uint8Array>;
  /** Which tools this caller has: no path value may lead to the route of another. */
  allows?: (tool: Tool) => boolean;
  signal?: AbortSignal;
}

export type ResponseBody =
  | { kind: 'empty' }
  /** In `value`, integers that JavaScript cannot hold are strings. `isPlain` says that no number is that long. */
  | { kind: 'json'; text: string; value: unknown; isPlain?: boolean }
  /** `original` is what came, where that is not this text in UTF-8 and holds no credential. */
  | { kind: 'text'; text: string; original?: Uint8Array }
  | { kind: 'binary'; bytes: Uint8Array; mediaType: string };

export interface ResponseOutcome {
  kind: 'response';
  write?: WriteStatus;
  request: HttpRequest;
  status: number;
  /** Only those that a caller may see. */
  headers: Record<string, string>;
  body: ResponseBody;
  incomplete?: HttpResponse['incomplete'];
  /** Advice that goes before the body, such as which credential to set. */
  notes: string[];
  /** Set when `body` is what a `select` picked from the response's own. */
  selected?: { expression: string; from: ResponseBody };
  /** The path of the file that holds a body too large for a result. */
  savedAs?: string;
  /** How a good response differs from the tool's `outputSchema`. */
  nonconformance?: string;
}

/** What came of a call. Credentials are masked everywhere in it, and `write` is absent for a read. */
export type Outcome =
  /** Nothing was sent. `byDocument` is set when only the document's schema stood in the way. */
  | { kind: 'refused'; message: string; write?: WriteStatus; byDocument?: true }
  /** No response came. */
  | { kind: 'failed'; message: string; request: HttpRequest; write?: WriteStatus }
  | ResponseOutcome;

/** Whether the call did what was asked. For a write, the last status may be that of a page that it redirected to. */
export function succeeded(outcome: Outcome): boolean {
  return outcome.kind === 'response' && (outcome.write ? outcome.write === 'done' : outcome.status < 400);
}

export type ContentBlock =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType: string; blob: string } };

export type ToolResult = {
  content: ContentBlock[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
  _meta?: Record<string, unknown>;
};

/** In a result's `_meta`: the name of a tool whose call only the document refused. It is for people, not for the model. */
export const REFUSED_BY_DOCUMENT_KEY = 'toolwright/refusedByDocument';

/** Writes a large body to a new file, and gives its path. */
export type SaveFile = (content: Uint8Array | string, from: { url: string; mediaType?: string }) => Promise<string>;

export type Invoke = (tool: Tool, args: unknown) => Promise<Outcome>;

/** The call cannot be made as asked. The message is for the model, and nothing has been sent. */
export class Refusal extends Error {
  override name = 'Refusal';
}
