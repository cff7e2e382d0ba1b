// Node's network and TLS errors, in words that say what to do.

import { TransportError } from '../call/transport.ts';

const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_UNTRUSTED/;
const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused; check that the server is running and the URL is right',
  ENOTFOUND: 'the name was not found in DNS',
  EAI_AGAIN: 'the name could not be looked up in DNS',
  ECONNRESET: 'the connection was closed before the response was complete',
  TRUNCATED: 'the body of the response stops before its end',
  EPIPE: 'the connection was closed while the request was being sent',
  ETIMEDOUT: 'the connection timed out',
  EHOSTUNREACH: 'there is no route to the host',
  ENETUNREACH: 'the network is unreachable',
};

/** What a server says when it gets no client certificate, or one that it does not take. */
const CLIENT_ALERT = /alert (certificate \w+|(bad|unsupported) certificate|unknown ca|access denied)/;
const USE_PIN =
  "to trust this one certificate, name its PEM file or SHA-256 fingerprint in the source's `pinnedCertificate` (--pinned-certificate)";
const USE_CLIENT_CERTIFICATE = "the source's `clientCertificate` and `clientKey` (--client-certificate, --client-key)";

function causeOf(code: string, message: string): string {
  const alert = CLIENT_ALERT.exec(message)?.[1];
  if (alert) return `it wants a client certificate that it trusts (${alert}); set or check ${USE_CLIENT_CERTIFICATE}`;
  // Before TLS 1.3, this is all that a server says of a missing one.
  if (message.includes('alert handshake failure')) {
    return `it refused the TLS handshake; if it wants a client certificate, set ${USE_CLIENT_CERTIFICATE}`;
  }
  if (UNTRUSTED.test(code)) {
    return `its TLS certificate is not trusted (${message}); for a private CA, name its PEM file in NODE_EXTRA_CA_CERTS; ${USE_PIN}`;
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `its TLS certificate names another host (${message.trim()}); call it by that name, or, ${USE_PIN}`;
  }
  if (code.includes('CERT')) return `its TLS certificate was refused (${message}); have it replaced, or, ${USE_PIN}`;
  if (code === 'EPROTO' || /^ERR_(SSL|TLS)/.test(code))
    return 'the TLS handshake failed; the server may speak plain HTTP';
  if (code.startsWith('HPE_')) return `the response is not valid HTTP (${message})`;
  if (/^(Z_|ERR__ERROR_)/.test(code)) return `the response could not be decompressed (${message})`;
  return CAUSES[code] ?? message;
}

/** `host` includes its port, and `sent` says whether the request may have left. */
export function networkError(error: NodeJS.ErrnoException, host: string, sent: boolean): TransportError {
  const code = typeof error.code === 'string' ? error.code : '';
  const message = `The request to ${host} failed: ${causeOf(code, error.message)}${code ? ` (${code})` : ''}.`;
  return new TransportError(message, { sent, retryable: code in CAUSES && code !== 'ENOTFOUND' });
}
