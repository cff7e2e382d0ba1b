import * as z from 'zod';
import { isHeaderName, isReservedHeader } from './reserved-headers.ts';
import { parseWith, refuseLongDecimal, type Settings, settingsSchema } from './schema.ts';

export const CONFIG_VERSION = 1;
/** The operations as last reviewed, beside the config. */
export const LOCK_FILE = 'toolwright.lock';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)$/;
const DURATION_HELP = 'Expected a duration from 100ms to 24d, such as 30s, 15m or 1h.';

export function millisecondsOf(duration: string): number {
  const [, amount, unit = ''] = DURATION.exec(duration) ?? [];
  return Number(amount) * (UNIT_MS[unit] ?? Number.NaN);
}

// Timers overflow after 24.8 days.
const duration = z
  .string(DURATION_HELP)
  .refine((text) => millisecondsOf(text) >= 100 && millisecondsOf(text) <= millisecondsOf('24d'), DURATION_HELP);

const webUrl = z.url({ protocol: /^https?$/, error: 'Expected an absolute http or https URL.' });

const hostNames = z.array(
  z.string().regex(/^(\*|[\w.-]+|\[[\da-fA-F:.]+\])$/, 'Expected a host name without a scheme, port or path.'),
);

const passedHeader = z
  .string()
  .refine(isHeaderName, 'This is not a valid header name.')
  .refine(
    (name) => !isReservedHeader(name) && !/^(authorization$|toolwright-|mcp-|content-)/i.test(name),
    'This header belongs to the connection with the caller and is never forwarded. Callers send their own API credentials as Toolwright-Credential-<scheme>.',
  );

const claimValue = z.union([z.string(), z.number(), z.boolean()]);

const roleSchema = z.strictObject({
  claims: z
    .record(z.string(), z.union([claimValue, z.array(claimValue).min(1)]))
    .describe('Every claim here must hold its value, or one of its values. `{}` matches every admitted caller.'),
  include: settingsSchema.shape.include.describe('The operations that this rule grants. Absent grants all.'),
  exclude: settingsSchema.shape.exclude.describe('Operations that this rule does not grant.'),
  readOnly: z.boolean().optional().describe('Grant only the operations that read.'),
});

/** What only an operator may say about one source. */
export const sourceOptionsSchema = z
  .strictObject({
    root: z.string().min(1).describe("The directory that `$ref`s may read. Default: the document's own."),
    reloadEvery: duration.describe('Read the document again this often, such as `15m`. A URL is asked with its ETag.'),
    pinnedCertificate: z
      .string()
      .min(1)
      .describe(
        'Trust only this certificate for the API, whatever host it names: a PEM file, or its SHA-256 fingerprint.',
      ),
    clientCertificate: z
      .string()
      .min(1)
      .describe('A PEM file with the certificate to present to the API (mutual TLS).'),
    clientKey: z.string().min(1).describe("A PEM file with that certificate's private key. Default: the same file."),
    forwardHeaders: z.array(passedHeader).describe("Names of the HTTP caller's headers to pass on to this API."),
    exchange: z
      .enum(['token-exchange', 'jwt-bearer'])
      .describe("Trade each caller's JWT for their own token at the API's token URL, by RFC 8693 or RFC 7523."),
    exchangeParameters: z
      .record(z.string().regex(/^[a-z_]+$/), z.string())
      .describe('Further fields of that request, such as `audience`, `scope` or `requested_token_use`.'),
    claimHeaders: z
      .record(passedHeader, z.string().min(1))
      .describe("Headers to send to this API, each with the claim of the caller's JWT that fills it."),
    requireCallerCredential: z.boolean().describe("Never use the server's own credential for an HTTP caller."),
    roles: z
      .array(roleSchema)
      .describe('Rules from JWT claims to operations. A caller gets what any matching rule grants.'),
  })
  .partial();

/** How `toolwright serve` runs. */
export const serverOptionsSchema = z
  .strictObject({
    http: z.boolean().describe('Serve Streamable HTTP at /mcp instead of stdio.'),
    host: z.string().min(1).describe('The address to listen on. Default: 127.0.0.1.'),
    port: z.int().min(0).max(65_535).describe('The port to listen on; 0 takes a free one. Default: 8080.'),
    publicUrl: webUrl.describe('The URL of /mcp as clients see it, when a proxy stands in front.'),
    allowedHosts: hostNames.describe('Further names accepted in the Host header; `*` is any.'),
    allowedOrigins: hostNames.describe('Host names of web pages that may call this server.'),
    allowUnauthenticated: z.boolean().describe('Listen beyond loopback with neither a token nor JWTs.'),
    jwksUrl: webUrl.describe('Admit JWTs signed by a key from this URL. Needs the issuer and the audience.'),
    issuer: z.string().min(1).describe('The `iss` that a JWT must have: the authorization server.'),
    audience: z.string().min(1).describe('The `aud` that a JWT must have.'),
    scopes: z.array(z.string().regex(/^[\x21\x23-\x5b\x5d-\x7e]+$/)).describe('Scopes that every JWT must have.'),
    signIn: z
      .boolean()
      .describe(
        "Lead each caller through MCP's authorization to their own API credential. Needs TOOLWRIGHT_SIGN_IN_KEY.",
      ),
    registeredClientsOnly: z
      .boolean()
      .describe(
        "With sign-in: fetch no app's metadata document, for a server that cannot reach the internet directly. Any app can still register.",
      ),
    rateLimit: z.int().min(0).describe('Calls a minute for each caller; 0 is no limit.'),
    logPathValues: z.boolean().describe("Add the values of a call's path parameters to its log line."),
    metrics: z.boolean().describe('Serve Prometheus metrics at /metrics.'),
    watch: z.boolean().describe('Reload when the config or a document changes on disk.'),
    files: z
      .string()
      .min(1)
      .describe(
        'Take file arguments as `{ path }` under this directory, and save large downloads there. Not over HTTP.',
      ),
    drainTimeout: duration.describe('How long calls in flight may take after SIGTERM. Default: 30s.'),
    logLevel: z
      .enum(['debug', 'info', 'warn', 'error'])
      .describe(
        '`debug` adds each HTTP request and its status; `warn` leaves out the line for each call. Default: info.',
      ),
  })
  .partial();

const sourceSchema = z.strictObject({
  document: z.string().min(1).describe('A file, relative to this config, or a URL. It may read environment variables.'),
  overlays: z
    .array(z.string().min(1))
    .optional()
    .describe('OpenAPI Overlays that correct the document, applied in turn: files, relative to this config.'),
  ...settingsSchema.shape,
  ...sourceOptionsSchema.shape,
});

/** `toolwright.yaml`: documents with their Settings, and what only an operator may set. */
export const configSchema = z.strictObject({
  version: z
    .literal(CONFIG_VERSION, `Expected \`version: ${CONFIG_VERSION}\`.`)
    .describe('The version of this format.'),
  sources: z.array(sourceSchema).min(1).describe('The APIs to serve.'),
  server: serverOptionsSchema.optional().describe('How `toolwright serve` runs.'),
});

export type Config = z.infer<typeof configSchema>;
export type SourceConfig = z.infer<typeof sourceSchema>;
export type ServerOptions = z.infer<typeof serverOptionsSchema>;
export type Role = z.infer<typeof roleSchema>;

/** Values that are text even when they look like numbers: `X-Version: 1.10`. */
export function isConfigText([, , ...keys]: string[], text: string): boolean {
  const [key = '', name = ''] = keys[0] === 'operations' ? keys.slice(2) : keys;
  // A parameter is text on the wire, while in a body a number is not a string.
  if (key === 'fixed' && !/^body(\.|$)/.test(name)) return true;
  if (key === 'fixed') refuseLongDecimal(keys, text);
  return ['headers', 'serverVariables', 'namespace', 'roles', 'pinnedCertificate', 'exchangeParameters'].includes(key);
}

export function parseConfig(value: unknown): Config {
  return parseWith(configSchema, value);
}

/** The part of a source that is safe to share. */
export function settingsOf(source: SourceConfig): Settings {
  return Object.fromEntries(Object.entries(source).filter(([key]) => key in settingsSchema.shape));
}
