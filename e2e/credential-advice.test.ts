import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { expect, test } from 'vitest';
import { runCli } from './support/cli.ts';
import { closing, folder } from './support/gateway.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const PREFIX = 'Tokens must be prepended with "token" and a space.';
const HEADER = 'TOOLWRIGHT_CREDENTIAL_HEADER';
const QUERY = 'TOOLWRIGHT_CREDENTIAL_QUERY';

async function setUp() {
  const api = closing(await startLoopback((_, response) => sendJson(response, {}, 401)));
  const files = folder({
    'api.json': {
      openapi: '3.1.0',
      info: { title: 'Forge', version: '1' },
      servers: [{ url: api.origin }],
      security: [{ query: [] }, { header: [] }],
      paths: { '/x': { get: { operationId: 't' } } },
      components: {
        securitySchemes: {
          query: { type: 'apiKey', in: 'query', name: 'k\nA=1', description: 'Old.\nB=1\rC=1\u2028D=1\u0085E=1 \\' },
          header: { type: 'apiKey', in: 'header', name: 'Authorization', description: PREFIX },
        },
      },
    },
  });
  return { files, run: (args: string[], env = {}) => runCli(args, { cwd: files.path, env }) };
}

test("a 401 gives the document's words and the place of each scheme, the header first", async () => {
  const { run } = await setUp();
  const advice = async (env = {}) => JSON.parse((await run(['call', 'api.json', 't'], env)).stdout).content[0].text;
  const about = `\`header\` goes unchanged in the Authorization header. The document says: ${PREFIX}`;
  expect(await advice()).toMatch(new RegExp(`${HEADER}.*${QUERY}.*\n${about}\n\`query\` goes .* query parameter`));
  expect(await advice({ [HEADER]: 'hunter2' })).toContain(`not allowed to do this.\n${about}`);
});

test("so does .env.example, where they stay comments, and a client's steps name its variables", async () => {
  const { files, run } = await setUp();
  await run(['export', 'api.json', '--target', 'bundle', '--out', 'out']);
  const example = readFileSync(files.file('out/.env.example'), 'utf8');
  expect(example).toContain(
    `Sent unchanged in the Authorization header.\n# The document says: ${PREFIX}\n${HEADER}=\n`,
  );
  expect(example.split(/[\n\r\u2028\u0085]/).filter((line) => /^[^#]/.test(line))).toEqual([`${HEADER}=`, `${QUERY}=`]);
  expect(parse(example)).toEqual({ [HEADER]: '', [QUERY]: '' });
  const { stderr } = await run(['export', 'api.json', '--target', 'cursor', '--out', '.', '--server-path', 'out']);
  expect(stderr).toContain(`\`.env\` beside \`server.mjs\`, as \`${HEADER}\`, \`${QUERY}\`.`);
});

test.each([['check'], ['call', 't'], ['serve']])(
  '%s reports a credential that is never sent',
  async (command, ...rest) => {
    const { run } = await setUp();
    const { stdout, stderr } = await run([command, 'api.json', ...rest], { TOOLWRIGHT_CREDENTIAL_HEADRE: 'hunter2' });
    expect(stdout + stderr).toContain(`HEADRE is set and never sent: no source reads it. Did you mean ${HEADER}?`);
    expect(stdout + stderr).not.toContain('hunter2');
  },
);
