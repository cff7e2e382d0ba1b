import { realpathSync, statSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { MAX_UPLOAD_BYTES } from '../call/arguments/file-argument.ts';
import type { TlsOptions, Transport } from '../call/transport.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { createGateway, type Gateway, type GatewayOptions, type Source } from '../mcp/gateway.ts';
import { conceal, hidesAnything } from '../network/conceal.ts';
import { createThreadRunner } from '../sandbox/thread-runner.ts';
import { expandedSecrets } from './config-variables.ts';
import { lazyTransport, network } from './network.ts';
import { checkWithin } from './read-document.ts';
import { withTls } from './source-tls.ts';

interface NodeGatewayOptions {
  sample?: boolean;
  /** The directory of `{ path }` file arguments, and of large downloads. */
  files?: string;
}

type NodeSource = Omit<Source, 'transport'> & { tls?: TlsOptions };

const runCode = createThreadRunner();

export function createNodeGateway(sources: NodeSource[], { sample, files }: NodeGatewayOptions = {}): Gateway {
  const readFile = files === undefined ? undefined : createFileReader(files);
  const saveFile: GatewayOptions['saveFile'] =
    files === undefined
      ? undefined
      : async (...file) => (await import('./downloads.ts')).saveDownload(resolve(files), ...file);
  return createGateway(
    sources.map((source) => ({
      catalog: source.catalog,
      origins: source.origins,
      transport: sample ? samples(source.catalog) : networkFor(source),
    })),
    {
      runCode,
      readFile,
      saveFile,
      secrets: expandedSecrets.size > 0 ? [...expandedSecrets] : undefined,
      conceal,
      aroundCall: hidesAnything() ? concealing : undefined,
    },
  );
}

/** Keeps what a config's variables put in a URL out of our own words about a call. */
const concealing: GatewayOptions['aroundCall'] = async (_, run) => {
  const outcome = await run();
  if (outcome.kind === 'refused') return { ...outcome, message: conceal(outcome.message) };
  const request = { ...outcome.request, url: conceal(outcome.request.url) };
  if (outcome.kind === 'failed') return { ...outcome, request, message: conceal(outcome.message) };
  return { ...outcome, request, notes: outcome.notes.map(conceal) };
};

export function networkFor({ catalog, origins, tls }: NodeSource): Transport {
  return tls ? withTls(network, tls, origins ?? catalog.origins(), catalog.servers()) : network;
}

function samples(catalog: Catalog): Transport {
  const load = async () => (await import('../samples/transport.ts')).createSampleTransport(catalog);
  return Object.assign(lazyTransport(load), { offline: true as const });
}

/** Reads the `{ path }` of a file argument. A model chooses it, so it stays under one directory, by real path. */
function createFileReader(directory: string): (path: string) => Promise<Uint8Array> {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`--files: ${directory} is not a directory.`);
  }
  const root = realpathSync(directory);

  return async (path) => {
    // One answer for all that cannot be read, so that it tells nothing of files elsewhere.
    const refusal = new Error(`There is no file "${path}" under ${root}. Hidden files and other places are not read.`);
    const real = await realpath(resolve(root, path))
      .then((found) => checkWithin(found, root))
      .catch(() => Promise.reject(refusal));
    const stats = await stat(real);
    if (!stats.isFile()) throw refusal;
    if (stats.size > MAX_UPLOAD_BYTES) {
      throw new Error(`"${path}" has ${stats.size} bytes; an upload takes at most ${MAX_UPLOAD_BYTES}.`);
    }
    return readFile(real);
  };
}
