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

function causeOf(code: string, message: string): string {
  if (UNTRUSTED.test(code)) {
    return `its TLS certificate is not trusted (${message}); for a private CA, name its PEM file in NODE_EXTRA_CA_CERTS`;
  }
  if (code.includes('CERT')) return `its TLS certificate was refused (${message})`;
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
