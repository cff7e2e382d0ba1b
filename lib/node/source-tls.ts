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

const CONVERT = 'Convert a .p12 or .pfx file with `openssl pkcs12 -in FILE -out client.pem`.';

function certificateIn(bytes: Buffer, key: TlsKey) {
  try {
    return new (process.getBuiltinModule('node:crypto').X509Certificate)(bytes);
  } catch {
    throw problem(key, `The file holds no PEM certificate.${key === 'clientCertificate' ? ` ${CONVERT}` : ''}`);
  }
}

function readClient(config: SourceConfig, path: string): TlsOptions['client'] {
  const bytes = readFile('clientCertificate', path);
  const certificate = certificateIn(bytes, 'clientCertificate');
  const at = config.clientKey ? 'clientKey' : 'clientCertificate';
  const key = String(config.clientKey ? readFile(at, config.clientKey) : bytes);
  if (!key.includes('PRIVATE KEY-----')) {
    throw problem(at, "The file holds no PEM private key. Name the key's file in `clientKey`.");
  }
  const variable = sourceVariable('TOOLWRIGHT_CLIENT_KEY_PASSPHRASE', config);
  const passphrase = process.env[variable] ?? '';
  let isPair: boolean;
  try {
    isPair = certificate.checkPrivateKey(process.getBuiltinModule('node:crypto').createPrivateKey({ key, passphrase }));
  } catch {
    throw problem(
      at,
      key.includes('ENCRYPTED') ? `The key is encrypted. Set ${variable} to its passphrase.` : 'The key is damaged.',
    );
  }
  if (!isPair) throw problem(at, 'This is not the key of `clientCertificate`.');
  // The text keeps any intermediate certificates.
  return { cert: bytes.includes('-----BEGIN') ? String(bytes) : certificate.toString(), key, passphrase };
}

/** Whoever set a certificate takes the connection for a secure one. */
export function tlsFindings(tls: TlsOptions | undefined, catalog: Catalog): Diagnostic[] {
  const plain = tls ? catalog.servers().filter((url) => url.startsWith('http:')) : [];
  if (plain.length === 0) return [];
  const message = `No certificate is checked or presented at ${someOf(plain)}, which is plain HTTP. Set an https \`baseUrl\`.`;
  return [{ severity: 'warning', code: 'unused-certificate', message, pointer: '' }];
}

/**
 * Applies a source's certificates at its own origins. The API's `servers` must show the pinned certificate. The other
 * origins, which serve its document or its tokens, often have an ordinary one, so there either will do.
 */
export function withTls(
  transport: Transport,
  tls: TlsOptions,
  origins: readonly string[],
  servers: string[],
): Transport {
  const strict = new Set(servers.map((url) => parseWebUrl(url)?.origin));
  const byOrigin = new Map(
    origins.map((origin) => {
      const own = { ...tls, trustsAuthorities: !strict.has(origin) };
      return [origin, { own, anonymous: { ...own, client: undefined } }];
    }),
  );
  return (request, context) => {
    const options = byOrigin.get(parseWebUrl(splitUrl(request.url).origin)?.origin ?? '');
    // Like any credential, the client's certificate follows no redirect from another origin.
    return transport(request, { ...context, tls: context.leftOrigin ? options?.anonymous : options?.own });
  };
}
