import type { Transport } from '../call/transport.ts';
import type { Flag } from '../cli/command.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { createGateway, type Gateway, type GatewayOptions, type Source } from '../mcp/gateway.ts';
import { createThreadRunner } from '../sandbox/thread-runner.ts';
import { createFileReader } from './file-arguments.ts';

export const SAMPLE_FLAG: Flag = { description: "Answer from the document's examples and schemas; nothing is sent." };

export interface NodeGatewayOptions extends Pick<GatewayOptions, 'aroundCall'> {
  sample?: boolean;
  /** The directory of `{ path }` file arguments. */
  files?: string;
}

/** The direct network, loaded at the first request and shared by every source and reload. */
export const network = lazyTransport(async () => {
  const [{ createDirectTransport }, { withBudget }, { withDemo }] = await Promise.all([
    import('../network/http-transport.ts'),
    import('../network/budgeted-transport.ts'),
    import('../samples/demo/transport.ts'),
  ]);
  return withDemo(withBudget(createDirectTransport()));
});

const runCode = createThreadRunner();

export function createNodeGateway(
  sources: Omit<Source, 'transport'>[],
  { sample, files, aroundCall }: NodeGatewayOptions = {},
): Gateway {
  const readFile = files === undefined ? undefined : createFileReader(files);
  return createGateway(
    sources.map(({ catalog, origins }) => ({ catalog, origins, transport: sample ? samples(catalog) : network })),
    { runCode, readFile, aroundCall },
  );
}

function samples(catalog: Catalog): Transport {
  const load = async () => (await import('../samples/transport.ts')).createSampleTransport(catalog);
  return Object.assign(lazyTransport(load), { offline: true as const });
}

function lazyTransport(load: () => Promise<Transport>): Transport {
  let loading: Promise<Transport> | undefined;
  return async (request, context) => {
    loading ??= load();
    return (await loading)(request, context);
  };
}
