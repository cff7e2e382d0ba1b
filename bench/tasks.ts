// The tokens that a model reads for ten scripted tasks against a real Gitea, beside the fastest peer's.
// Usage: npm run bench -- tasks. It needs `gitea` or `micromamba` on PATH.
import assert from 'node:assert/strict';
import { commandOf, folderWith } from '../e2e/support/cli.ts';
import { connect, listAll, textOf } from '../e2e/support/clients.ts';
import { startGitea } from '../e2e/support/gitea.ts';
import { fillGitea } from '../e2e/support/gitea-project.ts';
import { type Json, type JsonObject, objectOf, parseJson } from '../lib/base/json.ts';
import { loadValue } from '../lib/document/load.ts';
import { createCatalog } from '../lib/mapping/create-catalog.ts';
import { count } from './context/tokens.ts';
import { ivotoby } from './speed/contenders.ts';
import { report } from './speed/report.ts';
import { type Call, TASKS } from './tasks/gitea-tasks.ts';

const gitea = await startGitea();
const folder = folderWith({});
try {
  const { at, api } = await fillGitea(gitea);
  const swagger = `${gitea.origin}/swagger.v1.json`;
  const { document } = await loadValue(await (await fetch(swagger)).json());
  const { byName } = createCatalog(document);
  const operationOf = (name: string) => byName.get(name)?.operation ?? assert.fail(`Gitea has no ${name}.`);
  const summaryOf = (name: string) => String(operationOf(name).source.summary);

  /** The true answers come from Gitea itself, through no MCP server. */
  const direct: Call = async (name, { body, ...args } = {}) => {
    const { method, path } = operationOf(name);
    const values: JsonObject = { ...at, ...args };
    const query = Object.entries(args).filter(([key]) => !path.includes(`{${key}}`));
    const url = `${path.replace(/\{(\w+)}/g, (_, key) => String(values[key]))}?${new URLSearchParams(query as string[][])}`;
    return { body: await api(url, body as object, { method }), text: '' };
  };

  type Send = (name: string, args: JsonObject) => Promise<string>;
  const env = { TOOLWRIGHT_CREDENTIAL_AUTHORIZATIONHEADERTOKEN: `token ${gitea.token}` };
  // The peer reads no Swagger parameters, so it gets the document as Toolwright upgrades it to OpenAPI 3.
  folder.write('openapi.json', JSON.stringify(document));
  const [script, ...flags] = ivotoby(folder.file('openapi.json'), `${gitea.origin}/api/v1`);
  const servers = {
    listed: commandOf(['serve', swagger, '--disclosure', 'all'], { env }),
    default: commandOf(['serve', swagger], { env }),
    ivotoby: commandOf([...flags, '--headers', `Authorization:token ${gitea.token}`], { script }),
  };

  const totals: Record<string, number[]> = {};
  for (const [server, command] of Object.entries(servers)) {
    const client = await connect(command, 'legacy');
    const tools = await listAll(client);
    const listed = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    report(`${server}: tool list and instructions`, count(listed) + count(client.getInstructions() ?? ''), 'tokens');
    const costs: number[] = [];
    for (const [title, task] of Object.entries(TASKS)) {
      let tokens = 0;
      const found = new Set<string>();
      async function read(name: string, args: object): Promise<string> {
        const result = await client.callTool({ name, arguments: args });
        const text = textOf(result);
        assert.ok(!result.isError, `${server}, ${title}: ${text}`);
        tokens += count(text);
        return text;
      }
      const senders: Record<string, Send> = {
        listed: (name, args) => read(name, args),
        // A model searches once for each tool that a task needs. These searches count as results.
        async default(name, args) {
          if (!found.has(name))
            assert.match(await read('search_tools', { query: summaryOf(name) }), RegExp(`${name}\\(`));
          found.add(name);
          return read(operationOf(name).safe ? 'call_read_tool' : 'call_write_tool', { name, arguments: args });
        },
        // It shortens names, and takes a body's fields as arguments.
        ivotoby(name, { body, ...args }) {
          const tool = tools.find(({ description }) => description === summaryOf(name));
          return read(tool?.name ?? name, { ...args, ...objectOf(body) });
        },
      };
      const answer = await task(async (name, args) => {
        const text = await (senders[server] as Send)(name, { ...at, ...args });
        return { text, body: parseJson(text.replace(/^HTTP .*?\n\n/s, '')) as Json };
      });
      assert.deepEqual(answer, await task(direct), `${server} did not read the answer to: ${title}`);
      report(`  ${title}`, tokens, 'tokens');
      costs.push(tokens);
    }
    totals[server] = costs;
    report('  All ten', sum(costs), 'tokens');
    await client.close();
  }
  const { listed = [], ivotoby: peer = [] } = totals;
  report('One page of 50 issues, over the peer', Number(listed[0]) / Number(peer[0]), 'x', { atMost: 0.2 });
  report('All ten, over the peer', sum(listed) / sum(peer), 'x');
} finally {
  folder.remove();
  await gitea.stop();
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
