// Claude Code and Codex sign in from an exported config that holds only the URL, and then call as that person:
//
//   bash e2e/clients/isolated.sh node --import tsx --test e2e/sign-in-clients.check.ts

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { SERVER } from './clients/model.ts';
import { converse } from './clients/programs.ts';
import { folderWith, runCli } from './support/cli.ts';
import { CLIENTS, startProvider } from './support/provider.ts';
import { freeOrigin } from './support/service.ts';
import { person, startSigningIn } from './support/sign-in.ts';

const PROGRAMS = {
  'claude-code': `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  codex: '.bin/codex',
};

const origin = await freeOrigin();
const provider = await startProvider({ redirectUris: [`${origin}/mcp/oauth/callback`] });
const folder = folderWith({ 'notes.json': { ...provider.document(), info: { title: SERVER, version: '1' } } });
// Codex would give the URL of a metadata document at its maker's, which cannot be reached from here.
const server = await startSigningIn(origin, ['serve', folder.file('notes.json'), '--registered-clients-only'], {
  env: {
    TOOLWRIGHT_SIGN_IN_KEY: '7'.repeat(64),
    TOOLWRIGHT_CREDENTIAL_ID_CLIENT_ID: CLIENTS.web.clientId,
    TOOLWRIGHT_CREDENTIAL_ID_CLIENT_SECRET: CLIENTS.web.clientSecret,
  },
});
after(async () => {
  await server.stop();
  provider.close();
  folder.remove();
});

for (const client of ['claude-code', 'codex'] as const) {
  test(`${client} signs in and calls as the person`, async (context) => {
    const home = folderWith({ '.claude/settings.json': { enableAllProjectMcpServers: true } });
    context.after(home.remove);
    const exported = [folder.file('notes.json'), '--url', server.url, '--sign-in'];
    assert.equal((await runCli(['export', ...exported, '--target', client, '--out', home.path])).code, 0);
    // In place of a browser, this keeps the URL that the client opens.
    writeFileSync(
      home.file('browser'),
      '#!/bin/sh\nprintf %s "$1" > "$HOME/part" && mv "$HOME/part" "$HOME/opened"\n',
      { mode: 0o755 },
    );
    const env: any = {
      PATH: process.env.PATH,
      HOME: home.path,
      BROWSER: home.file('browser'),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    };
    const program = resolve('e2e/clients/programs/node_modules', PROGRAMS[client]);
    // Claude Code wants a terminal, which `script` gives it.
    const login = promisify(execFile)('script', ['-qec', `'${program}' mcp login ${SERVER}`, '/dev/null'], {
      cwd: home.path,
      env,
      timeout: 40_000,
    });
    const answer = async () => {
      while (!existsSync(home.file('opened')) && login.child.exitCode === null && !login.child.killed) await sleep(100);
      const visit = person({}, (url) => provider.visit(url, { user: client }));
      await fetch(await visit(new URL(readFileSync(home.file('opened'), 'utf8'))));
    };
    await Promise.all([login, answer()]);

    const sent = await converse(client, { exported, env: { HOME: home.path }, steps: [{ tool: 'listNotes' }] });
    assert.match(JSON.stringify(sent.results), new RegExp(`user\\\\*":\\\\*"${client}`));
    await server.waitFor(new RegExp(`"message":"call".*"subject":"#${client}@`));
  });
}
