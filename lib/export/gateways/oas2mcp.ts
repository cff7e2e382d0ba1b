import { objectOf, own } from '../../base/json.ts';
import type { Tool } from '../../mapping/catalog.ts';
import type { Exported, ExportSource } from '../exported.ts';
import { jsonText, shellWord, yamlText } from '../quoting.ts';
import { serverName } from '../server-name.ts';
import { someOf } from '../wording.ts';
import { gapWarnings, settingWarnings, type ToolGap } from './gaps.ts';
import { gatewaySource } from './gateway-source.ts';
import {
  commonSecurity,
  type GatewayOption,
  isAuthorized,
  type OptionValue,
  oas2mcpOptions,
} from './oas2mcp-options.ts';

const IMAGE = 'ghcr.io/therealm-tech/oas2mcp';
const MOUNTED_DOCUMENT = '/etc/oas2mcp/openapi.json';

const GAPS: ToolGap[] = [
  ['It sends every body as JSON, which breaks', (tool) => (tool.plan().body?.kind ?? 'json') !== 'json'],
  ['It drops the cookie parameters of', (tool) => tool.plan().parameters.some((at) => at.in === 'cookie')],
  ['It ignores `style` and `explode`, and so may misencode the arrays or objects of', hasStyledParameter],
  ['It sends one value to all parameters of the same name, in', hasClashingNames],
];

export function exportOas2mcp({ catalog, settings }: ExportSource): Exported {
  // oas2mcp's own rule, so that the allow list matches.
  const source = gatewaySource(catalog, ({ name }) => name.replace(/[^\w-]/g, '_').replace(/^_+|_+$/g, ''));
  const security = commonSecurity([...source.tools.values()]);
  const options = oas2mcpOptions(catalog, source, security);
  const secrets = options.flatMap(({ values }) => values.flatMap(({ secret }) => (secret ? [`\`${secret}\``] : [])));
  const unauthorized: ToolGap = [
    'It sends one set of credential headers, and no query key or AWS signature, so it cannot authorize',
    (tool) => !isAuthorized(tool, security),
  ];
  const basic = secrets.some((name) => name.includes('_BASE64')) ? ' `…_BASE64` is the base64 of user:password.' : '';
  const isHidden = catalog.settings.disclosure === 'search' || catalog.settings.disclosure === 'code';
  return {
    files: [
      { path: 'oas2mcp.sh', content: script(options), executable: true },
      { path: 'oas2mcp.env', content: environmentFile(options) },
      { path: 'compose.yaml', content: composeFile(serverName(catalog), options) },
      { path: 'openapi.json', content: jsonText(source.document) },
    ],
    steps: [
      ...(secrets.length > 0 ? [`Set ${someOf(secrets)} in your environment.${basic}`] : []),
      'Run `sh oas2mcp.sh` for stdio, or `docker compose up` for http://127.0.0.1:8000/mcp.',
      '`openapi.json` holds the selection, the names and the descriptions.',
    ],
    warnings: [
      ...gapWarnings(source, [...GAPS, unauthorized]),
      ...(isHidden || source.tools.size > 100 ? ['It has no search or code mode, and lists every tool.'] : []),
      ...settingWarnings(settings, ['timeout', 'retries']),
    ],
  };
}

function hasStyledParameter(tool: Tool): boolean {
  const { parameters, schema, resolve } = tool.plan();
  return parameters.some(({ value, in: location, style, explode, mediaType }) => {
    if (mediaType || value.from !== 'argument') return false;
    if (style === 'label' || style === 'matrix') return true;
    const property = objectOf(own(objectOf(schema.properties), value.argument));
    const types = [(typeof property.$ref === 'string' ? resolve(property.$ref) : property).type].flat();
    return (
      types.includes('object') || (types.includes('array') && !(location === 'query' && style === 'form' && explode))
    );
  });
}

function hasClashingNames(tool: Tool): boolean {
  const { parameters, body } = tool.plan();
  const names = [...parameters.map(({ name }) => name), ...(body ? ['body'] : [])];
  return new Set(names).size < names.length;
}

function hasSecret({ values }: GatewayOption): boolean {
  return values.some(({ secret }) => secret);
}

/** Quotes that a shell and Compose's `env_file` read alike. */
function assignment({ variable, values }: GatewayOption): string {
  const [only, ...more] = values;
  if (only && more.length === 0 && !only.secret && !only.text.includes("'")) return `${variable}='${only.text}'`;
  const quoted = ({ text, secret }: OptionValue) => text.replace(/["$\\`]/g, '\\$&') + reference(secret);
  return `${variable}="${values.map(quoted).join('\n')}"`;
}

function reference(secret: string | undefined): string {
  return secret ? `\${${secret}:?}` : '';
}

/** Secrets go through the environment: a command line shows in the process list. */
function script(options: GatewayOption[]): string {
  const flags = options
    .filter((option) => !hasSecret(option))
    .flatMap(({ flag, values }) => values.map(({ text }) => (text === 'true' ? flag : shellWord(`${flag}=${text}`))));
  return [
    '#!/bin/sh',
    '# Serves stdio. For Streamable HTTP, add the argument `http`.',
    'cd "$(dirname "$0")" || exit',
    ...options.filter(hasSecret).map((option) => `export ${assignment(option)}`),
    `${['exec oas2mcp', ...flags, '"$@"'].join(' \\\n  ')}\n`,
  ].join('\n');
}

function environmentFile(options: GatewayOption[]): string {
  const usage = '# The same options as oas2mcp.sh. In this folder: set -a; . ./oas2mcp.env; oas2mcp';
  return `${[usage, ...options.map(assignment)].join('\n')}\n`;
}

function composeFile(name: string, options: GatewayOption[]): string {
  const interpolated = ({ text, secret }: OptionValue) => text.split('$').join('$$') + reference(secret);
  const environment = Object.fromEntries(options.map((at) => [at.variable, at.values.map(interpolated).join('\n')]));
  return yamlText({
    services: {
      [`${name}-mcp`]: {
        image: IMAGE,
        // Inside the container it binds every address, where its Host check is off unless hosts are named.
        command: ['http', '--bind-addr', '0.0.0.0:8000', '--allowed-host', 'localhost', '--allowed-host', '127.0.0.1'],
        ports: ['127.0.0.1:8000:8000'],
        volumes: [`./openapi.json:${MOUNTED_DOCUMENT}:ro`],
        environment: { ...environment, OPENAPI_FILE: MOUNTED_DOCUMENT },
      },
    },
  });
}
