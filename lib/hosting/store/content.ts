import { constants, gunzipSync, gzipSync } from 'node:zlib';
import { HttpError } from '../../mcp/problem.ts';
import type { Api } from '../../sign-in/server/resource.ts';
import type { EndpointRequest, Share } from '../api-types.ts';

/** The first byte of a `content` column. Both versions go on with gzipped JSON. Version 2 is for a share with overlays,
 * which a server that does not know them must not hand out without. */
const VERSIONS = [1, 2];

/** An endpoint's document is stored as loaded, so that a cold start only parses it. */
export function packContent(value: EndpointRequest | Share): { content: Uint8Array; jsonLength: number } {
  const json = JSON.stringify(value);
  const content = Buffer.concat([Buffer.of(value.overlays ? 2 : 1), gzipSync(json, { level: constants.Z_BEST_SPEED })]);
  return { content, jsonLength: json.length };
}

export function gzippedJson(content: Uint8Array): Uint8Array {
  if (VERSIONS.includes(content[0] ?? 0)) return content.subarray(1);
  throw newerFormat(content[0]);
}

export function unpackEndpoint(content: Uint8Array): { endpoint: EndpointRequest; jsonLength: number } {
  const json = gunzipSync(gzippedJson(content), { chunkSize: 256 * 1024 }).toString();
  return { endpoint: JSON.parse(json), jsonLength: json.length };
}

/** What an endpoint asks of those who sign in. A worker reads it from the document, for the main process. */
export interface SignInTerms {
  version: 1;
  api: Api;
  /** Those of the first revision, which every later one stays within. */
  providerOrigins: string[];
}

export function readSignInTerms(text: string): SignInTerms {
  const terms: SignInTerms = JSON.parse(text);
  if (terms.version === 1) return terms;
  throw newerFormat(terms.version);
}

function newerFormat(version: number | undefined): HttpError {
  return new HttpError(
    'unavailable',
    `This was stored in format ${version} by a newer Toolwright. Upgrade the server.`,
  );
}
