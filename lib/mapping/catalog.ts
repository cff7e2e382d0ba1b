import type { Json, JsonObject } from '../base/json.ts';
import type { Diagnostic, Document } from '../document/document.ts';
import type { Schema } from '../schema/keywords.ts';
import type { ResolvedSettings } from '../settings/resolve.ts';
import type { SettingsProblem } from '../settings/schema.ts';

export type { Schema };

export interface Operation {
  /** `GET /pets/{id}`, with the path as written: unique in its document. */
  key: string;
  method: string;
  /** With OpenAPI's placeholders. It may include a `?query` or `#fragment`. */
  path: string;
  /** The operationId, or the fallback name, before renames. */
  rawName: string;
  pointer: string;
  tags: string[];
  deprecated: boolean;
  /** Whether it only reads. Annotations, `readOnly`, roles, retries and a write's status all follow this. */
  safe: boolean;
  /** Absent when the method decides (RFC 9110 section 9.2.1). */
  classifiedBy?: 'setting' | 'hint';
  /** The Operation Object. */
  source: JsonObject;
  pathItem: JsonObject;
  pathItemPointer: string;
}

export interface ToolAnnotations {
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}

/** One entry of tools/list. */
export interface ToolDefinition {
  name: string;
  title?: string;
  description: string;
  inputSchema: Schema;
  outputSchema?: Schema;
  annotations?: ToolAnnotations;
  _meta?: Record<string, number>;
}

export type ParameterLocation = 'path' | 'query' | 'header' | 'cookie' | 'querystring';

export type ParameterValue =
  /** `fallback` is sent when the argument is absent. */
  | { from: 'argument'; argument: string; fallback?: Json }
  | { from: 'fixed'; value: Json }
  /** A fresh UUID per call: idempotency keys and request ids. */
  | { from: 'generated' };

export interface ParameterPlan {
  /** The name on the wire. */
  name: string;
  in: ParameterLocation;
  value: ParameterValue;
  /** The specification's styles, and `tabDelimited` for Swagger's `tsv`. Defaults are filled in. */
  style: string;
  explode: boolean;
  allowReserved: boolean;
  /** Set for a `content` parameter, which is serialised as this type instead of by style. */
  mediaType?: string;
  /** Whether a path value keeps its slashes. */
  multiSegment: boolean;
  /** Set for a path value that may be given percent-encoded already. */
  mayBeEncoded?: boolean;
  /** Set for a segment at the path's end that goes when its value is absent or empty. */
  optionalSegment?: boolean;
  /** The Parameter Object. */
  source: JsonObject;
}

/** A name that is not the caller's to set, in any spelling. */
export interface ReservedName {
  /** Nested names are dotted or bracketed. */
  name: string;
  /** A fixed value that the server does not send here, and that the caller may. */
  value?: Json;
  /** Set when the server sends the name: the keys on the way to it, which the caller may only share. */
  keys?: string[];
  /** Fields that the document declares as others, although their names are much the same. */
  lookalikes?: string[];
}

/** An operation's own entry for a field that its body does not declare: a mistake, or one that the document forgot. */
export interface UndeclaredField {
  entry: PinEntry;
  /** The entry for a declared field with much the same name. */
  meant?: string;
  /** Whether the object declares other fields, and whether it allows only those. */
  object: 'free-form' | 'open' | 'closed';
}

export interface BodyPlan {
  /** False when nothing is left to ask for: the body is then `fixedValue` or `fixedFields` alone. */
  listed: boolean;
  /** As declared; it may be a range such as `image/*`. */
  mediaType: string;
  /** `text` (XML too) takes a string and `binary` a file object. Any multipart string also takes a file object. */
  kind: 'json' | 'form' | 'multipart' | 'text' | 'binary';
  required: boolean;
  /** Where a PATCH takes two forms: the type under which a list goes, as the steps of a JSON Patch. */
  stepsType?: string;
  /** Whether `{}` is sent for an optional body that is absent. */
  defaultsToEmpty?: boolean;
  /** Whether the API lays the body over what it has, so that null clears a field. */
  merges?: boolean;
  /** The whole body, when `fixed` names `body`. */
  fixedValue?: Json;
  /** Fields laid over the argument. In a path, `[]` stands for each item of a list. */
  fixedFields: { path: string[]; value: Json }[];
  /** Fields that are left out of the schema and never sent: omitted ones and credentials. */
  omittedFields: string[][];
  /** What no field of the argument may be, declared or not. */
  reserved: ReservedName[];
  undeclared?: UndeclaredField[];
  /** The Media Type Object, with its `encoding` and examples. */
  source: JsonObject;
}

/** One way for a person to get a token. `startUrl` is the authorization URL, or the device authorization URL. */
export interface OAuthFlow {
  startUrl?: string;
  tokenUrl: string;
  refreshUrl?: string;
}

export type OAuthFlowName = 'browser' | 'device' | 'password';

/** OAuth 2 and OpenID Connect. A supplied token always works; the URLs are absolute. */
interface OAuthDetails {
  type: 'oauth';
  /** Where a call takes a client's secret or a refresh token. */
  tokenUrl?: string;
  refreshUrl?: string;
  clientCredentials: boolean;
  flows?: Partial<Record<OAuthFlowName, OAuthFlow>>;
  /** The provider's metadata (OpenID Connect Discovery or RFC 8414), which may name further flows. */
  discoveryUrl?: string;
}

/** The operation that starts a cookie session, by raw name or route, and its fields where they were named. */
export interface SessionLogin {
  operation: string;
  userField?: string;
  passwordField?: string;
}

export type OAuthScheme = Extract<SecurityScheme, { type: 'oauth' }>;

export type SecurityScheme = {
  name: string;
  description?: string;
} /** With `login`, it is the whole Cookie header, which that operation can fill. */ & (
  | { type: 'apiKey'; in: 'header' | 'query' | 'cookie'; parameter: string; login?: SessionLogin }
  /** `basic` and `bearer` are lower case. Any other scheme is spelt as the document has it. */
  | { type: 'http'; scheme: string }
  | OAuthDetails
  | { type: 'aws'; service?: string; region?: string }
);

export function loginOf(scheme: SecurityScheme): SessionLogin | undefined {
  return scheme.type === 'apiKey' ? scheme.login : undefined;
}

export interface SecurityRequirement {
  scheme: SecurityScheme;
  scopes: string[];
}

/**
 * Where an operation's requests go: an absolute URL with no final slash, or a message that says what to set.
 * When only the address is missing, samples use `standIn`.
 */
export type Server = { url: string } | { problem: string; standIn?: string };

/** What still holds for arguments that are not checked against the document. */
export interface Unchecked {
  /** The arguments that a call still needs: those of the path. */
  required: string[];
  /** What no undeclared name may be, beside those under `fixed` and `omit`: credentials, and parts of routes. */
  reserved: ReservedName[];
  /** False where the whole body is fixed or omitted, since many servers read the query as part of it. */
  takesUndeclared: boolean;
}

/** Which argument goes where. */
export interface CallPlan {
  /**
   * The whole input schema, which calls are validated against: an object with one property per argument.
   * It carries no `$defs`: `resolve` gives the target of each `$ref`.
   */
  schema: Schema;
  resolve(reference: string): Schema;
  /** Whether calls take read-only fields, a number for a string and one value for a list. */
  lenient?: boolean;
  /** Set under `validate: false`. */
  unchecked?: Unchecked;
  parameters: ParameterPlan[];
  body?: BodyPlan;
  /** What no key inside a parameter's value may be. */
  reserved: ReservedName[];
  /** The Accept header, and the argument that may choose another value. */
  accept: { default?: string; argument?: string };
  server: Server;
  /** Any one alternative will do, with all of its schemes. Empty when the operation takes no credential. */
  security: SecurityRequirement[][];
}

export interface Tool {
  name: string;
  catalog: Catalog;
  operation: Operation;
  pinned: boolean;
  /** Everything in the definition but its schemas, which cost far more. */
  summary(): Omit<ToolDefinition, 'inputSchema' | 'outputSchema'>;
  /** Self-contained and within the size budget, before any projection for `detail` or `client`. */
  definition(): ToolDefinition;
  plan(): CallPlan;
  /** The same tool under `validate: false`. */
  unchecked(): Tool;
  /** The entries of `fixed` and `omit`, strongest first, by whether they name one of this tool's inputs. */
  pins(): { applied: PinEntry[]; unapplied: PinEntry[]; fixed: FixedInput[] };
}

export interface SkippedOperation {
  operation: Operation;
  cause: 'filter' | 'read-only' | 'deprecated' | 'opted-out' | 'no-operation-id' | 'unsupported' | 'waiting';
  reason: string;
  /** Set where a lock withholds it. */
  reasons?: Waiting['reasons'];
}

/** A tool that has no name yet. */
export type Candidate = Pick<Tool, 'operation' | 'plan' | 'pins'>;

/** An operation that is withheld until it is accepted. */
export interface Waiting {
  operation: Operation;
  /** Each `text` is a clause. With `losesRestriction`, the settings still ask for something that no longer holds. */
  reasons: { text: string; losesRestriction?: boolean; wasExcluded?: boolean }[];
}

export interface Review {
  waiting: Waiting[];
  /** The names that tools keep. */
  names: Map<Operation, string>;
}

/** The operations as last reviewed. It is passed in, so that a start without one loads none of its code. */
export interface Lock {
  review(source: Pick<Catalog, 'document' | 'settings' | 'operations'>, tools: Candidate[]): Review;
  /** Whether the entry was there at the review, so that the lock holds what it did. Any other is a mistake. */
  wasReviewed(unmatched: Unmatched, catalog: Catalog): boolean;
}

/** Names are computed at once. Each method computes its result on first use and keeps it. */
export interface Catalog {
  document: Document;
  settings: ResolvedSettings;
  title: string;
  version: string;
  /** In document order, tools and skipped ones alike. */
  operations: Operation[];
  tools: Tool[];
  byName: ReadonlyMap<string, Tool>;
  skipped: SkippedOperation[];
  lock?: Lock;
  /** The schemes that some tool uses. */
  schemes(): SecurityScheme[];
  /** The URLs that the tools' paths are added to. */
  servers(): string[];
  /** Every origin that a tool or a call's token request may reach. A sign-in names its own. */
  origins(): string[];
  /** The restrictions that match nothing. With the Catalog before a reload, they say what was renamed. */
  unmatched(earlier?: Catalog): Unmatched[];
  /** What selection and naming found; it builds no schema. */
  earlyDiagnostics: Diagnostic[];
  /** All of them, which builds every tool. */
  diagnostics(): Diagnostic[];
}

export type Pin = { kind: 'fixed'; value: Json } | { kind: 'omit' };

/** One entry of `fixed` or `omit`. */
export interface PinEntry {
  key: string;
  pin: Pin;
  /** Set for this operation, not for the whole source. */
  specific: boolean;
}

/** An entry of `fixed`, with what the document says of the input that it sets. */
export interface FixedInput {
  key: string;
  value: Json;
  /** One for each branch of a union that declares it. Only a check needs them, so they are made on demand. */
  schemas(): Schema[];
  /** Whether the value is sent as JSON, where its type shows. */
  isJson: boolean;
}

/** A restriction that matches nothing. */
export interface Unmatched extends SettingsProblem {
  entry: string;
  /** What to write in its place, if something is likely. */
  successor?: string;
}
