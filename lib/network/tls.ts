import type { RequestOptions } from 'node:https';
import type { TLSSocket } from 'node:tls';
import type { TlsOptions } from '../call/transport.ts';
import type { Connection } from './exchange.ts';

/**
 * A pinned certificate need have no trusted issuer and may name any host, so `checkPeer` takes over from Node's check.
 * Every socket passes it, whether it is new, pooled or tunnelled.
 */
export function tlsConnection({ client, pin, trustsAuthorities }: TlsOptions): Connection & RequestOptions {
  if (!pin) return { ...client };
  const passed = new WeakSet<TLSSocket>();
  const checkPeer = (socket: TLSSocket) => {
    if (passed.has(socket) || (trustsAuthorities && socket.authorized)) return undefined;
    const found = socket.getPeerCertificate()?.fingerprint256;
    if (found !== pin) {
      return `its TLS certificate is not the pinned one (its SHA-256 fingerprint is ${found ?? 'unknown'}); if its owner has replaced it, update \`pinnedCertificate\``;
    }
    passed.add(socket);
    return undefined;
  };
  return { ...client, rejectUnauthorized: false, checkPeer };
}
