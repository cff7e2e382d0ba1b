import { test } from 'vitest';
import { startPlayground } from '../support/playground.ts';
import { SCENARIOS } from './cases.ts';
import { runScenario, type Target } from './run.ts';

const hosted: Target = async ({ document, settings, upstream, host, headers }) => {
  const playground = await startPlayground({}, ['--allow-host', host]);
  const close = () => playground.stop();
  const { url } = await playground.endpoint(document, settings, upstream).catch(async (error) => {
    await close();
    throw error;
  });
  return { address: { url, headers }, close };
};

for (const scenario of SCENARIOS) test(`hosted: ${scenario.name}`, () => runScenario(scenario, hosted));
