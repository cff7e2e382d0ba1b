/**
 * The playground's HTTP API, as types only, so that the page can import it.
 * Bodies are `application/json`. An owner's token and the launch token travel as `Authorization: Bearer TOKEN`.
 */

import type { JsonObject } from '../base/json.ts';
import type { HttpResponse } from '../call/transport.ts';
import type { OverlayText } from '../document/overlay/overlay.ts';
import type { Settings } from '../settings/schema.ts';

export type { Problem, ProblemCode } from '../mcp/problem.ts';

export type Upstream = 'sample' | 'live';

/** `POST /api/endpoints` gives 201 CreatedEndpoint. `PUT /api/endpoints/:id` (owner) gives 200 EndpointInfo. */
export interface EndpointRequest {
  document: JsonObject;
  /** Applied once, on upload: the endpoint stores the corrected document. */
  overlays?: OverlayText[];
  settings?: Settings;
  upstream: Upstream;
  /** Callers sign in through MCP's authorization. It is fixed at creation, so a replacement may leave it out. */
  signIn?: boolean;
}

/** `GET /api/endpoints/:id` (owner). `DELETE` gives 204. */
export interface EndpointInfo {
  id: string;
  /** The MCP address, `.../mcp/:id`. `POST <url>/search` searches without a session. */
  url: string;
  upstream: Upstream;
  /** Fixed at creation: a live replacement that needs another origin gets 409 `origins-fixed`. */
  origins: string[];
  /** ISO 8601. Every use moves it on. */
  expiresAt: string;
  signIn?: SignInInfo;
}

/** `DELETE /api/endpoints/:id/sign-ins` (owner) signs everyone out. */
export interface SignInInfo {
  /** To register at each provider. */
  redirectUri: string;
  /** The schemes that take a browser. Until one has a client, people paste a token instead. */
  providers: { scheme: string; origins: string[]; hasClient: boolean }[];
}

/** `PUT /api/endpoints/:id/oauth-client` (owner) gives 200 EndpointInfo. It is stored encrypted, and never returned. */
export interface OAuthClientRequest {
  scheme: string;
  clientId: string;
  clientSecret?: string;
}

/** `GET /api/features`. */
export interface Features {
  signIn: boolean;
}

export interface CreatedEndpoint extends EndpointInfo {
  /** The owner's token. It is given once; the server keeps its hash. */
  token: string;
}

/** `POST /api/endpoints/:id/token-request` (owner) gives 200 RelayedAnswer. The URL is at a provider that the document names. */
export interface RelayRequest {
  method: 'GET' | 'POST';
  url: string;
  headers: { accept?: string; authorization?: string; 'content-type'?: string };
  body?: string;
}

/** What the provider answered, or why it did not. */
export type RelayedAnswer = (Pick<HttpResponse, 'status' | 'incomplete'> & { body: string }) | { failure: string };

/** `POST /api/shares` gives 201 CreatedShare. `GET /api/shares/:id` gives this back. `DELETE` (owner) gives 204. */
export interface Share {
  /** The editor's text, kept exactly unless a server's URL holds a credential. */
  document: string;
  overlays?: OverlayText[];
  /** The base of the document's relative servers. */
  location?: string;
  settings?: Settings;
  /** What the page had open, such as `{ tool, tab }`: up to 10 short strings. */
  view?: Record<string, string>;
}

export interface CreatedShare {
  id: string;
  /** The page, `.../s/:id`. */
  url: string;
  token: string;
  /** What was not stored because it looks like a credential, and how to supply it. */
  withheld?: string[];
}

/** `POST /api/import` gives 200 ImportedDocument. */
export interface ImportRequest {
  url: string;
}

export interface ImportedDocument {
  /** The file's own text, even with a syntax error; bundled JSON when it refers to other files. */
  document: string;
  /** Pass it to `loadDocument` as `location`, which makes relative servers absolute. */
  url: string;
}

/** `toolwright playground` prints `http://localhost:3000/?launch=TOKEN`. The token lasts until the server stops. */
export type LaunchParameter = 'launch';

/** `POST /api/hosts/check` (launch token) gives 200 BlockedHosts. It resolves names and connects to nothing. */
export interface HostCheckRequest {
  /** Origins or URLs, such as an endpoint's `origins` or a URL to import. */
  origins: string[];
}

export interface BlockedHosts {
  /** `host:port` of each origin that the egress guard would refuse, such as `localhost:8000`. */
  blocked: string[];
}

/** `POST /api/hosts/allow` (launch token) gives 204, and holds until the server stops. */
export interface AllowHostRequest {
  /** An entry of `blocked`. */
  host: string;
}
