import { describe, test } from 'vitest';
import { commandOf, folderWith, startHttp } from '../support/cli.ts';
import { SCENARIOS } from './cases.ts';
import { type Deployment, runScenario, type Target } from './run.ts';

function serveArguments({ document, settings, upstream }: Deployment) {
  const folder = folderWith({ 'openapi.json': document });
  const args = ['serve', folder.file('openapi.json'), '--settings', JSON.stringify(settings)];
  return { folder, args: upstream === 'sample' ? [...args, '--sample'] : args };
}

const targets: Record<string, Target> = {
  stdio: async (deployment) => {
    const { folder, args } = serveArguments(deployment);
    return { address: commandOf(args, { env: deployment.env }), close: folder.remove };
  },
  'serve --http': async (deployment) => {
    const { folder, args } = serveArguments(deployment);
    const server = await startHttp(args);
    return {
      address: { url: server.url, headers: deployment.headers },
      close: () => server.stop().then(folder.remove),
    };
  },
};

describe.each(Object.keys(targets))('%s', (name) => {
  for (const scenario of SCENARIOS) test(scenario.name, () => runScenario(scenario, targets[name]));
});
