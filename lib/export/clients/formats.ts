import { toBase64 } from '@exodus/bytes/base64.js';
import { stringify as tomlText } from 'smol-toml';
import { objectOf } from '../../base/json.ts';
import { someOf } from '../../base/wording.ts';
import type { ClientName } from '../../settings/clients.ts';
import type { CredentialSlot } from '../credential-slots.ts';
import { jsonText, shellWord } from '../quoting.ts';
import type { ClientTarget, Exported } from '../targets.ts';
import type { Launch } from './launch.ts';

/** A credential of an API, or with `isBearer` the token for the server itself. */
export type Secret = Pick<CredentialSlot, 'variable' | 'header' | 'clientVariable' | 'kind'> & { isBearer?: boolean };

interface ClientServer {
  name: string;
  launch: Launch;
  slots: Secret[];
  /** The user's own variables that a process needs, such as a proxy's. Some clients withhold them unless named. */
  inherited: string[];
  /** The longest that a call may take. */
  callSeconds: number;
}

interface ClientFormat {
  profile: ClientName;
  /** Where a project keeps the file, or its name when the client has one for the whole user. */
  path: string;
  /** Where to merge it. */
  home: string;
  /** How the secrets get in. */
  secrets(server: ClientServer): string;
  /** How a person signs in to the server, where the client does not offer that by itself. */
  signIn?(server: ClientServer): string;
  write(server: ClientServer): { content: string } & Pick<Exported, 'command' | 'installLink'>;
}

function fromEnvironment({ slots }: ClientServer, by: 'variable' | 'clientVariable' = 'clientVariable'): string {
  const variables = someOf(slots.map((slot) => `\`${slot[by]}\``));
  return `Put the credentials that you have in the client's environment: ${variables}.`;
}

/** What a config says in place of a secret. */
type Placeholder = (slot: Secret) => string;

const envPlaceholder: Placeholder = ({ clientVariable }) => `\${env:${clientVariable}}`;

/** `{ [key]: { NAME: value } }`, or nothing for an API without credentials. */
function section(key: string, slots: Secret[], by: 'variable' | 'header', placeholder: Placeholder) {
  const value = (slot: Secret) => (slot.isBearer ? 'Bearer ' : '') + placeholder(slot);
  return slots.length > 0 ? { [key]: Object.fromEntries(slots.map((slot) => [slot[by], value(slot)])) } : {};
}

function entryOf({ launch, slots }: ClientServer, placeholder: Placeholder, urlKey = 'url') {
  return 'url' in launch
    ? { [urlKey]: launch.url, ...section('headers', slots, 'header', placeholder) }
    : { ...launch, ...section('env', slots, 'variable', placeholder) };
}

const typeOf = ({ launch }: ClientServer) => ('url' in launch ? 'http' : 'stdio');
const mcpServers = ({ name }: ClientServer, entry: object) => jsonText({ mcpServers: { [name]: entry } });

/** Claude Desktop's file starts processes only, so a URL goes through the mcp-remote bridge. */
function bridged(url: string, slots: Secret[]): Launch {
  // No space after the colon: Windows splits arguments there.
  const headers = slots.flatMap(({ header, variable }) => ['--header', `${header}:\${${variable}}`]);
  const plain = url.startsWith('http:') ? ['--allow-http'] : [];
  return { command: 'npx', args: ['-y', 'mcp-remote', url, ...plain, ...headers] };
}

/** The shortest default among its versions. */
const CODEX_CALL_SECONDS = 60;

export const CLIENT_FORMATS: Record<ClientTarget, ClientFormat> = {
  'claude-desktop': {
    profile: 'claude',
    path: 'claude_desktop_config.json',
    home: '`claude_desktop_config.json` (Settings, Developer, Edit Config), then restart Claude',
    secrets: () => 'Replace each `<…>` that you have a value for.',
    write(server) {
      const launch = 'url' in server.launch ? bridged(server.launch.url, server.slots) : server.launch;
      const entry = entryOf({ ...server, launch }, ({ variable }) => `<${variable}>`);
      return { content: mcpServers(server, entry) };
    },
  },
  'claude-code': {
    profile: 'claude-code',
    path: '.mcp.json',
    home: 'its `.mcp.json`',
    secrets: fromEnvironment,
    signIn: ({ name }) => `To sign in, run \`claude mcp login ${name}\`, or type \`/mcp\` in Claude Code.`,
    write(server) {
      // With a default, an unset variable does not fail the whole file.
      const entry = { type: typeOf(server), ...entryOf(server, ({ clientVariable }) => `\${${clientVariable}:-}`) };
      const words = ['claude', 'mcp', 'add-json', '--scope', 'project', server.name, JSON.stringify(entry)];
      return { content: mcpServers(server, entry), command: words.map(shellWord).join(' ') };
    },
  },
  cursor: {
    profile: 'cursor',
    path: '.cursor/mcp.json',
    home: "your project's `.cursor/mcp.json`, or `~/.cursor/mcp.json`",
    secrets: fromEnvironment,
    write(server) {
      const entry = entryOf(server, envPlaceholder);
      const config = encodeURIComponent(toBase64(new TextEncoder().encode(JSON.stringify(entry))));
      return {
        content: mcpServers(server, entry),
        installLink: `cursor://anysphere.cursor-deeplink/mcp/install?name=${server.name}&config=${config}`,
      };
    },
  },
  vscode: {
    profile: 'vscode',
    path: '.vscode/mcp.json',
    home: "your project's `.vscode/mcp.json`",
    secrets: () => 'VS Code asks for the credentials on the first start. Leave empty what you do not use.',
    write(server) {
      // VS Code remembers an input by its id, so two APIs must not share one.
      const id = ({ variable }: Secret) => `${server.name}-${variable.toLowerCase()}`;
      const entry = { type: typeOf(server), ...entryOf(server, (slot) => `\${input:${id(slot)}}`) };
      const prompts = server.slots.map((slot) => ({
        type: 'promptString',
        id: id(slot),
        description: `${slot.kind} (${slot.variable})`,
        password: true,
      }));
      const inputs = prompts.length > 0 ? { inputs: prompts } : {};
      return {
        content: jsonText({ ...inputs, servers: { [server.name]: entry } }),
        installLink: `vscode:mcp/install?${encodeURIComponent(JSON.stringify({ name: server.name, ...entry, ...inputs }))}`,
      };
    },
  },
  codex: {
    profile: 'codex',
    path: '.codex/config.toml',
    home: "`~/.codex/config.toml`, or a trusted project's `.codex/config.toml`",
    // Codex passes a variable on to a process under its own name only.
    secrets: (server) => fromEnvironment(server, 'url' in server.launch ? 'clientVariable' : 'variable'),
    signIn: ({ name }) => `To sign in, run \`codex mcp login ${name}\`.`,
    write({ name, launch, slots, inherited, callSeconds }) {
      const token = slots.find(({ isBearer }) => isBearer);
      const headers = slots.filter((slot) => slot !== token);
      const secrets =
        'url' in launch
          ? {
              ...(token && { bearer_token_env_var: token.clientVariable }),
              ...section('env_http_headers', headers, 'header', ({ clientVariable }) => clientVariable),
            }
          : { env_vars: [...slots.map(({ variable }) => variable), ...inherited] };
      // Progress does not extend Codex's timeout. Ten seconds more let our own timeout message arrive first.
      const timeout = callSeconds >= CODEX_CALL_SECONDS && { tool_timeout_sec: Math.ceil(callSeconds) + 10 };
      return { content: tomlText({ mcp_servers: { [name]: { ...launch, ...timeout, ...secrets } } }) };
    },
  },
  gemini: {
    profile: 'gemini-cli',
    path: '.gemini/settings.json',
    home: "your project's `.gemini/settings.json`, or `~/.gemini/settings.json`",
    secrets: fromEnvironment,
    signIn: ({ name }) => `To sign in, type \`/mcp auth ${name}\` in Gemini CLI.`,
    write(server) {
      const entry = entryOf(server, ({ clientVariable }) => `\${${clientVariable}}`, 'httpUrl');
      // It withholds a variable whose name or value looks secret: NODE_EXTRA_CA_CERTS, or a proxy with a password.
      const inherited = Object.fromEntries(server.inherited.map((name) => [name, `\${${name}:-}`]));
      const env = 'url' in server.launch ? {} : { env: { ...objectOf(objectOf(entry).env), ...inherited } };
      return { content: mcpServers(server, { ...entry, ...env }) };
    },
  },
  windsurf: {
    profile: 'windsurf',
    path: 'mcp_config.json',
    home: '`~/.config/devin/mcp_config.json`. Before Windsurf became Devin Desktop, it read `~/.codeium/windsurf/mcp_config.json`, with `serverUrl` for `url`',
    secrets: fromEnvironment,
    write: (server) => ({ content: mcpServers(server, entryOf(server, envPlaceholder)) }),
  },
};
