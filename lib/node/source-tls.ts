import { readFileSync } from 'node:fs';
import { messageOf } from '../base/errors.ts';
import { parseWebUrl, splitUrl } from '../base/url.ts';
import { someOf } from '../base/wording.ts';
import { sourceVariable } from '../call/credential-names.ts';
import type { TlsOptions, Transport } from '../call/transport.ts';
import { decodeText } from '../document/decode.ts';
import type { Diagnostic } from '../document/document.ts';
import type { Catalog } from '../mapping/catalog.ts';
import type { SourceConfig } from '../settings/config.ts';
import { SettingsError } from '../settings/schema.ts';

export const KEY_PASSPHRASE = 'TOOLWRIGHT_CLIENT_KEY_PASSPHRASE';

const TLS_KEYS = ['pinnedCertificate', 'clientCertificate', 'clientKey'] as const;
type TlsKey = (typeof TLS_KEYS)[number];

/** As browsers, Node and `openssl x509 -fingerprint -sha256` print it. */
function fingerprintIn(text: string): string | undefined {
  const digits = text.replace(/^sha-?256( fingerprint)?[:=]|[:\s]/gi, '');
  return /^[\da-f]{64}$/i.test(digits) ? digits.toUpperCase().replace(/..(?!$)/g, '$&:') : undefined;
}

/** The keys of this source that name a file. */
export function tlsFileKeys(config: SourceConfig): TlsKey[] {
  return TLS_KEYS.filter((key) => config[key] && !fingerprintIn(config[key]));
}

/** Reads a source's certificates, so that a bad file stops the load and not a later call. Throws SettingsError. */
export function readTls(config: SourceConfig): TlsOptions | undefined {
  const { pinnedCertificate, clientCertificate, clientKey } = config;
  if (!pinnedCertificate && !clientCertificate && !clientKey) return undefined;
  const pin =
    pinnedCertificate &&
    (fingerprintIn(pinnedCertificate) ??
      certificateIn(readFile('pinnedCertificate', pinnedCertificate), 'pinnedCertificate').fingerprint256);
  if (!clientCertificate && clientKey) throw problem('clientKey', 'A key needs its `clientCertificate`.');
  return { pin, client: clientCertificate ? readClient(config, clientCertificate) : undefined };
}

function problem(key: TlsKey, message: string): SettingsError {
  return new SettingsError([{ path: [key], message }]);
}

function readFile(key: TlsKey, path: string): Buffer {
  // Node's message would repeat a private key that was given in place of its path.
  if (path.includes('-----BEGIN')) throw problem(key, 'Expected the path of a file, not its text.');
  try {
    const bytes = readFileSync(path);
    // DER starts with this byte. PEM may have been saved as UTF-16, or with a byte order mark.
    return bytes[0] === 0x30 ? bytes : Buffer.from(decodeText(bytes));
  } catch (error) {
    const other = key === 'pinnedCertificate' ? ' Give a PEM file, or a SHA-256 fingerprint of 64 hex digits.' : '';
    throw problem(key, `Cannot read the file: ${messageOf(error)}.${other}`);
  }
}

/** Most starts need no crypto, so it is loaded on use. */
const crypto = () => process.getBuiltinModule('node:crypto');

const PEM_KEY = { type: 'pkcs8', format: 'pem' } as const;
const CONVERT = 'Convert a .p12 or .pfx file with `openssl pkcs12 -in FILE -out client.pem`.';

function certificateIn(bytes: Buffer | string, key: TlsKey) {
  try {
    return new (crypto().X509Certificate)(bytes);
  } catch {
    throw problem(key, `The file holds no PEM certificate.${key === 'clientCertificate' ? ` ${CONVERT}` : ''}`);
  }
}

function readKey(bytes: Buffer, at: TlsKey, config: SourceConfig) {
  const variable = sourceVariable(KEY_PASSPHRASE, config);
  const passphrase = process.env[variable] ?? '';
  const format = bytes.includes('PRIVATE KEY-----') ? 'pem' : 'der';
  // Unlike PEM, DER does not say which of these it is.
  for (const type of ['pkcs8', 'pkcs1', 'sec1'] as const) {
    try {
      return crypto().createPrivateKey({ key: bytes, passphrase, format, type });
    } catch {}
  }
  if (format === 'der') throw problem(at, "The file holds no private key. Name the key's file in `clientKey`.");
  if (!bytes.includes('ENCRYPTED')) throw problem(at, 'The key is damaged.');
  const remedy = passphrase ? `${variable} is not its passphrase.` : `Set ${variable} to its passphrase.`;
  throw problem(at, `The key is encrypted. ${remedy}`);
}

function readClient(config: SourceConfig, path: string): TlsOptions['client'] {
  const bytes = readFile('clientCertificate', path);
  const parts = String(bytes).match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [bytes];
  const chain = parts.map((part) => certificateIn(part, 'clientCertificate'));
  const at = config.clientKey ? 'clientKey' : 'clientCertificate';
  const key = readKey(config.clientKey ? readFile(at, config.clientKey) : bytes, at, config);
  // TLS wants the key's own certificate first, and some tools write the issuer's first.
  const own = chain.find((certificate) => certificate.checkPrivateKey(key));
  if (!own) throw problem(at, 'This is not the key of `clientCertificate`.');
  const client = { cert: [...new Set([own, ...chain])].join(''), key: String(key.export(PEM_KEY)) };
  try {
    process.getBuiltinModule('node:tls').createSecureContext(client);
  } catch (error) {
    const { reason = messageOf(error) } = error as { reason?: string };
    throw problem('clientCertificate', `TLS cannot use it (${reason}). Have a new one issued.`);
  }
  return client;
}

/** Warns of a certificate that is set for a plain HTTP server, where it protects nothing. */
export function tlsFindings(tls: TlsOptions | undefined, catalog: Catalog): Diagnostic[] {
  const plain = tls ? catalog.servers().filter((url) => url.startsWith('http:')) : [];
  if (plain.length === 0) return [];
  const message = `No certificate is checked or presented at ${someOf(plain)}, which is plain HTTP. Set an https \`baseUrl\`.`;
  return [{ severity: 'warning', code: 'unused-certificate', message, pointer: '' }];
}

/**
 * Applies a source's certificates at its own origins. The API's `servers` must show the pinned certificate. The other
 * origins, which serve its document or its tokens, often have an ordinary one, so there either will do.
 * A server that a reload has moved out of `origins` keeps the pin, and gets no client certificate.
 */
export function withTls(
  transport: Transport,
  tls: TlsOptions,
  origins: readonly string[],
  servers: string[],
): Transport {
  const strict = new Set(servers.flatMap((url) => parseWebUrl(url)?.origin ?? []));
  const byOrigin = new Map(
    [...origins, ...strict].map((origin) => {
      const anonymous = { pin: tls.pin, trustsAuthorities: !strict.has(origin) };
      return [origin, { anonymous, own: origins.includes(origin) ? { ...anonymous, client: tls.client } : anonymous }];
    }),
  );
  return (request, context) => {
    const options = byOrigin.get(parseWebUrl(splitUrl(request.url).origin)?.origin ?? '');
    // Like any credential, the client's certificate follows no redirect from another origin.
    return transport(request, { ...context, tls: context.leftOrigin ? options?.anonymous : options?.own });
  };
}
