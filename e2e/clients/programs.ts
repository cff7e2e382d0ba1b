import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { folderWith, runCli } from '../support/cli.ts';
import { ANTHROPIC, type Dialect, GOOGLE, OPENAI, SERVER, type Sent, type Step, startModel } from './model.ts';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'Run real clients only through e2e/clients/isolated.sh.');

const installed = (path: string) => resolve('e2e/clients/programs/node_modules', path);
type Folder = ReturnType<typeof folderWith>;

interface Program {
  dialect: Dialect;
  /** Points the client in `home`, where our export is, at the model. Returns how to start it. */
  prepare(home: Folder, model: string, conversation: Conversation): { command: string[]; env?: Record<string, string> };
}

/** By their names as export targets. */
const PROGRAMS = {
  'claude-code': {
    dialect: ANTHROPIC,
    prepare: (_, model) => ({
      command: [
        installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),
        ...['-p', 'go', '--mcp-config', '.mcp.json', '--allowedTools', `mcp__${SERVER}`],
      ],
      env: {
        ANTHROPIC_BASE_URL: model,
        ANTHROPIC_API_KEY: 'mock',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        ENABLE_TOOL_SEARCH: 'false',
      },
    }),
  },
  codex: {
    dialect: OPENAI,
    prepare(_, model, { hasUnknownModel }) {
      const settings = [
        'model="mock-model"',
        'model_provider="mock"',
        `model_providers.mock={name="mock",base_url="${model}/v1",wire_api="responses"}`,
        'analytics.enabled=false',
        'check_for_update_on_startup=false',
        // What it allows OpenAI's own models.
        ...(hasUnknownModel ? [] : ['tool_output_token_limit=10000']),
        `mcp_servers.${SERVER}.default_tools_approval_mode="approve"`,
        // Otherwise a busy machine gives the model its first turn before the tools are listed.
        `mcp_servers.${SERVER}.required=true`,
        `mcp_servers.${SERVER}.startup_timeout_sec=60`,
      ];
      const options = ['--skip-git-repo-check', ...settings.flatMap((each) => ['-c', each])];
      return { command: [installed('.bin/codex'), 'exec', ...options, 'go'] };
    },
  },
  gemini: {
    dialect: GOOGLE,
    prepare(home, model) {
      home.write('.gemini/settings.json', {
        ...JSON.parse(readFileSync(home.file('.gemini/settings.json'), 'utf8')),
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      });
      return {
        command: [installed('.bin/gemini'), '-m', 'gemini-3-pro-preview', '--approval-mode', 'yolo', '-p', 'go'],
        env: {
          GEMINI_API_KEY: 'mock',
          GOOGLE_GEMINI_BASE_URL: model,
          GEMINI_CLI_TRUST_WORKSPACE: 'true',
          GEMINI_CLI_NO_RELAUNCH: 'true',
        },
      };
    },
  },
} satisfies Record<string, Program>;

export type Client = keyof typeof PROGRAMS;
export const CLIENTS = Object.keys(PROGRAMS) as Client[];

/** With each of OpenAI's recent models, Codex offers tools only to a script. */
export function inCodeMode({ steps = [], ...rest }: Conversation): Conversation {
  const scriptOf = ({ tool, args = {} }: Step) => `text(await tools.mcp__${SERVER}__${tool}(${JSON.stringify(args)}))`;
  const scripts = steps.map((step) => ({ tool: 'exec', script: step.script ?? scriptOf(step) }));
  return { ...rest, steps: scripts, flags: ['-m', 'gpt-6.3-astra'] };
}

export interface Conversation {
  /** The arguments of `toolwright export` that say what to connect to. */
  exported: string[];
  steps?: Step[];
  /** The user's environment. */
  env?: Record<string, string>;
  /** The environment of `toolwright export`. */
  exportEnv?: Record<string, string>;
  /** More arguments for the client. */
  flags?: string[];
  /** Codex keeps only about 12,000 characters of a result for a model that it does not know. */
  hasUnknownModel?: boolean;
}

/** Exports a config into an empty home, runs the client there, and returns what it sent to the model. */
export async function converse(client: Client, conversation: Conversation): Promise<Sent> {
  const { exported, exportEnv, steps = [], env, flags = [] } = conversation;
  const { dialect, prepare }: Program = PROGRAMS[client];
  const home = folderWith();
  const model = await startModel(dialect, steps);
  try {
    const { code, stderr } = await runCli(['export', ...exported, '--target', client, '--out', home.path], {
      env: exportEnv,
    });
    assert.equal(code, 0, stderr);
    const launch = prepare(home, model.origin.replace('127.0.0.1', 'localhost'), conversation);
    const [file, ...args] = launch.command;
    const running = promisify(execFile)(file, [...args, ...flags], {
      cwd: home.path,
      env: { PATH: process.env.PATH, HOME: home.path, ...launch.env, ...env },
      timeout: 240_000,
    });
    running.child.stdin?.end();
    const output = await running;
    assert.equal(model.requests.length, steps.length + 1, `${client} stopped early:\n${output.stdout}${output.stderr}`);
    return model.sent();
  } finally {
    model.close();
    home.remove();
  }
}
