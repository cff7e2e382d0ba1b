import { objectOf, own } from '../../base/json.ts';
import { oneLine, someOf } from '../../base/wording.ts';
import { credentialFormat, credentialParts, credentialVariable } from '../../call/credential-names.ts';
import type { CredentialPart } from '../../call/outcome.ts';
import type { Catalog, SecurityRequirement, Tool } from '../../mapping/catalog.ts';
import { shellWord, yamlText } from '../quoting.ts';
import { serverName } from '../server-name.ts';
import type { Exported, ExportSource } from '../targets.ts';
import { documentText } from './gateway-document.ts';
import { type GatewaySource, gapWarnings, gatewaySource, settingWarnings, type ToolGap } from './gateway-source.ts';

/** An allow list longer than this strains a command line, and the document already holds the selection alone. */
const MAX_ALLOW_LIST = 20_000;

/** Literal text, then perhaps a secret that comes from the environment. */
interface OptionValue {
  text: string;
  secret?: string;
}

/** oas2mcp takes each option as a flag or as a variable, whose values are one to a line. */
interface GatewayOption {
  flag: string;
  variable: string;
  values: OptionValue[];
}

function option(flag: string, variable: string, ...values: (OptionValue | string | false | undefined)[]) {
  const given = values.flatMap((value) => (typeof value === 'string' ? [{ text: value }] : value || []));
  return { flag, variable, values: given };
}

function oas2mcpOptions(catalog: Catalog, source: GatewaySource, security: SecurityRequirement[]): GatewayOption[] {
  const { settings } = catalog;
  const names = [...source.tools.keys()];
  const allowList = `^(${names.join('|')})$`;
  const isSelection = names.length < catalog.operations.length && allowList.length <= MAX_ALLOW_LIST;
  const headers = Object.entries(settings.headers).map(([name, value]) => `${name}: ${value}`);
  const secret = (scheme: string, part: CredentialPart) => credentialVariable(scheme, part, settings.namespace);
  return [
    option('--openapi-file', 'OPENAPI_FILE', 'openapi.json'),
    option('--base-url', 'BASE_URL', source.server.href.replace(/\/$/, '')),
    option('--include-regex', 'INCLUDE_OPERATIONS_REGEX', isSelection && allowList),
    option('--max-name-len', 'MAX_NAME_LEN', settings.maxNameLength > 64 && String(settings.maxNameLength)),
    option('--auto-tool-annotations', 'AUTO_TOOL_ANNOTATIONS', !settings.annotations && 'false'),
    option('--tool-output-schema', 'TOOL_OUTPUT_SCHEMA', settings.outputSchema && 'true'),
    option('--tools-page-size', 'TOOLS_PAGE_SIZE', settings.pageSize?.toString()),
    option('--header', 'UPSTREAM_HEADERS', ...headers, ...security.map((entry) => secretHeader(entry, secret))),
    ...security.flatMap((entry) => clientCredentials(entry, secret)),
  ].filter(({ values }) => values.length > 0);
}

type SecretName = (scheme: string, part: CredentialPart) => string;

function secretHeader({ scheme }: SecurityRequirement, secretName: SecretName): OptionValue | undefined {
  const secret = secretName(scheme.name, 'value');
  if (scheme.type === 'apiKey') {
    return { text: scheme.in === 'cookie' ? `Cookie: ${scheme.parameter}=` : `${scheme.parameter}: `, secret };
  }
  if (scheme.type === 'oauth' && scheme.clientCredentials) return undefined;
  if (scheme.type !== 'http' || scheme.scheme === 'bearer') return { text: 'Authorization: Bearer ', secret };
  if (scheme.scheme === 'basic') return { text: 'Authorization: Basic ', secret: `${secret}_BASE64` };
  return { text: `Authorization: ${scheme.scheme} `, secret };
}

function clientCredentials({ scheme, scopes }: SecurityRequirement, secretName: SecretName): GatewayOption[] {
  if (scheme.type !== 'oauth' || !scheme.clientCredentials) return [];
  const secret = (part: CredentialPart) => ({ text: '', secret: secretName(scheme.name, part) });
  return [
    option('--upstream-oauth-token-url', 'UPSTREAM_OAUTH_TOKEN_URL', scheme.tokenUrl),
    option('--upstream-oauth-client-id', 'UPSTREAM_OAUTH_CLIENT_ID', secret('clientId')),
    option('--upstream-oauth-client-secret', 'UPSTREAM_OAUTH_CLIENT_SECRET', secret('clientSecret')),
    option('--upstream-oauth-scope', 'UPSTREAM_OAUTH_SCOPES', ...scopes.filter(isOneWord)),
  ];
}

/** A line break in a variable would start another value. */
function isOneWord(text: string): boolean {
  return /^[\x21-\x7e]+$/.test(text);
}

function canSend({ scheme }: SecurityRequirement): boolean {
  if (scheme.type === 'apiKey') return scheme.in !== 'query' && isOneWord(scheme.parameter);
  return scheme.type === 'oauth' || (scheme.type === 'http' && isOneWord(scheme.scheme));
}

function isAuthorized(tool: Tool, sent: SecurityRequirement[]): boolean {
  const { security } = tool.plan();
  const isSent = ({ scheme }: SecurityRequirement) => sent.some((entry) => entry.scheme.name === scheme.name);
  return security.length === 0 || security.some((alternative) => alternative.every(isSent));
}

/** oas2mcp sends the same credentials with every request: these are the ones that serve the most tools. */
function commonSecurity(tools: Tool[]): SecurityRequirement[] {
  const requirements = tools.flatMap((tool) => tool.plan().security);
  const sendable = requirements.filter((entries) => entries.length > 0 && entries.every(canSend));
  const candidates = new Map(
    sendable.map((entries) => [JSON.stringify(entries.map(({ scheme }) => scheme.name)), entries]),
  );
  const served = (sent: SecurityRequirement[]) => tools.filter((tool) => isAuthorized(tool, sent)).length;
  const [best = []] = [...candidates.values()].sort((a, b) => served(b) - served(a));
  return best.map(({ scheme }) => {
    const uses = requirements.flat().filter((entry) => entry.scheme.name === scheme.name);
    return { scheme, scopes: [...new Set(uses.flatMap(({ scopes }) => scopes))] };
  });
}

/** The release whose options these are. 0.8.0 has no `http` subcommand, annotations, output schemas or paging. */
const VERSION = '1.0.2';
const IMAGE = `ghcr.io/therealm-tech/oas2mcp:${VERSION}`;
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
      { path: 'openapi.json', content: `${documentText(source.document, 2)}\n` },
    ],
    steps: [
      ...(secrets.length > 0 ? [`Set ${someOf(secrets)} in your environment.${basic}`] : []),
      `Run \`sh oas2mcp.sh\` for stdio, or \`docker compose up\` for http://127.0.0.1:8000/mcp. The options are those of oas2mcp ${VERSION}.`,
      '`openapi.json` holds the selection, the names and the descriptions.',
    ],
    warnings: [
      ...gapWarnings(source, [...GAPS, unauthorized]),
      ...security.flatMap(tokenGaps),
      ...(isHidden || source.tools.size > 100 ? ['It has no search or code mode, and lists every tool.'] : []),
      ...settingWarnings(settings, ['timeout', 'retries']),
    ],
  };
}

/** What Toolwright does to get a scheme's credential, and oas2mcp does not. */
function tokenGaps({ scheme }: SecurityRequirement): string[] {
  const name = `\`${oneLine(scheme.name, 80)}\``;
  if (scheme.type === 'oauth' && scheme.clientCredentials) {
    const hasTarget = /[?&](audience|resource)=/.test(scheme.tokenUrl ?? '');
    return hasTarget
      ? [`It leaves the \`audience\` or \`resource\` of ${name} in the token URL's query, which few providers read.`]
      : [];
  }
  return credentialParts(scheme).includes('password')
    ? [`It cannot log in with a password, so ${name} takes ${credentialFormat(scheme)}, which you must renew yourself.`]
    : [];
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
    `# For oas2mcp ${VERSION}. Serves stdio. For Streamable HTTP, add the argument \`http\`.`,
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
