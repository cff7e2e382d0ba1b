import { isUtf8 } from 'node:buffer';
import { type CredentialLookup, Refusal } from '../call/outcome.ts';
import type { HttpRequest, Transport } from '../call/transport.ts';
import { requestText } from '../mcp/exchange.ts';
import { conceal } from '../network/conceal.ts';
import { wireHeaders } from '../network/exchange.ts';
import { shownRequest } from '../network/request-log.ts';

/** It stands where the token would, and is masked like one. */
const TOKEN_ANSWER = JSON.stringify({ access_token: 'stand-in-token-of-a-dry-run' });

const DRY = 'This is a dry run.';

/** A transport that sends nothing, and keeps the text of what it was given. */
export function createDryRun() {
  const [requests, tokenUrls] = [[] as string[], new Set<string>()];
  const transport: Transport = async (request, context) => {
    if (!context.operation) {
      tokenUrls.add(conceal(shownRequest(request, context).url));
      return {
        status: 200,
        headers: { 'set-cookie': 'session=stand-in-cookie-of-a-dry-run' },
        body: Buffer.from(TOKEN_ANSWER),
      };
    }
    const bytes = typeof request.body === 'string' ? Buffer.from(request.body) : request.body;
    const whole = { ...request, headers: wireHeaders(request, bytes), body: bytes && asUtf8(bytes) };
    const { body, ...head } = shownRequest(whole, context) as HttpRequest & { body?: string };
    requests.push(conceal(requestText({ ...head, body, bodyLength: body === undefined ? bytes?.length : undefined })));
    throw new Refusal(DRY);
  };
  return { transport, requests, tokenUrls, withoutRenewals };
}

/** The stand-in token must never be stored in place of a real one. */
function withoutRenewals(credentials: CredentialLookup): CredentialLookup {
  const offline: Transport = Object.assign(() => Promise.reject(new Refusal(DRY)), { offline: true as const });
  const stored: CredentialLookup['stored'] = (...key) => {
    const credential = credentials.stored?.(...key);
    return credential && { ...credential, read: () => credential.read(offline) };
  };
  const lookup: CredentialLookup = (...key) => credentials(...key);
  return Object.assign(lookup, credentials, { stored, refreshed: undefined });
}

function asUtf8(bytes: Uint8Array): string | undefined {
  return isUtf8(bytes) && !bytes.includes(0) ? Buffer.from(bytes).toString() : undefined;
}
