// A wrong base URL or a missing sign-in often ends at the service's web interface, which answers 200 to anything.

import { objectOf } from '../../base/json.ts';
import { essence, isJsonType } from '../../base/media-type.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { responsesOf } from '../../mapping/operations.ts';
import type { HttpResponse } from '../transport.ts';

const PAGE_START = /^\s*(<!--[^>]*>\s*)?<(!doctype html|html)[\s>]/i;

/** Whether a 200 is a whole HTML page, from an operation that declares JSON, or that was redirected and declares nothing. */
export function isUnexpectedPage(tool: Tool, { status, headers, body }: HttpResponse, wasRedirected: boolean): boolean {
  if (status !== 200 || essence(headers['content-type'] ?? '') !== 'text/html') return false;
  if (!PAGE_START.test(new TextDecoder().decode(body.subarray(0, 1024)))) return false;
  const responses = responsesOf(tool.catalog.document, tool.operation);
  const types = responses.flatMap(({ value }) => Object.keys(objectOf(value.content)));
  return types.every(isJsonType) && (types.length > 0 || wasRedirected);
}
