import { oncePer } from '../../../lib/base/once.ts';
import type { CodeRunner } from '../../../lib/discovery/code/protocol.ts';
import type { Catalog } from '../../../lib/mapping/catalog.ts';
import { createFetchHandler } from '../../../lib/mcp/fetch-handler.ts';
import { createGateway, type Gateway } from '../../../lib/mcp/gateway.ts';
import { createSampleTransport } from '../../../lib/samples/transport.ts';
import { CODE_MISSING } from '../state/outage.ts';
import { session } from './session.ts';

const runCode: CodeRunner = (onMessage) => {
  const worker = new Worker(new URL('./script-worker.ts', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }) => onMessage(data);
  worker.onerror = (event) => {
    // Unhandled, the error would be reported as a crash of the worker.
    event.preventDefault();
    // A script that could not be fetched gives no message.
    onMessage({ type: 'failed', message: event.message ?? CODE_MISSING });
  };
  return worker;
};

const handler = createFetchHandler();
const gatewaysOf = oncePer((_: Catalog) => new Map<number | undefined, Gateway>());

/** The same server as every other runtime has, answering from samples. */
export function previewGateway(catalog: Catalog, status?: number): Gateway {
  const gateways = gatewaysOf(catalog);
  const gateway =
    gateways.get(status) ??
    createGateway([{ catalog, transport: createSampleTransport(catalog, { status }) }], { runCode });
  gateways.set(status, gateway);
  return gateway;
}

export interface PlainRequest {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** One exchange of Streamable HTTP with the preview, as plain data. */
export async function askPreview(request: PlainRequest, gateway = previewGateway(session().catalog)) {
  const response = await handler.fetch(new Request('https://preview.invalid/mcp', request), gateway, {
    seesRequests: true,
    // A sample sends nothing, so there is nothing to approve.
    confirm: () => true,
  });
  return { status: response.status, headers: [...response.headers], body: (await response.text()) || null };
}
