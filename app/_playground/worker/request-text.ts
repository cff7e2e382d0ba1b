import { shellWord } from '../../../lib/export/quoting.ts';
import { type Exchange, requestText } from '../../../lib/mcp/exchange.ts';

export interface ShownRequest {
  tool: string;
  status?: number;
  write?: Exchange['write'];
  /** The request as HTTP text, with the whole URL. */
  http: string;
  curl: string;
}

export function showRequest({ tool, status, write, request }: Exchange): ShownRequest {
  const { method, url, body, bodyLength } = request;
  const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}`);
  // Without --globoff, curl reads brackets and braces in a URL as ranges.
  const curl = [
    `curl --globoff ${method === 'HEAD' ? '--head' : `-X ${shellWord(method)}`} ${shellWord(url)}`,
    ...headers.map((header) => `-H ${shellWord(header)}`),
    ...(bodyLength !== undefined
      ? ['--data-binary @body.bin']
      : body === undefined
        ? []
        : [`--data-raw ${shellWord(body)}`]),
  ].join(' \\\n  ');
  return { tool, status, write, http: requestText(request), curl };
}
