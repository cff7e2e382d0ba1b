import assert from 'node:assert/strict';
import { createSurface } from '../../lib/discovery/surface.ts';
import { loadValue } from '../../lib/document/load.ts';
import { createCatalog } from '../../lib/mapping/create-catalog.ts';
import type { Settings } from '../../lib/settings/schema.ts';
import { type Address, connect, ERAS, listAll } from '../support/clients.ts';
import type { Scenario } from './cases.ts';
import { API_KEY, startNotesApi } from './notes-api.ts';

export interface Deployment {
  document: object;
  settings: Settings;
  upstream: 'sample' | 'live';
  /** `127.0.0.1:PORT` of the live API. */
  host: string;
  /** The API's credential, as a server's environment and as a caller's headers. */
  env: Record<string, string>;
  headers: Record<string, string>;
}

/** One way to serve a document. */
export type Target = (deployment: Deployment) => Promise<{ address: Address; close?(): unknown }>;

/**
 * Runs a scenario with both clients. It imports no test runner, so Vitest and Playwright can both say:
 * `for (const scenario of SCENARIOS) test(scenario.name, () => runScenario(scenario, target))`.
 */
export async function runScenario(
  { settings, upstream, servers, paths, cases }: Scenario,
  target: Target,
): Promise<void> {
  const api = await startNotesApi();
  const { host } = api;
  const document = { ...api.document, ...(servers && { servers }), paths: { ...api.document.paths, ...paths } };
  const credential = {
    env: { TOOLWRIGHT_CREDENTIAL_APIKEY: API_KEY },
    headers: { 'Toolwright-Credential-apiKey': API_KEY },
  };
  let served: Awaited<ReturnType<Target>> | undefined;
  try {
    served = await target({ document, settings, upstream, host, ...credential });
    // Every target and client is held to the engine's own list, and so to each other's.
    const expected = createSurface([createCatalog((await loadValue(document)).document, settings)]).list();
    for (const era of ERAS) {
      const client = await connect(served.address, era);
      const call = (name: string, args = {}) => client.callTool({ name, arguments: args });
      try {
        assert.deepEqual(await listAll(client), JSON.parse(JSON.stringify(expected)), `${era} client: the tool list`);
        for (const [name, run] of Object.entries(cases)) {
          await run({ client, call, api }).catch((cause) => {
            throw new Error(`${era} client: ${name}: ${cause.message}`, { cause });
          });
        }
      } finally {
        await client.close();
      }
    }
  } finally {
    await served?.close?.();
    api.close();
  }
}
